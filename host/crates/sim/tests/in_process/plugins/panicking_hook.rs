//! Logs each `Transform` that is added or removed, and panics for an object called `poison`.

use kumiki::prelude::*;

kumiki::plugin!();

#[on_add]
fn added(cx: &Context, me: Object, _: &Transform) -> Result {
    assert_ne!(cx.name(me)?, "poison");
    info!("greeted {}", cx.name(me)?);
    Ok(())
}

#[on_remove]
fn removed(cx: &Context, me: Object, _: &Transform) -> Result {
    info!("dismissed {}", cx.name(me)?);
    Ok(())
}
