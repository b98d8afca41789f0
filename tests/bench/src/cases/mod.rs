//! What is measured. Each case ends by checking that the work was done.

mod access;
mod allocations;
mod bare_wgpu;
mod behaviors;
mod characters;
mod churn;
mod content;
mod coroutines;
mod crowd;
mod cubes;
mod drawing;
mod editor;
mod effects;
mod growth;
mod latency;
mod lights;
mod million;
mod physics;
mod processors;
mod quality;
mod state;
mod streams;
mod timeline;
mod two_d;

use crate::table::Row;

type Measure = fn() -> Vec<Row>;

pub const CASES: &[(&str, Measure)] = &[
    ("processor", processors::processor),
    ("slices", processors::slices),
    ("parallel", processors::parallel),
    ("behavior", behaviors::behavior),
    ("commands", churn::commands),
    ("get", access::random_get),
    ("messages", access::messages),
    ("idle", million::idle),
    ("memory", million::memory),
    ("growth-shapes", growth::shapes),
    ("growth-crowds", growth::commands),
    ("growth-plugins", growth::plugins),
    ("allocations", allocations::steady_frames),
    ("drawing", drawing::cubes),
    ("moving-cubes", cubes::against_bare_wgpu),
    ("cube-growth", cubes::growth),
    ("still-cubes", cubes::still),
    ("sprites", drawing::sprites),
    ("stream-mesh", streams::mesh),
    ("stream-sprites", streams::sprites),
    ("jobs", streams::jobs),
    ("2d-tilemap", two_d::tilemap),
    ("2d-widgets", two_d::widgets),
    ("2d-particles", two_d::particles),
    ("lights", lights::many),
    ("blended", characters::blended),
    ("models", drawing::models),
    ("scene-load", content::scene_load),
    ("freeing", content::freeing),
    ("effects", effects::sparks),
    ("sleeping", coroutines::sleeping),
    ("catch-up", coroutines::catching_up),
    ("coroutine-age", coroutines::age),
    ("reload", crowd::reload),
    ("snapshot", crowd::snapshot),
    ("state-save", state::save),
    ("state-checkpoint", state::checkpoint),
    ("state-rollback", state::rollback),
    ("state-text", state::text_view),
    ("quality", quality::arena),
    ("physics", physics::collapse),
    ("editor-closed", editor::closed),
    ("editor-idle", editor::idle),
    ("editor-large-scene", editor::large_scene),
    ("timeline", timeline::arena),
    ("save-to-running", latency::save_to_running),
    ("many-plugins", latency::many_plugins),
];
