//! Path finding on a navigation mesh, and agents that follow paths and avoid each other.
//!
//! `layers` notices when a layer's colliders change, and `building` makes its `mesh` again in a job. `paths` searches
//! that mesh, for the service and for the `agents`. All state is plain data, so saves and rewinds need nothing more.

mod agents;
mod avoidance;
mod building;
mod debug;
mod layers;
mod mesh;
mod paths;

kumiki::plugin!(needs = ["physics"]);
