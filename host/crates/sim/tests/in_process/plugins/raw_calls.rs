//! Calls the engine's function tables directly, as a plugin in another language would.

use std::cell::Cell;

use kumiki::abi::RawContext;
use kumiki::prelude::*;

kumiki::plugin!();

type Call = fn(&Context, &RawContext);

thread_local! {
    /// It runs once, in the next frame.
    pub static CALL: Cell<Option<Call>> = const { Cell::new(None) };
}

#[component]
#[derive(Default)]
struct Part;

#[message]
#[derive(Default)]
struct Note;

#[processor]
#[expect(unsafe_code, reason = "the safe API hides the raw context")]
fn call(cx: &Context) {
    // SAFETY: `Context` is a transparent wrapper.
    let raw = unsafe { &*std::ptr::from_ref(cx).cast() };
    CALL.take().into_iter().for_each(|call| call(cx, raw));
}
