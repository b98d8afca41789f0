//! The script commands `stats` and `timeline`.

use kumiki_base::{Context, Result};
use kumiki_builtins::input::Rumble;
use kumiki_builtins::jobs::Jobs;
use kumiki_builtins::sounds::Sounds;
use kumiki_sim::inspect;
use serde_json::{Value as Json, json};

use crate::Game;
use crate::game::rewind::NO_TIMELINE;
use crate::play::App;

pub fn stats(app: &mut App) -> Json {
    app.game.simulation.settle_assets();
    let (draw_calls, gpu_resources) = app.renderer().map_or((0, 0), |it| (it.draw_calls(), it.evict_unused()));
    let simulation = &app.game.simulation;
    let mut stats = inspect::stats(simulation);
    stats["sounds"] = json!(simulation.subsystem::<Sounds>().count());
    stats["jobs"] = json!(simulation.subsystem::<Jobs>().count());
    stats["rumble"] = json!(simulation.subsystem::<Rumble>().strengths());
    stats["asset_names"] = json!(kumiki::NAMES.count());
    stats["draw_calls"] = json!(draw_calls);
    stats["gpu_resources"] = json!(gpu_resources);
    stats["inspector"] = json!(app.inspector.as_ref().map(|inspector| inspector.report(&app.game)));
    stats["unsaved"] = app.game.documents().unsaved().map(|file| file.name().to_string()).collect();
    stats["conflicts"] = app.game.documents().conflicts().map(|file| file.name().to_string()).collect();
    stats["mods"] = app.game.mods.active.iter().map(|it| it.name.as_str()).collect();
    stats
}

pub fn timeline(game: &Game) -> Result<Json> {
    let range = game.timeline_range().context(NO_TIMELINE)?;
    Ok(json!({
        "first": range.start(),
        "last": range.end(),
        "position": game.timeline_position(),
        "loop": game.loop_range().map(|range| [*range.start(), *range.end()]),
        "bytes": game.timeline_bytes(),
    }))
}
