//! A small platformer. `hero.rs` has the running, the jumping and the camera.

use kumiki::prelude::*;

kumiki::plugin!();
kumiki::bindings!(aseprite, physics, tilemap);

#[resource]
#[derive(Default)]
struct Score {
    sparks: u32,
}

#[component]
#[derive(Default)]
struct Spark;

#[handler]
fn collect(cx: &Context, me: Object, _: &Spark, score: &mut Score, entered: &physics::SensorEntered) {
    if cx.has::<hero::Hero>(entered.other) && cx.destroy(me) {
        score.sparks += 1;
        cx.play_sound("sounds/gem.wav");
    }
}

#[component]
#[derive(Default)]
struct ScoreLabel;

#[processor]
fn show_score(score: &Score, mut labels: Query<&mut Text, With<ScoreLabel>>) {
    for label in &mut labels {
        label.text = format!("Sparks: {}", score.sparks);
    }
}
