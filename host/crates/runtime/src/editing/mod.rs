//! The editor without its window: operations, undo, files, and switching between editing and playing.

mod actions;
mod changes;
mod files;
mod journal;
mod modes;
mod moving;
mod path;
mod undo;

use foldhash::HashSet;
use kumiki::Object;
use kumiki_builtins::editing::EditorState;
use kumiki_scene::Instances;
use kumiki_scene::documents::Documents;
pub use kumiki_scene::editing::{NewObject, Placement, copy};

pub use self::actions::Action;
pub use self::changes::EditTarget;
pub use self::files::Written;
use self::journal::Journal;
use self::modes::Play;
pub use self::moving::Moved;
pub use self::path::{Step, format_path, steps_of, value_at_mut};
pub use self::undo::Direction;
use self::undo::UndoStep;
use crate::Game;

#[derive(Default)]
pub struct Workspace {
    /// The objects that the tree shows the children of.
    pub expanded: HashSet<Object>,
    /// A gizmo wants time to pass.
    pub is_animated: bool,
    /// Counts the changes to what the editor shows.
    pub version: u64,
    /// Under `kumiki edit`: the name of the open scene, or the path of the open prefab.
    opened: Option<String>,
    /// The last scene that was open, which is played while a prefab is.
    last_scene: String,
    play: Option<Play>,
    /// The undo stack and the redo stack.
    stacks: [Vec<UndoStep>; 2],
    /// No button or key has been pressed since the last step, so another with its label joins it.
    is_same_gesture: bool,
    /// The edits of the last play, which can still be kept.
    set_aside: Vec<UndoStep>,
    journal: Option<Journal>,
    /// The simulation's load count and content version, and `version`, when each was last acted on.
    loads: u64,
    content_version: u64,
    stepped_version: u64,
}

impl Workspace {
    pub(crate) fn has_journal(&self) -> bool {
        self.journal.is_some()
    }
}

impl Game {
    pub fn documents(&self) -> &Documents {
        self.simulation.subsystem::<Instances>().documents()
    }

    /// The most recently selected object comes last.
    pub fn selection(&self) -> &[Object] {
        &self.simulation.subsystem::<EditorState>().0.selection
    }

    pub fn select(&mut self, objects: Vec<Object>) {
        self.workspace.version += u64::from(objects != self.selection());
        self.simulation.split::<EditorState>().0.0.selection = objects;
    }

    /// Runs work that may give the scene's objects new handles.
    fn keeping_selection<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let (instances, loads) = (self.simulation.subsystem::<Instances>(), self.simulation.loads());
        let (file, selected) = (instances.scene_file(), instances.keys_of(self.selection().iter().copied()));
        let expanded = instances.keys_of(self.workspace.expanded.iter().copied());
        let outcome = work(self);
        if self.simulation.is_editing() || loads != self.simulation.loads() {
            let instances = self.simulation.subsystem::<Instances>();
            let [selected, expanded] = [selected, expanded]
                .map(|keys| if instances.scene_file() == file { instances.objects_of(&keys) } else { Vec::new() });
            self.workspace.expanded = expanded.into_iter().collect();
            self.select(selected);
        }
        outcome
    }

    /// Call it after every change to the documents.
    fn note_edit(&mut self) {
        self.workspace.version += 1;
        self.track_reloads();
        self.write_journal();
    }
}
