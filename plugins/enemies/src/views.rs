//! Views of other plugins' types. They are bound by name, so this crate depends on none of those crates.

use kumiki::prelude::*;

#[component(of = "physics.Character")]
#[derive(Default)]
pub struct Character {
    pub velocity: Vec3,
    pub vertical_speed: f32,
    pub grounded: bool,
}

#[component(of = "navigation.Agent")]
#[derive(Default)]
pub struct Agent {
    pub follow: Object,
}

#[message(of = "combat.Damage")]
#[derive(Default)]
pub struct Damage {
    pub points: i32,
    pub from: Vec3,
}

#[message(of = "combat.Defeated")]
#[derive(Default)]
pub struct Defeated {}

#[message(of = "flow.Scored")]
#[derive(Default)]
pub struct Scored {
    pub points: u32,
}

#[message(of = "flow.RoundEnded")]
#[derive(Default)]
pub struct RoundEnded {
    pub won: bool,
}
