//! How toggles, sliders, choices and lists react to input.

use kumiki::prelude::*;

use crate::drawing::{knob_radius, saturate, track};
use crate::layout::BAR_WIDTH;
use crate::theme::Look;
use crate::widgets::{Changed, Choice, Scroll, Slider, Toggle, ancestry};

/// A held pad direction repeats after this many frames, and then at this interval.
const PAD_REPEAT: [u32; 2] = [24, 5];
/// What a line of the wheel or a key scrolls by.
const SCROLL_STEP: f32 = 48.0;

/// The keys' and the pads' steps in this frame, with repeats.
#[resource]
#[derive(Default)]
struct Steps {
    step: IVec2,
    frames_held: u32,
}

#[processor]
fn read_steps(cx: &Context, steps: &mut Steps) {
    use PadButton as Pad;
    let input = cx.input();
    let directions = [
        (IVec2::NEG_X, Key::Left, [Pad::Left, Pad::LeftStickLeft]),
        (IVec2::X, Key::Right, [Pad::Right, Pad::LeftStickRight]),
        (IVec2::NEG_Y, Key::Down, [Pad::Down, Pad::LeftStickDown]),
        (IVec2::Y, Key::Up, [Pad::Up, Pad::LeftStickUp]),
    ];
    let is_held = directions.iter().flat_map(|it| it.2).any(|it| input.held(it));
    steps.frames_held = if is_held { steps.frames_held + 1 } else { 0 };
    let repeats = steps.frames_held >= PAD_REPEAT[0] && steps.frames_held.is_multiple_of(PAD_REPEAT[1]);
    let by_pad = |buttons: [Pad; 2]| buttons.iter().any(|&it| input.pressed(it) || repeats && input.held(it));
    steps.step =
        directions.map(|(way, key, pad)| way * (input.repeats(key) + u32::from(by_pad(pad))) as i32).iter().sum();
}

/// The cursor in a widget's own space.
pub fn cursor_in(cx: &ReadContext, object: Object) -> Result<Vec2> {
    let cursor = match anchor_point(cx, object) {
        Some(anchor) => cx.cursor_on_screen() - anchor,
        None => cx.cursor_position(cx.layer_of(object)?)?,
    };
    Ok(cx.world_matrix(object)?.inverse().transform_point3(cursor.extend(0.0)).truncate())
}

/// The point of the screen that the object's place is relative to, if it is anchored.
pub fn anchor_point(cx: &ReadContext, object: Object) -> Option<Vec2> {
    ancestry(cx, object).find_map(|it| Some(cx.get::<Anchor>(it).ok()?.to.side() * cx.screen_size() / 2.0))
}

#[processor]
fn toggle(cx: &Context, mut all: Query<(Object, &mut Toggle, &Button)>) {
    for (object, toggle, _) in all.iter_mut().filter(|(.., button)| button.clicked) {
        toggle.on = !toggle.on;
        cx.send(object, Changed);
    }
}

#[processor]
fn slide(cx: &Context, steps: &Steps, mut all: Query<(Object, &mut Slider, &Button)>) -> Result {
    for (object, slider, button) in all.iter_mut().filter(|(_, slider, button)| button.has_keys || slider.is_dragged) {
        let (input, theme, range) = (cx.input(), &Look::current(cx)?.theme, slider.max - slider.min);
        let ([left, right], x, radius) =
            (track(theme, button.size.x, &slider.text), cursor_in(cx, object)?.x, knob_radius(theme));
        let is_dragged = slider.is_dragged || button.hovered && input.pressed(MouseButton::Left) && x > left - radius;
        slider.is_dragged = is_dragged && input.held(MouseButton::Left);
        let wanted = match steps.step.x as f32 {
            _ if is_dragged => range * (x - left - radius) / (right - left - 2.0 * radius),
            0.0 => continue,
            count => slider.value - slider.min + count * if slider.step > 0.0 { slider.step } else { range / 20.0 },
        };
        let stepped = if slider.step > 0.0 { (wanted / slider.step).round() * slider.step } else { wanted };
        let value = if saturate(stepped / range) == 1.0 { slider.max } else { slider.min + stepped.max(0.0) };
        if std::mem::replace(&mut slider.value, value) != value {
            cx.send(object, Changed);
        }
    }
    Ok(())
}

#[processor]
fn choose(cx: &Context, steps: &Steps, mut all: Query<(Object, &mut Choice, &Button)>) -> Result {
    for (object, choice, button) in
        all.iter_mut().filter(|(_, choice, button)| button.has_keys && choice.options.len() > 1)
    {
        let ([left, right], x) =
            (track(&Look::current(cx)?.theme, button.size.x, &choice.text), cursor_in(cx, object)?.x);
        let goes_back = cx.input().released(MouseButton::Left) && (x - left).abs() < (right - left) / 3.0;
        let step = steps.step.x + i32::from(button.clicked) * if goes_back { -1 } else { 1 };
        if step != 0 {
            choice.selected =
                (choice.selected as i64 + i64::from(step)).rem_euclid(choice.options.len() as i64) as usize;
            cx.send(object, Changed);
        }
    }
    Ok(())
}

#[processor]
fn scroll(
    cx: &Context,
    steps: &Steps,
    mut all: Query<(Object, &mut Scroll, &ClipRect)>,
    mut buttons: Query<(Object, &mut Button)>,
) -> Result {
    let focus = buttons.iter().find(|(_, button)| button.has_keys).map(|(object, &button)| (object, button));
    let Some((focus, button)) = focus.filter(|_| !all.is_empty()) else { return Ok(()) };
    let modal = ancestry(cx, focus).find(|&it| cx.get::<Blocker>(it).is_ok_and(|it| it.modal));
    for (object, scroll, &ClipRect { size }) in &mut all {
        let (input, cursor) = (cx.input(), cursor_in(cx, object)?);
        let is_pointed_at = cursor.abs().cmple(size / 2.0).all()
            && modal.is_none_or(|modal| ancestry(cx, object).any(|it| it == modal));
        let padding = cx.get::<crate::widgets::Node>(object).ok().and_then(|node| node.padding).unwrap_or_default();
        let is_on_bar = is_pointed_at && cursor.x > size.x / 2.0 - padding.x - 2.0 * BAR_WIDTH;
        scroll.is_dragged =
            (scroll.is_dragged || is_on_bar && input.pressed(MouseButton::Left)) && input.held(MouseButton::Left);
        if scroll.is_dragged {
            scroll.offset = (0.5 - cursor.y / size.y) * (size.y + scroll.range) - size.y / 2.0;
        } else if is_pointed_at {
            scroll.offset -= input.scroll().y * SCROLL_STEP;
        }
        let has_moved = std::mem::replace(&mut scroll.followed, focus) != focus;
        if focus == object {
            scroll.offset -= steps.step.y as f32 * SCROLL_STEP;
        } else if has_moved && input.cursor_motion() == Vec2::ZERO && ancestry(cx, focus).any(|it| it == object) {
            let y = (cx.world_matrix(object)?.inverse() * cx.world_matrix(focus)?).w_axis.y;
            scroll.offset -= y.signum() * (y.abs() + (button.size.y - size.y) / 2.0).max(0.0);
        }
        scroll.offset = scroll.offset.min(scroll.range).max(0.0);
        // At its ends, the next step leaves it.
        if let Some((_, own)) = buttons.get_mut(object) {
            own.keeps_up_down = if scroll.offset <= 0.0 || scroll.offset >= scroll.range {
                has_moved || own.keeps_up_down && steps.step.y == 0
            } else {
                true
            };
        }
    }
    Ok(())
}
