//! Owns the component and the message that `archer` uses.

use kumiki::prelude::*;

kumiki::plugin!();

#[component]
#[derive(Default)]
struct Health {
    points: i32,
    armor: i32,
}

#[message]
#[derive(Default)]
struct Damage {
    points: i32,
}

#[handler]
fn take_damage(health: &mut Health, damage: &Damage) {
    health.points -= damage.points;
}
