//! Why a call into a plugin failed. The plugin sets a thread-local last error before it returns the status.

use std::cell::Cell;
use std::fmt;

use kumiki::abi::Status;

thread_local! {
    static LAST_ERROR: Cell<Option<Failure>> = const { Cell::new(None) };
    static IS_ENGINE_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Marks this thread as one that calls into plugins, and so collects their last errors.
pub fn mark_engine_thread() {
    IS_ENGINE_THREAD.set(true);
}

#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub message: String,
    /// `at file:line`, or empty.
    pub location: String,
}

impl Failure {
    pub fn new(message: impl Into<String>, file: &str, line: u32) -> Self {
        Self {
            message: message.into(),
            location: if file.is_empty() { String::new() } else { format!("at {file}:{line}") },
        }
    }

    /// Stores this for the caller of the running plugin code. On a thread that a plugin started, returns it as `Err`.
    pub fn set_last_error(self) -> Result<(), Self> {
        if !IS_ENGINE_THREAD.get() {
            return Err(self);
        }
        LAST_ERROR.set(Some(self));
        Ok(())
    }

    #[cold]
    pub fn take() -> Self {
        LAST_ERROR.take().unwrap_or_else(|| Self { message: "(no message)".to_owned(), location: String::new() })
    }

    #[inline]
    pub fn check(status: Status) -> Result<(), Self> {
        if status == Status::OK { Ok(()) } else { Err(Self::take()) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = if self.location.is_empty() { "as follows" } else { &self.location };
        write!(formatter, "{location}: {}", self.message)
    }
}
