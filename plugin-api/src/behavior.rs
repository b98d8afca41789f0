//! Components with callbacks.

use std::sync::atomic::Ordering;

use crate::abi::manifest::Lifecycle;
use crate::{Component, Context, Object, Result};

/// The callbacks of a type marked `#[behavior]`. `me` is the object it is attached to.
///
/// Behaviors run by layer, then in the order their objects were added, then in the order they were attached.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is marked `#[behavior]` but has no callbacks",
    note = "add `impl Behavior for {Self} {{}}`, or mark it `#[component]`"
)]
#[expect(unused_variables, reason = "the names document the callbacks")]
pub trait Behavior: Component {
    /// Runs once, in the commit that attached the behavior. A reload does not run it again.
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs every frame, after the processors.
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        mark_empty::<Self>(Lifecycle::Update)
    }

    /// Runs every frame, just before the commit.
    fn late_update(&mut self, cx: &Context, me: Object) -> Result {
        mark_empty::<Self>(Lifecycle::LateUpdate)
    }

    /// Runs once when a started behavior goes, also at a scene change and at exit. It can still read its object.
    fn stop(&mut self, cx: &Context, me: Object) -> Result {
        mark_empty::<Self>(Lifecycle::Stop)
    }

    /// Runs when a started behavior gets updates again: it was enabled, or its object became active.
    fn enabled(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs when a started behavior stops getting updates: it was disabled, or its object became inactive.
    fn disabled(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs in a new build of the plugin, once the data has been carried over.
    fn reloaded(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }
}

/// Only a default body gets here, so the engine learns that this call does nothing for any `T`.
fn mark_empty<T: Behavior>(lifecycle: Lifecycle) -> Result {
    T::binding().empty_callbacks.fetch_or(lifecycle.bit(), Ordering::Relaxed);
    Ok(())
}
