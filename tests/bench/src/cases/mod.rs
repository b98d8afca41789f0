//! What is measured. Each case ends by checking that the work was done.

mod allocations;
mod content;
mod coroutines;
mod crowd;
mod drawing;
mod effects;
mod inspector;
mod motion;
mod physics;
mod timeline;

use crate::table::Row;

type Measure = fn() -> Vec<Row>;

pub const CASES: &[(&str, Measure)] = &[
    ("processor", motion::processor),
    ("behavior", motion::behavior),
    ("allocations", allocations::steady_frames),
    ("drawing", drawing::cubes),
    ("sprites", drawing::sprites),
    ("models", drawing::models),
    ("scene-load", content::scene_load),
    ("freeing", content::freeing),
    ("effects", effects::sparks),
    ("sleeping", coroutines::sleeping),
    ("catch-up", coroutines::catching_up),
    ("reload", crowd::reload),
    ("snapshot", crowd::snapshot),
    ("physics", physics::collapse),
    ("inspector", inspector::closed),
    ("timeline", timeline::arena),
];
