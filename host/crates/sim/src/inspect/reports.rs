//! JSON dumps of the whole world and of the simulation's counters.

use kumiki::Object;
use kumiki::abi::access::RESOURCES;
use kumiki_world::values::value_of;
use kumiki_world::{Flag, World};
use serde_json::{Value as Json, json};

use super::fields::show;
use crate::Simulation;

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

pub fn stats(simulation: &Simulation) -> Json {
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
        "assets": simulation.assets().count(),
        "plugins": plugins.collect::<Json>(),
        "waiting": waiting.collect::<Json>(),
        "problems": problems.collect::<Json>(),
    })
}
