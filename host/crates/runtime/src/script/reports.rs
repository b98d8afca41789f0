//! `dump`, `stats` and `timeline`.

use kumiki::Object;
use kumiki::abi::access::RESOURCES;
use kumiki_base::{Context, Result};
use kumiki_builtins::sounds::Sounds;
use kumiki_sim::Simulation;
use kumiki_world::values::value_of;
use kumiki_world::{Flag, World};
use serde_json::{Value as Json, json};

use super::fields::show;
use crate::Game;
use crate::play::Player;
use crate::rewind::NO_TIMELINE;

pub fn dump(simulation: &Simulation) -> Json {
    let world = simulation.world();
    let layers = world.layers.in_order().map(|(handle, layer)| {
        let mut shown = show(world, &value_of(&layer.settings));
        shown["name"] = json!(layer.name);
        shown["draws"] = json!(simulation.effect_draws(handle).map(<[_]>::len).sum::<usize>());
        shown
    });
    let objects = world.in_update_order(world.tables.all()).into_iter().map(|object| {
        let disabled = world.types_of(object).into_iter().filter(|&ty| world.enabled(object, ty) == Some(false));
        json!({
            "name": world.name(object),
            "layer": world.layer_of(object).map(|layer| &world.layers[layer].name),
            "parent": world.parent(object).and_then(|parent| world.name(parent)),
            "active": !world.objects.has(object, Flag::Inactive),
            "disabled": disabled.map(|ty| world.types[ty].name.as_str()).collect::<Json>(),
            "data": data(world, object),
        })
    });
    json!({
        "scene": simulation.scene(),
        "layers": layers.collect::<Json>(),
        "resources": data(world, RESOURCES),
        "objects": objects.collect::<Json>(),
    })
}

fn data(world: &World, object: Object) -> Json {
    let shown = |ty| world.value(object, ty).and_then(Result::ok).map_or(Json::Null, |value| show(world, &value));
    world.types_of(object).into_iter().map(|ty| (world.types[ty].name.clone(), shown(ty))).collect()
}

pub fn stats(player: &mut Player) -> Json {
    player.game.simulation.settle_assets();
    let (draw_calls, gpu_resources) = player.renderer().map_or((0, 0), |it| (it.draw_calls(), it.sweep()));
    let simulation = &player.game.simulation;
    let mut known: Vec<_> = simulation.plugins().iter().collect();
    known.sort_by_key(|plugin| &plugin.name);
    let plugins = known.iter().filter(|plugin| plugin.is_loaded()).map(|plugin| {
        json!({
            "name": plugin.name,
            "build": plugin.build,
            "version": plugin.version(),
            "resting": plugin.has_crashed(),
            "dropped_commands": plugin.dropped_commands,
        })
    });
    let waiting =
        known.iter().filter_map(|plugin| Some(json!({ "name": plugin.name, "for": plugin.waits_for.as_ref()? })));
    let problems = (simulation.problems.all().iter())
        .map(|problem| json!({ "code": problem.code.name(), "message": problem.diagnostic.to_string(), "count": problem.count }));
    json!({
        "frame": simulation.frame(),
        "scene": simulation.scene(),
        "objects": simulation.world().objects.count(),
        "coroutines": simulation.coroutine_count(),
        "effects": simulation.effect_count(),
        "dropped_commands": simulation.plugins().iter().map(|plugin| plugin.dropped_commands).sum::<u64>(),
        "sounds": simulation.subsystem::<Sounds>().count(),
        "assets": simulation.assets().count(),
        "draw_calls": draw_calls,
        "gpu_resources": gpu_resources,
        "inspector": player.inspector.as_ref().map(|inspector| inspector.report(&player.game)),
        "plugins": plugins.collect::<Json>(),
        "mods": player.game.mods.active.iter().map(|it| it.name.as_str()).collect::<Json>(),
        "waiting": waiting.collect::<Json>(),
        "problems": problems.collect::<Json>(),
    })
}

pub fn timeline(game: &Game) -> Result<Json> {
    let range = game.timeline_range().context(NO_TIMELINE)?;
    Ok(json!({
        "first": range.start(),
        "last": range.end(),
        "position": game.timeline_position(),
        "loop": game.loop_range().map(|stretch| [*stretch.start(), *stretch.end()]),
        "bytes": game.timeline_bytes(),
    }))
}
