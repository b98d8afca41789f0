//! Rigid bodies, colliders, joints and characters, simulated by rapier.
//!
//! A game adds the `components`, receives the `messages` and calls the `services`. The components are authoritative:
//! each frame, `step` synchronizes the layer's `world` with them, advances it, and writes back what moved.

mod bodies;
mod characters;
mod checks;
mod collider_desc;
mod colliders;
mod components;
mod contacts;
mod convert;
mod events;
mod geometry;
mod gizmos;
mod ground;
mod heights;
mod hierarchy;
mod inspection;
mod joints;
mod messages;
mod mover;
mod one_way;
mod outlines;
mod place;
mod planes;
mod pushes;
mod seams;
mod services;
mod shapes;
mod snapshot;
mod step;
mod surfaces;
mod world;

kumiki::plugin!();
