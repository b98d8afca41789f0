//! Invalid numbers are reported, and harm nothing else.

use super::*;
use crate::support::assert_mentions;

#[test]
fn an_unsound_object_is_reported_once_and_harms_no_other() {
    let sound = [floor(), thing("ball", [0.0, 2.0, 0.0], &[BODY, SPHERE, "physics.Collider.bounce = 0.5"])];
    let mistakes = [
        ("flat", "physics.Collider.size = [1, 0, 1]", "`size`"),
        ("point", "physics.Collider = { shape = \"sphere\", radius = 0 }", "`radius`"),
        ("vast", "physics.Collider.size = [1e30, 1, 1]", "`size`"),
        ("shrunk", "Transform.scale = [0, 0, 0]\nphysics.RigidBody = {}\nphysics.Collider = {}", "scale"),
        ("massless", "physics.RigidBody.mass = 0\nphysics.Collider = {}", "`mass`"),
        ("springy", "physics.Collider.bounce = 7", "`bounce`"),
        ("climber", "physics.Character.max_slope = 200", "`max_slope`"),
        ("shapeless", "physics.Collider.shape = \"mesh\"", "`model`"),
        ("lost", "physics.Collider = { shape = \"mesh\", model = \"lost.glb\" }", "lost.glb"),
    ];
    let unsound: String = mistakes.iter().map(|(name, keys, _)| thing(name, [0.0, 0.5, 0.0], &[keys])).collect();
    let (mut control, mut lab) = (Lab::new(&sound), Lab { session: game(&[sound.concat(), unsound]).start() });
    control.step(60);
    lab.step(60);
    assert_eq!(lab.object("ball"), control.object("ball"));
    let log: Vec<String> = lab.problems("plugin-error").into_iter().map(|problem| problem.message).collect();
    assert_eq!(log.len(), mistakes.len(), "{log:#?}");
    for (name, _, cause) in mistakes {
        assert_mentions(log.iter().find(|line| line.contains(&format!("`{name}`"))).unwrap(), &[cause]);
    }
}

#[test]
fn a_body_that_turns_to_nan_leaves_the_world_until_it_is_fixed() {
    let mut lab = Lab::new(&[
        floor(),
        thing("lower", [0.0, 0.5, 0.0], &[BODY, BOX]),
        thing("upper", [0.0, 1.5, 0.0], &[BODY, BOX]),
    ]);
    lab.hear(10);
    for (spoil, mend, cause) in [
        ("x upper NaN", "Transform.position.x", "NaN"),
        ("kick upper NaN", "physics.RigidBody.velocity.y", "`velocity`"),
        ("kick upper inf", "physics.RigidBody.velocity.y", "inf"),
    ] {
        lab.order(spoil);
        assert_eq!(lab.hear(30), ["lower ended upper", "upper ended lower"]);
        let [report] = lab.take_log().try_into().unwrap();
        assert_mentions(&report, &["`upper`", cause]);
        lab.assert_at("lower", [0.0, 0.5, 0.0]);
        lab.set("upper", mend, 0);
        assert_eq!(lab.hear(30), ["lower began upper", "upper began lower"]);
        lab.assert_at("upper", [0.0, 1.5, 0.0]);
    }
    assert_eq!((lab.problems("plugin-error").len(), lab.all_problems().len()), (3, 3));
}
