//! Code that spans frames: coroutines, which resume after a hot reload, and effects, which only draw.

mod catch_up;
mod co;
mod combine;
mod draw;
mod effect;
mod flow;
mod foreign;
mod held_assets;
mod job;
mod journal;
mod locals;
mod task;
mod tween;
mod waits;

use std::sync::atomic::{AtomicU32, Ordering};

pub use co::Co;
pub use combine::First;
pub use draw::Draw;
pub use effect::{EffectBody, Fx, create_effect};
pub use flow::{ClosureCall, Loop, at, enter, record_condition};
pub use foreign::JOURNALS;
pub(crate) use held_assets::hold_in_coroutine;
pub use journal::{Outline, Site};
pub use locals::Probe;
pub(crate) use task::COROUTINE_TASKS;
pub use task::{CoroutineBody, create_coroutine};
pub use tween::{Ease, Tween};

use crate::abi::Status;
use crate::abi::routines::Restart;
use crate::value::to_bytes;
use crate::{Field, message};

/// A handle to a started coroutine. It is safe to keep, and the default refers to no coroutine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Field)]
#[repr(transparent)]
pub struct Coroutine(
    #[doc(hidden)]
    #[field(runtime)]
    pub u64,
);

/// Sent to a coroutine's object when the engine cannot tell where to resume the coroutine in new code.
///
/// The coroutine is then *held*: it stays suspended until a build that fits is loaded, or until
/// [`Context::restart`](crate::Context::restart) or `stop` is called for it.
#[message(of = "CoroutineHeld")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct CoroutineHeld {
    /// The coroutine that is held.
    pub coroutine: Coroutine,
}

/// A `#[kumiki::coroutine]` function with its arguments.
#[must_use = "nothing happens until it is given to `cx.start` or `co.restart`"]
pub struct CoroutineCall(pub(crate) RoutineCall);

/// An `#[effect]` function with its arguments.
#[must_use = "nothing happens until it is given to `cx.play` or `fx.restart`"]
pub struct EffectCall(pub(crate) RoutineCall);

/// `id` is the static that the engine fills in for the function.
pub fn coroutine_call(id: &'static AtomicU32, arguments: &impl CoroutineBody) -> CoroutineCall {
    CoroutineCall(RoutineCall { id, arguments: to_bytes(arguments) })
}

/// `id` is the static that the engine fills in for the function.
pub fn effect_call(id: &'static AtomicU32, arguments: &impl EffectBody) -> EffectCall {
    EffectCall(RoutineCall { id, arguments: to_bytes(arguments) })
}

/// A routine with its encoded arguments. The first run and a run after a reload both start from these.
pub(crate) struct RoutineCall {
    /// Read only when the routine starts, because a `Default` can create a call before the engine has set the id.
    id: &'static AtomicU32,
    pub arguments: Vec<u8>,
}

impl RoutineCall {
    pub fn routine(&self) -> u32 {
        self.id.load(Ordering::Relaxed)
    }

    fn write_restart(&self, restart: &mut Restart<'_>) -> Status {
        restart.routine = self.routine();
        restart.arguments.append(&self.arguments);
        Status::RESTARTED
    }
}

const FOREIGN_FUTURE: &str = "it awaited a future that is not the engine's, which nothing would ever wake; \
                              await only the waits of `co` or `fx`, and `async fn`s made of them";
