//! The error that callbacks return.

use std::fmt;
use std::panic::Location;

use crate::abi::Status;

/// What callbacks return. `?` converts any standard error.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// An error, with the source location where it was created.
///
/// If a callback returns an error, the engine reports it once for each location, counts the repeats, and runs the
/// callback again next frame.
pub struct Error(Box<Details>);

struct Details {
    status: Status,
    message: String,
    location: Option<&'static Location<'static>>,
    line: Option<u32>,
}

/// Why the engine refused a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The object has been destroyed, or the layer has been removed.
    Dead,
    /// The object does not have the component.
    Missing,
    /// The borrow conflicts with one that is still live.
    Borrowed,
    /// The data belongs to another plugin; change it with a patch or a message.
    NotOwner,
    /// The view is not bound: the owner's type is not loaded, or lacks one of the view's fields.
    Unbound,
    /// Any other cause, such as a file that fails to load, a service that fails, or the plugin's own error.
    Other,
}

impl Error {
    /// An error with this message.
    #[track_caller]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::with_status(Status::FAILED, message.to_string())
    }

    #[track_caller]
    pub(crate) fn with_status(status: Status, message: String) -> Self {
        Self(Box::new(Details { status, message, location: Some(Location::caller()), line: None }))
    }

    /// For an error that no single line of the plugin causes.
    pub(crate) fn without_location(message: &str) -> Self {
        Self(Box::new(Details { status: Status::FAILED, message: message.to_owned(), location: None, line: None }))
    }

    pub(crate) fn at(mut self, location: &'static Location<'static>) -> Self {
        self.0.location = Some(location);
        self
    }

    /// In an importer, names the line of the imported file that has the mistake. The first line is 1.
    #[must_use]
    pub fn on_line(mut self, line: usize) -> Self {
        self.0.line = line.try_into().ok();
        self
    }

    pub(crate) fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// Returns the cause, for code that handles some errors itself.
    pub fn kind(&self) -> ErrorKind {
        match self.0.status {
            Status::DEAD => ErrorKind::Dead,
            Status::MISSING => ErrorKind::Missing,
            Status::BORROWED => ErrorKind::Borrowed,
            Status::NOT_OWNER => ErrorKind::NotOwner,
            Status::UNBOUND => ErrorKind::Unbound,
            _ => ErrorKind::Other,
        }
    }

    pub(crate) fn parts(&self) -> (Status, &str, Option<&'static Location<'static>>) {
        (self.0.status, &self.0.message, self.0.location)
    }
}

// `Error` is not a `std::error::Error` itself, or this would overlap `From<T> for T`.
impl<E: std::error::Error> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)?;
        self.0.location.map_or(Ok(()), |location| write!(formatter, " (at {location})"))
    }
}
