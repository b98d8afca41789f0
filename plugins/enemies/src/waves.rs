//! Spawns the waves of enemies that a data file lists.

use std::f32::consts::TAU;

use kumiki::prelude::*;

use crate::Slime;
use crate::views::RoundEnded;

#[derive(Field, Default)]
struct Plan {
    waves: Vec<Wave>,
}

#[derive(Field, Default)]
struct Wave {
    /// The names of prefabs, in spawn order.
    enemies: Vec<Asset>,
    /// The delay between two enemies.
    gap_seconds: f32,
}

/// Runs the waves, and ends the round when the last one is beaten.
#[behavior]
#[derive(Default)]
struct Director {
    plan: Asset,
    /// Enemies land this far from the middle.
    radius: f32,
}

/// Broadcast before a wave's first enemy spawns.
#[message]
#[derive(Default)]
struct WaveBegan {
    /// Counts from 1.
    number: usize,
    /// How many waves there are.
    of: usize,
}

impl Behavior for Director {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, run_wave(0));
        Ok(())
    }
}

#[kumiki::coroutine]
async fn run_wave(co: Co, index: usize) -> Result {
    let Plan { waves } = co.run(|cx, me| Ok(cx.data(cx.get::<Director>(me)?.plan)))?;
    let Some(wave) = waves.get(index) else {
        return co.broadcast(RoundEnded { won: true });
    };
    co.broadcast(WaveBegan { number: index + 1, of: waves.len() })?;
    co.seconds(2.0).await;
    for &prefab in &wave.enemies {
        co.run(|cx, me| drop_in(cx, me, prefab))?;
        co.seconds(wave.gap_seconds).await;
    }
    co.until(|cx, _| Ok(cx.query::<&Slime>()?.is_empty())).await?;
    co.seconds(1.0).await;
    co.restart(run_wave(index + 1)).await
}

/// Spawns an enemy in the sky, so that its shadow warns the player.
fn drop_in(cx: &Context, director: Object, prefab: Asset) -> Result {
    let outward = Quat::from_rotation_y(cx.random().range(0.0..TAU)) * Vec3::X;
    let place = outward * cx.get::<Director>(director)?.radius + Vec3::Y * 12.0;
    cx.spawn_prefab(cx.layer_of(director)?, prefab, At(place));
    Ok(())
}
