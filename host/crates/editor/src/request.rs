//! The requests that the panels queue, and carrying them out.

use kumiki::{Asset, Layer, Object};
use kumiki_base::Result;
use kumiki_runtime::Game;
use kumiki_runtime::editing::Action;
use kumiki_sim::Edit;
use kumiki_world::TypeKey;

use crate::commands::Command;
use crate::dialogs::Dialog;
use crate::panels::Panels;
use crate::tree::title;

/// Something that a panel asks for. It is carried out after all panels are laid out.
#[derive(Clone)]
pub enum Request {
    /// One step of undo, with its label. What it creates is selected.
    Act(String, Vec<Action>),
    /// The same, for a brush or a tool, which leaves the selection as it is.
    ActQuietly(String, Vec<Action>),
    RenameLayer(Layer, String),
    Command(Command),
    Select(Vec<Object>),
    /// Selects a layer, or with `None` the resources.
    SelectOther(Option<Layer>),
    /// Opens a scene or a prefab.
    Open(String),
    /// Adds an object with this name and component, or an instance of this asset, in the middle of the view.
    Add(&'static str, &'static str),
    Place(String),
    ShowTab(String),
    ShowDialog(Dialog),
    NewScene(String, bool),
    MoveAsset(String, String),
    /// Whether to keep the unsaved edits of a file that conflicts with them.
    Resolve(Asset, bool),
    /// Which edits of the last play to keep.
    KeepEdits(Vec<bool>),
    /// Whether to save first.
    Close(bool),
    /// Restarts the coroutine with this id.
    Restart(u64),
    /// Writes the live value of `field` to a file, or with `None` every field that differs from the file.
    WriteBack {
        object: Object,
        ty: TypeKey,
        field: Option<String>,
        file: Result<Asset>,
    },
    Report(Result<String>),
}

impl From<Command> for Request {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl Request {
    /// A step whose label is the verb and the objects' names.
    pub fn on(game: &Game, verb: &str, objects: &[Object], actions: impl IntoIterator<Item = Action>) -> Self {
        let subject = match objects {
            &[object] => title(game.simulation.world(), object),
            all => format!("{} objects", all.len()),
        };
        Self::Act(format!("{verb} {subject}"), actions.into_iter().collect())
    }
}

impl Panels {
    /// Returns a message for the status bar, if there is one.
    pub(crate) fn carry_out(&mut self, game: &mut Game, request: Request) -> Result<Option<String>> {
        match request {
            Request::Act(label, actions) => {
                let created = game.act(&label, &actions)?;
                if !created.is_empty() {
                    return self.carry_out(game, Request::Select(created));
                }
            }
            Request::RenameLayer(layer, name) => {
                let old = game.simulation.world().layers.get(layer).map(|it| it.name.clone()).unwrap_or_default();
                game.act(&format!("rename the layer {old}"), &[Action::RenameLayer(layer, name.clone())])?;
                self.view.follow_rename(&old, &name);
                self.other = Some(Some(name));
            }
            Request::ActQuietly(label, actions) => _ = game.act(&label, &actions)?,
            Request::Command(command) => return self.run(game, command),
            Request::Select(objects) => {
                objects.last().into_iter().for_each(|&object| self.tree.reveal(game, object));
                self.other = None;
                game.select(objects);
            }
            Request::SelectOther(layer) => {
                self.other =
                    Some(layer.and_then(|layer| Some(game.simulation.world().layers.get(layer)?.name.clone())));
                game.select(Vec::new());
            }
            Request::Open(name) => game.open_in_editor(&name)?,
            Request::Add(name, ty) => {
                let components = Vec::from_iter((!ty.is_empty()).then(|| (ty.to_owned(), kumiki::Value::Keep)));
                let object = kumiki_scene::editing::NewObject { name: name.to_owned(), prefab: None, components };
                return self.carry_out(game, self.view.creation(game, object, self.layer(game), None));
            }
            Request::Place(path) => {
                let object = crate::panels::assets::object_for(&game.simulation, &path)?;
                return self.carry_out(game, self.view.creation(game, object, self.layer(game), None));
            }
            Request::ShowTab(name) => self.docks.reveal(&name),
            Request::ShowDialog(dialog) => self.dialog = Some(dialog),
            Request::NewScene(name, is_2d) => game.new_scene(&name, is_2d)?,
            Request::MoveAsset(from, to) => {
                let moved = game.move_asset(&from, &to)?;
                let left = moved.mentions.iter().map(|file| format!("; {} still names it", file.display()));
                return Ok(Some(format!(
                    "moved {from}, and fixed {} files{}",
                    moved.fixed.len(),
                    left.collect::<String>()
                )));
            }
            Request::Resolve(file, keeps_edits) => game.resolve_conflict(file, keeps_edits)?,
            Request::KeepEdits(chosen) => game.keep_edits(|index| chosen.get(index) == Some(&true))?,
            Request::Close(saves) => {
                if saves {
                    game.simulation.is_editing().then(|| game.keep_edits(|_| true)).transpose()?;
                    game.save_documents()?;
                }
                game.discard_unsaved();
                self.wants_to_close = true;
            }
            Request::Restart(coroutine) => {
                return game.edit(Edit::Restart { coroutine }).map(|_| Some("restarted the coroutine".to_owned()));
            }
            Request::WriteBack { object, ty, field, file } => {
                return Ok(Some(game.write_back(object, ty, &Vec::from_iter(field.as_deref()), file?)?.to_string()));
            }
            Request::Report(outcome) => return outcome.map(Some),
        }
        Ok(None)
    }
}
