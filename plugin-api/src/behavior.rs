//! Components with callbacks.

use std::sync::atomic::Ordering;

use crate::abi::manifest::Lifecycle;
use crate::{Component, Context, Object, Result};

/// The callbacks of a type marked `#[behavior]`. `me` is the object that the behavior is attached to.
///
/// Behaviors run in *update order*: by layer, then in the order their objects were added, then in the order they were
/// attached.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is marked `#[behavior]` but has no callbacks",
    note = "add `impl Behavior for {Self} {{}}`, or mark it `#[component]`"
)]
#[expect(unused_variables, reason = "the names document the callbacks")]
pub trait Behavior: Component {
    /// Runs once, in the commit that attaches the behavior. A hot reload does not run it again.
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

    /// Runs once when a started behavior is removed or its object is destroyed, including at a scene change and at
    /// exit. It can still read its object.
    fn stop(&mut self, cx: &Context, me: Object) -> Result {
        mark_empty::<Self>(Lifecycle::Stop)
    }

    /// Runs when a started behavior resumes getting updates, because it was enabled or its object became active.
    fn enabled(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs when a started behavior stops getting updates, because it was disabled or its object became inactive.
    fn disabled(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs after a hot reload of the plugin, once the data has been migrated.
    fn reloaded(&mut self, cx: &Context, me: Object) -> Result {
        Ok(())
    }

    /// Runs after a load, a rewind, a crash recovery or a hot reload, to rebuild what is not saved: skipped fields, `@`
    /// assets and drawings. It must change nothing else, because the run that a rewind repeats did not have this call.
    fn restored(&mut self, cx: &Context, me: Object) -> Result {
        mark_empty::<Self>(Lifecycle::Restored)
    }
}

/// Tells the engine that it can skip this callback for every `T`. Only the default method bodies call this.
fn mark_empty<T: Behavior>(lifecycle: Lifecycle) -> Result {
    T::binding().empty_callbacks.fetch_or(lifecycle.bit(), Ordering::Relaxed);
    Ok(())
}
