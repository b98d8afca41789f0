//! Debug lines.

use super::*;
use crate::support::assert_mentions;

impl Set {
    /// The integer heights at which a green line crosses the left of the screenshot.
    fn heights(&mut self) -> Vec<i32> {
        let image = self.screenshot();
        (-2..=2).filter(|y| (-1..1).any(|near| image.at(30, (60 - 20 * y + near) as usize)[1] > 150)).collect()
    }
}

#[test]
fn a_line_shows_for_one_frame() {
    let mut set = Set::new(NO_LIGHT, &[painter()], &[]);
    assert_eq!(set.queue("line 1; line NaN; line -2").heights(), [-2, 1]);
    assert_eq!(set.queue("line 2").heights(), [2]);
    assert!(set.queue("").heights().is_empty());
}

#[test]
fn a_paused_layer_keeps_its_lines_until_it_gets_new_ones_or_goes_on() {
    let outside = painter() + "layer = 'tools'\n";
    let mut set = Set::new(NO_LIGHT, &[layer("tools", &[]), outside], &[]);
    set.queue("line 1 world; paused world true").step(3);
    assert_eq!(set.heights(), [1]);
    assert_eq!(set.queue("line 2 world").heights(), [2]);
    set.queue("paused world false").step(1);
    assert!(set.heights().is_empty());
}

#[test]
fn a_line_on_a_surface_shows_fully_and_one_behind_it_faintly() {
    let cube = placed("cube", [0.0, 0.0, 2.0], &["Mesh = {}"]);
    let image = Set::new(NO_LIGHT, &[painter(), wall("#000000"), cube], &[]).queue("line 0.025").screenshot();
    image.assert_shows(30, 59, GREEN);
    image.assert_shows(80, 59, [0, 124, 0]);
}

#[test]
fn boxes_and_spheres_look_as_they_did() {
    let eye = placed("eye", [0.0, 2.0, 5.0], &["Camera = {}", "Transform.rotation = [-22, 0, 0]"]);
    Set::of(&[eye, painter()].concat(), &[]).queue("box; sphere").assert_golden("debug-lines");
}

#[test]
fn lines_past_the_limit_are_dropped_and_the_plugin_is_named_once() {
    let mut set = Set::new(NO_LIGHT, &[painter()], &[]);
    assert_eq!(set.queue("specks 262143; line 1; line 2").heights(), [1]);
    set.queue("specks 262145");
    assert_mentions(&set.problem("command-limit").message, &["painter", "262144"]);
}
