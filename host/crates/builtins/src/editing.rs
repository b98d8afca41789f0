//! What plugins can ask about the editor.

use kumiki::Object;
use kumiki::abi::editing::{Editing, EditorInput};
use kumiki::abi::{RawContext, Sink};
use kumiki::value::to_bytes;
use kumiki_sim::{Core, Subsystem, SubsystemRegistry, enter};

#[derive(Default)]
pub struct EditorState(pub EditorInput);

impl Subsystem for EditorState {
    fn register(registry: &mut SubsystemRegistry) {
        registry.add_capability(&Editing { is_editing, is_selected, input });
    }

    fn new(_core: &mut Core<'_>) -> Self {
        Self::default()
    }
}

extern "C" fn is_editing(cx: &RawContext) -> bool {
    enter(cx, |sim| sim.is_editing())
}

/// The selection must not change what a game does, or its recording would not replay.
extern "C" fn is_selected(cx: &RawContext, object: Object) -> bool {
    enter(cx, |sim| sim.is_editing() && sim.subsystem::<EditorState>().0.selection.contains(&object))
}

extern "C" fn input(cx: &RawContext, mut out: Sink<'_>) {
    enter(cx, |sim| out.append(&to_bytes(&sim.subsystem::<EditorState>().0)));
}
