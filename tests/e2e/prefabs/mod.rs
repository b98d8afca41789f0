//! prefabs.
