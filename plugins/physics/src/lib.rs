//! Rigid bodies.

kumiki::plugin!();
