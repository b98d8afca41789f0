//! The context, through which a callback accesses the engine.

mod assets;
mod data;
mod frame;
mod layers;
mod objects;
mod random;
mod reflection;
mod routines;
mod saves;

pub use random::{Random, RandomNumber, RandomRange};
pub use saves::{Loaded, SaveInfo, Saved, Transient};

use crate::abi::{RawContext, Sink, Status};
use crate::glue::engine;
use crate::{Error, Result};

/// A callback's access to the world. It cannot outlive the callback or leave its thread.
///
/// Reads are immediate, and so are writes to the plugin's own data and to the built-in components. Every other change
/// is queued as a *command*. The *commit* at the end of the frame applies the commands in the order they were issued. A
/// command whose target no longer exists by then is dropped and counted, and is not an error.
#[repr(transparent)]
pub struct Context(ReadContext);

/// The read-only part of a [`Context`], which is all that a service gets. `Context` dereferences to it.
#[repr(transparent)]
pub struct ReadContext(RawContext);

impl std::ops::Deref for Context {
    type Target = ReadContext;

    #[inline(always)]
    fn deref(&self) -> &ReadContext {
        &self.0
    }
}

impl ReadContext {
    #[inline(always)]
    pub(crate) fn raw(&self) -> &RawContext {
        &self.0
    }

    /// Builds the error for a status that the engine has just returned.
    #[cold]
    #[track_caller]
    pub(crate) fn error_for(&self, status: Status) -> Error {
        let mut message = Vec::new();
        (engine().data.explain)(self.raw(), Sink::new(&mut message));
        Error::with_status(status, text(message))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn check(&self, status: Status) -> Result {
        if status == Status::OK { Ok(()) } else { Err(self.error_for(status)) }
    }

    /// Returns the bytes that `call` appends to the sink.
    #[track_caller]
    pub(crate) fn read_bytes(&self, call: impl FnOnce(Sink<'_>) -> Status) -> Result<Vec<u8>> {
        let mut answer = Vec::new();
        self.check(call(Sink::new(&mut answer)))?;
        Ok(answer)
    }
}

pub(crate) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_default()
}
