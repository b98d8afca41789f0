//! What a callback can ask of the engine.

mod assets;
mod data;
mod frame;
mod layers;
mod objects;
mod random;
mod routines;
mod saves;

pub use random::{Random, RandomNumber, RandomRange};
pub use saves::{Loaded, SaveInfo, Saved, Transient};

use crate::abi::{RawContext, Sink, Status};
use crate::glue::engine;
use crate::{Error, Result};

/// A callback's way to the world. It cannot leave the callback or its thread.
///
/// Reading is immediate, and so is writing the plugin's own data and the engine's built-in components. Every other
/// change is a *command*: commands take effect at the end of the frame, in the order asked. A command for
/// something that is gone by then is dropped and counted, and is not an error.
#[repr(transparent)]
pub struct Context(ReadContext);

/// The part of a [`Context`] that only reads, which is all that a service gets. A `&Context` serves as one.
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

    /// The error for a status that the engine has just returned.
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

    /// The bytes that the engine answers with.
    #[track_caller]
    pub(crate) fn read_bytes(&self, call: impl FnOnce(Sink<'_>) -> Status) -> Result<Vec<u8>> {
        let mut answer = Vec::new();
        self.check(call(Sink::new(&mut answer)))?;
        Ok(answer)
    }
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_default()
}
