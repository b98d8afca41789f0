//! A magnet for the player. All that this knows of the game is `pickups.rs`, which `kumiki bindings` wrote.

mod pickups;

use kumiki::prelude::*;
use pickups::Pickup;

kumiki::plugin!();

/// Pulls pickups toward its object.
#[component]
#[derive(Default)]
struct Magnet {
    reach: f32,
    /// In units a second.
    speed: f32,
}

#[processor(before = "physics.step")]
fn attract(
    cx: &Context,
    magnets: Query<(&Transform, &Magnet), Without<Pickup>>,
    mut pickups: Query<&mut Transform, With<Pickup>>,
) {
    for (holder, magnet) in &magnets {
        let center = holder.position + Vec3::Y * 0.8;
        for pickup in pickups.iter_mut().filter(|pickup| pickup.position.distance(center) < magnet.reach) {
            pickup.position = pickup.position.move_towards(center, magnet.speed * cx.delta());
        }
    }
}
