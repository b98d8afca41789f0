//! The clipboard. Without a window the game has one of its own, so a test neither reads nor changes the user's.

use kumiki::abi::{RawContext, Sink, Text};
use kumiki_sim::{Core, Subsystem, SubsystemCommand, enter};

pub trait TextStore {
    fn read(&mut self) -> String;

    fn write(&mut self, text: String);
}

impl TextStore for String {
    fn read(&mut self) -> String {
        self.clone()
    }

    fn write(&mut self, text: String) {
        *self = text;
    }
}

pub struct Clipboard(pub Box<dyn TextStore>);

impl Subsystem for Clipboard {
    fn new(_core: &mut Core<'_>) -> Self {
        Self(Box::new(String::new()))
    }
}

struct SetClipboard(String);

impl SubsystemCommand for SetClipboard {
    type Target = Clipboard;

    const KIND: &'static str = "window";

    fn apply(self, clipboard: &mut Clipboard, core: &mut Core<'_>) -> bool {
        if !core.is_repeat() {
            clipboard.0.write(self.0);
        }
        true
    }
}

pub(super) extern "C" fn read(cx: &RawContext, mut out: Sink<'_>) {
    out.append(&enter(cx, |sim| {
        let (clipboard, mut core) = sim.split::<Clipboard>();
        core.read_external("/clipboard", || clipboard.0.read().replace("\r\n", "\n").into_bytes())
    }));
}

pub(super) extern "C" fn write(cx: &RawContext, text: Text<'_>) {
    enter(cx, |sim| sim.enqueue_for_subsystem(SetClipboard(text.get().to_owned())));
}
