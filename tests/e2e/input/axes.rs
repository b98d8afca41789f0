//! 2D axes.

use std::f64::consts::FRAC_1_SQRT_2;

use super::{assert_frames, start};

#[test]
fn keys_give_a_direction_that_is_no_longer_on_the_diagonal() {
    let frames = [
        ("press W", [0.0, 1.0]),
        ("press A", [-FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        ("press PadUp", [-FRAC_1_SQRT_2, FRAC_1_SQRT_2]),
        ("press S", [-1.0, 0.0]),
        ("press D", [0.0, 0.0]),
    ];
    assert_frames(&mut start(), "axis", &frames);
}

#[test]
fn a_sticks_dead_zone_is_round_and_its_edge_is_no_jump() {
    let frames = [
        ("stick left 0.14 -0.14", [0.0, 0.0]),
        // Each part is within the zone, but the length, 0.24, is not.
        ("stick left 0.144 0.192", [0.03, 0.04]),
        ("stick left -0.6 0", [-0.5, 0.0]),
        ("stick left 1 -1", [FRAC_1_SQRT_2, -FRAC_1_SQRT_2]),
    ];
    assert_frames(&mut start(), "axis", &frames);
    assert_frames(&mut start(), "right_stick", &[("stick left 1 0", [0.0, 0.0]), ("stick right 0 0.6", [0.0, 0.5])]);
}

#[test]
fn devices_add_up_to_at_most_one() {
    let frames = [
        ("trigger right 0.6", [0.5, 0.0]),
        ("axis move 0 -0.25", [0.5, -0.25]),
        ("axis move 1 0;press D;stick left 1 0 0;stick left 1 0 1", [1.0, 0.0]),
    ];
    assert_frames(&mut start(), "axis", &frames);
}

#[test]
fn an_axis_has_its_own_dead_zone_and_can_follow_the_mouse() {
    let mut session = start();
    session.set("-", "pilot.Watch.axis", "look");
    let frames = [
        ("stick right 0.75 0", [0.5, 0.0]),
        ("stick right 0.45 0", [0.0, 0.0]),
        ("mouse 10 -20", [0.1, 0.2]),
        ("", [0.0, 0.0]),
        ("mouse -5000 0", [-1.0, 0.0]),
    ];
    assert_frames(&mut session, "axis", &frames);
}
