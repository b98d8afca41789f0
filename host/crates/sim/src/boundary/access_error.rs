//! Why a plugin's request was refused, as a status code and as a message.

use std::fmt::Display;

use kumiki::Object;
use kumiki::abi::Status;
use kumiki::abi::access::{BY_ARGUMENT, BY_SELF, WRITE};
use kumiki_base::{Diagnostic, diagnostic};
use kumiki_world::{Route, TypeKey};

use crate::Simulation;
use crate::plugins::registry::LinkId;

/// The origin of a borrow by a query, in addition to the origins that the ABI defines.
pub const BY_QUERY: u8 = u8::MAX;

/// How something is borrowed: the mode and the origin.
pub type BorrowKind = (u8, u8);

/// Formatted as a message only if the plugin asks for one.
#[derive(Clone, Copy, Default)]
pub enum AccessError {
    #[default]
    Dead,
    DeadLayer,
    Missing(Object, TypeKey),
    NotOwner(TypeKey),
    Unbound(LinkId),
    Conflict {
        ty: TypeKey,
        object: Object,
        wanted: BorrowKind,
        held: BorrowKind,
    },
    Fault(TypeKey),
    /// The details are in the last entry of `World::mismatches`.
    Mismatch,
    /// See [`Simulation::fail_with_message`].
    Message,
}

/// Why the last request of the running callback was refused.
#[derive(Default)]
pub struct LastError {
    error: AccessError,
    message: String,
}

impl Simulation {
    /// Converts an outcome to a status, and stores any error in case the plugin asks for its message.
    #[inline]
    pub fn status_of(&mut self, outcome: Result<(), AccessError>) -> Status {
        let Err(access_error) = outcome else { return Status::OK };
        self.last_error.error = access_error;
        match access_error {
            AccessError::Dead | AccessError::DeadLayer => Status::DEAD,
            AccessError::Missing(..) => Status::MISSING,
            AccessError::NotOwner(_) => Status::NOT_OWNER,
            AccessError::Unbound(_) | AccessError::Mismatch => Status::UNBOUND,
            AccessError::Conflict { .. } => Status::BORROWED,
            AccessError::Fault(_) | AccessError::Message => Status::FAILED,
        }
    }

    pub fn fail_with_message(&mut self, message: impl Display) -> AccessError {
        self.last_error = LastError { error: AccessError::Message, message: message.to_string() };
        AccessError::Message
    }

    pub(crate) fn explain_access_error(&self) -> String {
        let name = |ty: TypeKey| &self.world.types[ty].name;
        match self.last_error.error {
            AccessError::Dead => {
                "the object is gone; check `cx.is_alive` before using a handle that you kept".to_owned()
            }
            AccessError::Message => self.last_error.message.clone(),
            AccessError::DeadLayer => "the layer is gone".to_owned(),
            AccessError::Missing(object, ty) => {
                format!("{} has no `{}`; add it, or check `cx.has` first", self.world.describe(object), name(ty))
            }
            AccessError::NotOwner(ty) => {
                let owner = &self.world.types[ty].definition().owner;
                format!("`{}` belongs to {owner}, so it cannot be written directly; use a patch or a message", name(ty))
            }
            AccessError::Unbound(link) => match &self.registry[link].route {
                Route::Unbound(why) => why.to_string(),
                _ => String::new(),
            },
            AccessError::Conflict { ty, object, wanted, held } => {
                let of = if self.world.objects.is_alive(object) {
                    format!(" of {}", self.world.describe(object))
                } else {
                    String::new()
                };
                let advice = match held.1 {
                    BY_QUERY => "reach it through that query, or narrow the query with `Without`",
                    BY_SELF | BY_ARGUMENT => "use the reference that the callback was given",
                    _ => "drop that guard first",
                };
                format!(
                    "`{}`{of} is wanted by {} while it is held by {}; {advice}",
                    name(ty),
                    in_words(wanted),
                    in_words(held)
                )
            }
            AccessError::Mismatch => self
                .world
                .mismatches
                .last()
                .map(|(ty, mismatch)| describe_mismatch(name(*ty), &mismatch.why).to_string())
                .unwrap_or_default(),
            AccessError::Fault(ty) => {
                format!("`{}` could not be copied into its view, because its code panicked", name(ty))
            }
        }
    }
}

pub(crate) fn describe_mismatch(ty: &str, why: &Diagnostic) -> Diagnostic {
    diagnostic!("a value cannot be converted between `{ty}` and its view {why}").help("change the view to match")
}

fn in_words(borrow: BorrowKind) -> &'static str {
    match borrow {
        (_, BY_SELF) => "`self`",
        (WRITE, BY_QUERY) => "a `&mut` query",
        (_, BY_QUERY) => "a `&` query",
        (WRITE, BY_ARGUMENT) => "a `&mut` argument",
        (_, BY_ARGUMENT) => "a `&` argument",
        (WRITE, _) => "`get_mut`",
        _ => "`get`",
    }
}
