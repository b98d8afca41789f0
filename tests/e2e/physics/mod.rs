//! The physics plugin.
