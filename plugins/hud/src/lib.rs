//! Displays other plugins' data. Each part has its own processor, so a missing plugin stops only the parts that use it.

use kumiki::prelude::*;

kumiki::plugin!();

#[resource(of = "flow.Round")]
#[derive(Default)]
struct Round {
    score: u32,
    won: bool,
    is_record: bool,
}

#[resource(of = "flow.Records")]
#[derive(Default)]
struct Records {
    high_score: u32,
}

#[component(of = "combat.Health")]
#[derive(Default)]
struct Health {
    points: i32,
}

#[message(of = "enemies.WaveBegan")]
#[derive(Default)]
struct WaveBegan {
    number: usize,
    of: usize,
}

/// Which value the object's `Text` displays.
#[component]
#[derive(Default)]
enum Readout {
    #[default]
    Score,
    Best,
    Verdict,
}

#[processor(late)]
fn read_out(round: &Round, records: &Records, mut readouts: Query<(&Readout, &mut Text)>) {
    for (readout, text) in &mut readouts {
        text.text = match readout {
            Readout::Score => round.score.to_string(),
            Readout::Best if round.is_record => format!("New best: {}", records.high_score),
            Readout::Best => format!("Best: {}", records.high_score),
            Readout::Verdict if round.won => "The island is safe".to_owned(),
            Readout::Verdict => "The slimes win".to_owned(),
        };
    }
}

/// Shows the first cell of its `Sprite` while `of` has at least `point` health, and otherwise the second.
#[component]
#[derive(Default)]
struct Heart {
    of: Object,
    point: i32,
}

#[processor(late)]
fn fill_hearts(cx: &Context, mut hearts: Query<(&Heart, &mut Sprite)>) {
    for (heart, sprite) in &mut hearts {
        if let Ok(health) = cx.get::<Health>(heart.of) {
            sprite.frame = u32::from(health.points < heart.point);
        }
    }
}

/// Announces each wave in the object's `Text`.
#[component]
#[derive(Default)]
struct Banner {}

#[handler]
fn announce(cx: &Context, me: Object, _: &Banner, text: &mut Text, wave: &WaveBegan) {
    text.text = format!("Wave {} of {}", wave.number, wave.of);
    cx.play_sound("sounds/wave.wav");
    cx.start(me, swell());
}

#[kumiki::coroutine]
async fn swell(co: Co) -> Result {
    co.tween(|transform: &mut Transform| &mut transform.scale, Vec3::ONE, 0.4, Ease::OutBack).await?;
    co.seconds(1.5).await;
    co.tween(|transform: &mut Transform| &mut transform.scale, Vec3::splat(0.5), 0.3, Ease::InOutSine).await
}
