//! Plugins that extend the engine itself.

mod cameras;
mod generated;
mod importers;
mod jobs;
mod packages;
mod post_effects;
mod shaders;
mod slices;
mod text;
mod types;

use crate::support::stage::{BLACK, BLUE, GREEN, RED, Stage, WHITE, flat, space};
use crate::support::{Session, layer, object, plugin, png};
