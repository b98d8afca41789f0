//! The game flow: menus, pausing, the score, and the end of a round.

use kumiki::prelude::*;

kumiki::plugin!();

/// The round being played, or the last one.
#[resource]
#[derive(Default)]
struct Round {
    score: u32,
    is_over: bool,
    won: bool,
    /// The round's score is a new high score.
    is_record: bool,
}

/// Kept from one run of the game to the next.
#[resource(profile)]
#[derive(Default)]
struct Records {
    high_score: u32,
}

/// Broadcast this to add to the score.
#[message]
#[derive(Default)]
struct Scored {
    points: u32,
}

/// Broadcast this to end the round. Only the first one counts.
#[message]
#[derive(Default)]
struct RoundEnded {
    won: bool,
}

/// Begins a round when its scene starts.
#[behavior]
#[derive(Default)]
struct Referee {}

impl Behavior for Referee {
    fn start(&mut self, cx: &Context, _me: Object) -> Result {
        *cx.resource_mut::<Round>()? = Round::default();
        Ok(())
    }
}

#[handler]
fn keep_score(round: &mut Round, records: &mut Records, scored: &Scored) {
    if !round.is_over {
        round.score += scored.points;
        round.is_record |= round.score > records.high_score;
        records.high_score = records.high_score.max(round.score);
    }
}

#[handler]
fn end_round(cx: &Context, me: Object, _: &Referee, round: &mut Round, ended: &RoundEnded) {
    if !round.is_over {
        (round.is_over, round.won) = (true, ended.won);
        cx.play_sound(if ended.won { "sounds/won.wav" } else { "sounds/lost.wav" });
        cx.start(me, show_result());
    }
}

#[kumiki::coroutine]
async fn show_result(co: Co) -> Result {
    co.seconds(2.0).await;
    co.run(|cx, _| {
        cx.change_scene("result");
        Ok(())
    })
}

/// What the object's `Button` does.
#[component]
#[derive(Default)]
enum Choice {
    #[default]
    Resume,
    Scene(String),
    Quit,
}

#[handler]
fn choose(cx: &Context, choice: &Choice, _: &Clicked) -> Result {
    match choice {
        Choice::Resume => toggle_pause(cx)?,
        Choice::Scene(name) => cx.change_scene(name),
        Choice::Quit => cx.quit(),
    }
    Ok(())
}

/// This processor has no query, so it runs even while layers are paused.
#[processor]
fn back_out(cx: &Context) -> Result {
    if cx.input().pressed("back") {
        match cx.find_layer("pause") {
            Some(_) => toggle_pause(cx)?,
            // That game has menus of its own.
            None if cx.scene().starts_with("lantern") => {}
            None => cx.change_scene("title"),
        }
    }
    Ok(())
}

/// Switches between showing and running only the layer `pause`, and running all the others.
fn toggle_pause(cx: &Context) -> Result {
    let Some(menu) = cx.find_layer("pause") else { return Ok(()) };
    let pauses = !cx.layer_settings(menu)?.draw;
    cx.set_visible(menu, pauses);
    for layer in cx.layers() {
        cx.set_paused(layer, if layer == menu { !pauses } else { pauses });
    }
    Ok(())
}
