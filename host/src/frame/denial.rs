//! Why a plugin's request was refused, as a status and in words.

use kumiki::Object;
use kumiki::abi::Status;
use kumiki::abi::access::{BY_ARGUMENT, BY_SELF, WRITE};

use super::Simulation;
use super::loans::{BY_QUERY, Borrow};
use super::registry::LinkId;
use crate::world::{Route, TypeKey};

/// It is put into words only if the plugin asks.
#[derive(Clone, Copy)]
pub enum Denial {
    Dead,
    DeadLayer,
    Missing(Object, TypeKey),
    NotOwner(TypeKey),
    Unbound(LinkId),
    Conflict {
        ty: TypeKey,
        object: Object,
        wanted: Borrow,
        held: Borrow,
    },
    Fault(TypeKey),
    /// The last of the world's misfits.
    Unfit,
    /// See [`Simulation::deny_in_words`].
    InWords,
}

impl Simulation {
    /// Keeps the reason for [`Self::explain_denial`].
    #[inline]
    pub(super) fn status_of(&mut self, outcome: Result<(), Denial>) -> Status {
        let Err(denial) = outcome else { return Status::OK };
        self.denial = denial;
        match denial {
            Denial::Dead | Denial::DeadLayer => Status::DEAD,
            Denial::Missing(..) => Status::MISSING,
            Denial::NotOwner(_) => Status::NOT_OWNER,
            Denial::Unbound(_) | Denial::Unfit => Status::UNBOUND,
            Denial::Conflict { .. } => Status::BORROWED,
            Denial::Fault(_) | Denial::InWords => Status::FAILED,
        }
    }

    pub(super) fn deny_in_words(&mut self, words: String) {
        (self.denial, self.denial_words) = (Denial::InWords, words);
    }

    pub(super) fn explain_denial(&self) -> String {
        let name = |ty: TypeKey| &self.world.types[ty].name;
        match self.denial {
            Denial::Dead => "the object is gone; check `cx.is_alive` before using a handle that you kept".to_owned(),
            Denial::InWords => self.denial_words.clone(),
            Denial::DeadLayer => "the layer is gone".to_owned(),
            Denial::Missing(object, ty) => {
                format!("{} has no `{}`; add it, or check `cx.has` first", self.world.describe(object), name(ty))
            }
            Denial::NotOwner(ty) => {
                let owner = &self.world.types[ty].definition().owner;
                format!("`{}` belongs to {owner}, so it cannot be written directly; use a patch or a message", name(ty))
            }
            Denial::Unbound(link) => match &self.registry[link].route {
                Route::Unbound(why) => why.to_string(),
                _ => String::new(),
            },
            Denial::Conflict { ty, object, wanted, held } => {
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
            Denial::Unfit => {
                self.world.misfits.last().map(|(ty, why)| describe_misfit(name(*ty), why)).unwrap_or_default()
            }
            Denial::Fault(ty) => format!("`{}` could not be copied into its view, because its code panicked", name(ty)),
        }
    }
}

pub(super) fn describe_misfit(ty: &str, why: &str) -> String {
    format!("a value does not pass between `{ty}` and its view {why}; change the view to match")
}

fn in_words(borrow: Borrow) -> &'static str {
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
