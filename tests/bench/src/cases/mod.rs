//! What is measured. Each case ends by checking that the work was done.

mod access;
mod allocations;
mod bare_wgpu;
mod behaviors;
pub mod bevy;
mod characters;
mod churn;
mod content;
mod coroutines;
mod cpp;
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
mod web;

use crate::table::Row;

type Measure = fn() -> Vec<Row>;

pub const CASES: &[(&str, Measure)] = &[
    ("processor", processors::processor),
    ("slices", processors::slices),
    ("parallel", processors::parallel),
    ("behavior", behaviors::behavior),
    ("cpp", cpp::against_rust),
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
    ("state-sleeping", state::sleeping),
    ("state-rollback", state::rollback),
    ("state-text", state::text_view),
    ("quality", quality::arena),
    ("physics", physics::collapse),
    ("editor-closed", editor::closed),
    ("editor-idle", editor::idle),
    ("editor-large-scene", editor::large_scene),
    ("timeline", timeline::arena),
    ("save-to-running", || latency::save_to_running("rust")),
    ("cpp-save-to-running", || latency::save_to_running("c++")),
    ("web", web::new_game),
    ("many-plugins", latency::many_plugins),
];

/// These run only when they are named. A software device takes seconds for some of their frames.
pub const AGAINST_BEVY: &[(&str, Measure)] = &[
    ("bevy-sprites", || bevy::compare("sprites", "100,000 moving sprites", 20)),
    ("bevy-cubes", || bevy::compare("cubes", "100,000 moving cubes", 6)),
    ("bevy-characters", || bevy::compare("characters", "1,000 characters", 6)),
    ("bevy-lights", || bevy::compare("lights", "1,000 lights", 20)),
    ("bevy-tilemap", || bevy::compare("tilemap", "1,000 x 1,000 tiles", 130)),
    ("bevy-labels", || bevy::compare("labels", "1,000 changing labels", 60)),
    ("bevy-editing", bevy::save_to_picture),
];
