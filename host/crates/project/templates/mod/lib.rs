//! A mod's plugin.

use kumiki::prelude::*;

kumiki::plugin!();

/// A resource is data that belongs to no object. It is kept when the mod is reloaded.
#[resource]
#[derive(Default)]
struct Greeting {
    is_said: bool,
}

/// A processor runs every frame.
#[processor]
fn greet(greeting: &mut Greeting) {
    if !greeting.is_said {
        info!("the mod is running");
        greeting.is_said = true;
    }
}
