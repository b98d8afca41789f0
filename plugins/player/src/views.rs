//! Views of other plugins' types and services. They are bound by name, so this crate depends on none of those crates.

use kumiki::prelude::*;

#[component(of = "physics.Character")]
#[derive(Clone, Copy, Default)]
pub struct Character {
    pub velocity: Vec3,
    pub vertical_speed: f32,
    pub grounded: bool,
    pub ground: Object,
}

#[derive(Field, Default)]
pub struct Probe {
    pub radius: f32,
}

#[service(of = "physics.overlap")]
pub fn overlap(cx: &ReadContext, probe: Probe, at: Vec3) -> Result<Vec<Object>>;

#[component(of = "combat.Health")]
#[derive(Default)]
pub struct Health {}

#[message(of = "combat.Damage")]
#[derive(Default)]
pub struct Damage {
    pub points: i32,
    pub from: Vec3,
}

#[message(of = "combat.Defeated")]
#[derive(Default)]
pub struct Defeated {}

#[message(of = "flow.RoundEnded")]
#[derive(Default)]
pub struct RoundEnded {
    pub won: bool,
}
