//! Catching a panic, or leaving a call early. WebAssembly cannot unwind, so there both are traps that the page catches.

use std::any::Any;

pub type Payload = Box<dyn Any + Send>;

#[cfg(not(target_family = "wasm"))]
#[inline(always)]
pub fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Payload> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
}

/// Leaves the nearest [`catch`] with `payload`, without running the panic hook.
#[cfg(not(target_family = "wasm"))]
pub fn raise(payload: Payload) -> ! {
    std::panic::resume_unwind(payload)
}

#[cfg(target_family = "wasm")]
thread_local! {
    static RAISED: std::cell::Cell<Option<Payload>> = const { std::cell::Cell::new(None) };
}

/// No destructor runs for the frames that a trap leaves, so what they own is leaked.
#[cfg(target_family = "wasm")]
#[inline(always)]
pub fn catch<R, F: FnOnce() -> R>(body: F) -> Result<R, Payload> {
    unsafe extern "C" fn run<R, F: FnOnce() -> R>(call: *mut u8) {
        // SAFETY: this is the pair below, which outlives the call.
        let (body, result) = unsafe { &mut *call.cast::<(Option<F>, Option<R>)>() };
        *result = body.take().map(|body| body());
    }
    let mut call: (Option<F>, Option<R>) = (Some(body), None);
    // SAFETY: the engine only calls the function with the pointer.
    unsafe { super::wasm::kumiki_try(run::<R, F>, (&raw mut call).cast()) };
    call.1.ok_or_else(|| RAISED.take().unwrap_or_else(|| Box::new(())))
}

#[cfg(target_family = "wasm")]
pub fn raise(payload: Payload) -> ! {
    RAISED.set(Some(payload));
    std::arch::wasm32::unreachable()
}
