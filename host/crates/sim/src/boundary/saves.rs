//! The capabilities for saving, loading and managing save files.

use kumiki::abi::saves::{SaveFiles, Saves};
use kumiki::abi::{RawContext, Sink, Text};

use super::{command, enter};
use crate::commands::command::{Command, SaveRequest};

pub static TABLE: Saves = Saves { save, load, exists };
pub static FILES: SaveFiles = SaveFiles { save: save_with_summary, delete, list };

extern "C" fn save(cx: &RawContext, name: Text<'_>) {
    save_with_summary(cx, name, Text::new(""));
}

extern "C" fn save_with_summary(cx: &RawContext, name: Text<'_>, summary: Text<'_>) {
    command(cx, |_| Command::Request(SaveRequest::Save(Box::new((name.get().into(), summary.get().into())))));
}

extern "C" fn delete(cx: &RawContext, name: Text<'_>) {
    command(cx, |_| Command::Request(SaveRequest::Delete(name.get().into())));
}

extern "C" fn list(cx: &RawContext, mut out: Sink<'_>) {
    out.append(&enter(cx, |sim| sim.list_saves()));
}

extern "C" fn load(cx: &RawContext, name: Text<'_>) {
    command(cx, |_| Command::Request(SaveRequest::Load(name.get().into())));
}

extern "C" fn exists(cx: &RawContext, name: Text<'_>) -> bool {
    enter(cx, |sim| sim.has_save(name.get()))
}
