//! Particle emitters for 2D and 3D.
//!
//! A particle's place is a function of its age and of a seed, so an emitter keeps only when and where each batch was
//! born. That is what a save holds, and what carries the particles through a reload or a rewind.

mod batch;
mod curves;
mod emitter;

kumiki::plugin!(runs_in_editor = true);
