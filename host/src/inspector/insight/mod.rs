//! Panels that show what the plugins are doing.
