//! Rigid bodies, colliders and characters, simulated by rapier.
//!
//! A game uses the `components`, hears the `messages` and asks the `services`. The components are the truth:
//! each frame, `step` brings the layer's `world` in line with them, advances it, and writes back what moved.

mod bodies;
mod characters;
mod checks;
mod collider_desc;
mod colliders;
mod components;
mod contacts;
mod convert;
mod events;
mod ground;
mod hierarchy;
mod inspection;
mod messages;
mod services;
mod shapes;
mod snapshot;
mod step;
mod world;

kumiki::plugin!();
