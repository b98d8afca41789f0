//! The entry points from a plugin into the engine. Every `extern "C"` function does all its work inside [`enter`] or
//! [`contain`], because a panic that escaped such a function would abort the process.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use kumiki::abi::{InvalidArgument, RawContext, Status};
use kumiki_base::{Code, Diagnostic, activity, diagnostic};

use crate::{AccessError, Simulation};

/// Runs `body` on the simulation that `cx` belongs to. If `body` unwinds, this reports it and returns the default, so
/// `body` should read all its arguments before it changes anything.
#[inline(always)]
pub fn enter<R: Default>(cx: &RawContext, body: impl FnOnce(&mut Simulation) -> R) -> R {
    // SAFETY: plugins have a context only during a callback, on its thread. The callback's caller derived this pointer
    // from its own `&mut`, which it does not use until the callback returns.
    let simulation = unsafe { &mut *cx.engine.get().cast::<Simulation>() };
    catch_unwind(AssertUnwindSafe(|| body(simulation))).unwrap_or_else(|payload| {
        simulation.report_abandoned_call(&*payload);
        R::default()
    })
}

/// Like [`enter`], for a function that returns a status.
#[inline]
pub fn attempt(cx: &RawContext, body: impl FnOnce(&mut Simulation) -> Result<(), AccessError>) -> Status {
    enter(cx, |sim| {
        let outcome = body(sim);
        sim.status_of(outcome)
    })
}

/// Like [`enter`], for a function without a context, which any thread may call. An unwind is only logged.
pub fn contain<R: Default>(body: impl FnOnce() -> R) -> R {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let (code, error) = describe(&*payload);
        tracing::error!("error[{}]: {error}", code.name());
        R::default()
    })
}

impl Simulation {
    #[cold]
    fn report_abandoned_call(&mut self, payload: &(dyn Any + Send)) {
        let (code, error) = describe(payload);
        self.problems.report_distinct(code, &error);
        self.fail_with_message(error);
    }
}

fn describe(payload: &(dyn Any + Send)) -> (Code, Diagnostic) {
    let caller = activity::current().map(|label| label.call_site());
    let caller = caller.map_or("a plugin".to_owned(), |it| format!("{} of plugin `{}`", it.what, it.plugin));
    if let Some(InvalidArgument(cause)) = payload.downcast_ref() {
        return (Code::InvalidArgument, diagnostic!("a call from {caller} is ignored, because {cause}"));
    }
    let message = payload.downcast_ref().copied().or(payload.downcast_ref().map(String::as_str)).unwrap_or_default();
    let error = diagnostic!("the engine panicked in a call from {caller}: {message}");
    (Code::EnginePanic, error.help("this is a bug in the engine; please report it"))
}
