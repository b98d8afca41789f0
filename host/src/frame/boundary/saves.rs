//! Saves.

use kumiki::abi::saves::Saves;
use kumiki::abi::{RawContext, Text};

use super::{command, enter};
use crate::frame::queue::Action;
use crate::frame::saves::SaveRequest;

pub static TABLE: Saves = Saves { save, load, exists };

extern "C" fn save(cx: &RawContext, name: Text<'_>) {
    command(cx, Action::Request(SaveRequest::Save(name.get().into())));
}

extern "C" fn load(cx: &RawContext, name: Text<'_>) {
    command(cx, Action::Request(SaveRequest::Load(name.get().into())));
}

extern "C" fn exists(cx: &RawContext, name: Text<'_>) -> bool {
    enter(cx, |sim| sim.has_save(name.get()))
}
