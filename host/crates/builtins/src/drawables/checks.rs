//! Reports invalid field values in the components that are drawn.

use kumiki::{
    Button, Camera, Circle, Environment, Line, PointLight, PostEffect, Rectangle, SpotLight, Sprite, SpriteAnimation,
    Text,
};
use kumiki_base::{Code, Problems, Result, diagnostic};
use kumiki_world::{Area, Builtins, TypeKey, World};

use crate::cameras::has_valid_target_size;
use crate::text::TEXT_LIMIT;

const FINITE: &str = "must be finite";
const NON_NEGATIVE: &str = "must be finite and not negative";

/// A field's name, whether its value is valid, and the requirement to report if it is not.
type Rule = (&'static str, bool, &'static str);

pub fn report_invalid_values(world: &World, problems: &mut Problems) {
    check(world, problems, Builtins::SPRITE, |sprite: &Sprite| {
        [
            non_negative("size", sprite.size.into()),
            ("pivot", sprite.pivot.is_finite(), FINITE),
            ("columns", sprite.columns > 0, "must be at least 1"),
            ("rows", sprite.rows > 0, "must be at least 1"),
        ]
    });
    check(world, problems, world.types.key_of::<SpriteAnimation>(), |animation: &SpriteAnimation| {
        [non_negative("fps", [animation.fps])]
    });
    check(world, problems, Builtins::RECTANGLE, |rectangle: &Rectangle| {
        [("size", rectangle.size.is_finite(), FINITE), ("pivot", rectangle.pivot.is_finite(), FINITE)]
    });
    check(world, problems, Builtins::CIRCLE, |circle: &Circle| [non_negative("radius", [circle.radius])]);
    check(world, problems, Builtins::LINE, |line: &Line| {
        [
            ("from", line.from.is_finite(), FINITE),
            ("to", line.to.is_finite(), FINITE),
            non_negative("width", [line.width]),
        ]
    });
    check(world, problems, world.types.key_of::<Button>(), |button: &Button| {
        [non_negative("size", button.size.into())]
    });
    check(world, problems, Builtins::CAMERA, |camera: &Camera| {
        [
            ("viewport", Area::of(camera).is_some(), "must be [x, y, width, height] within 0 to 1, and not in pixels"),
            ("target_size", has_valid_target_size(camera), "must be 1 to 4,096 pixels on each side"),
        ]
    });
    check(world, problems, Builtins::ENVIRONMENT, |it: &Environment| {
        let is_box = it.size.min_element() > 0.0 || it.size.max_element() == 0.0;
        [
            non_negative("intensity", [it.intensity]),
            non_negative("size", it.size.into()),
            ("size", is_box, "must be above 0 on all three sides, or 0 on all"),
            non_negative("fade", [it.fade]),
        ]
    });
    check(world, problems, Builtins::POINT_LIGHT, |light: &PointLight| light_rules(light.intensity, light.range));
    check(world, problems, Builtins::SPOT_LIGHT, |light: &SpotLight| {
        let [intensity, range] = light_rules(light.intensity, light.range);
        let angle =
            |field, degrees: f32| (field, (0.0..=90.0).contains(&degrees), "must be 0 to 90 degrees from the axis");
        [intensity, range, angle("inner_angle", light.inner_angle), angle("outer_angle", light.outer_angle)]
    });
    check(world, problems, world.types.key_of::<PostEffect>(), effect_rules);
    check(world, problems, Builtins::TEXT, |text: &Text| {
        [
            ("text", text.text.len() <= TEXT_LIMIT, "must be at most 16,384 bytes long, and the rest is not drawn"),
            non_negative("size", [text.size]),
            non_negative("width", [text.width]),
            non_negative("line_height", [text.line_height]),
        ]
    });
}

fn light_rules(intensity: f32, range: f32) -> [Rule; 2] {
    [non_negative("intensity", [intensity]), ("range", range >= 0.0, "must not be negative")]
}

fn effect_rules(effect: &PostEffect) -> [Rule; 2] {
    [
        ("scale", effect.scale > 0.0 && effect.scale <= 1.0, "must be above 0 and at most 1"),
        ("params", effect.params.iter().all(|number| number.is_finite()), FINITE),
    ]
}

pub fn check_effect(effect: &PostEffect) -> Result<()> {
    let broken = effect_rules(effect).into_iter().find(|(_, holds, _)| !holds);
    broken.map_or(Ok(()), |(field, _, rule)| Err(diagnostic!("`PostEffect.{field}` {rule}")))
}

fn non_negative<const N: usize>(field: &'static str, values: [f32; N]) -> Rule {
    (field, values.iter().all(|value| (0.0..f32::INFINITY).contains(value)), NON_NEGATIVE)
}

fn check<T: 'static, const N: usize>(
    world: &World,
    problems: &mut Problems,
    ty: TypeKey,
    rules: impl Fn(&T) -> [Rule; N],
) {
    for (object, value) in world.running::<T>(ty) {
        for (field, _, rule) in rules(value).into_iter().filter(|(_, holds, _)| !holds) {
            let path = format!("`{}.{field}`", world.types[ty].name);
            problems.report_once(Code::BadSetting, path.clone(), || {
                diagnostic!("{path} of {} {rule}", world.describe(object))
            });
        }
    }
}
