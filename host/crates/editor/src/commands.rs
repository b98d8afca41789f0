//! The commands of the menus and the palette, and their shortcuts.

use egui::{Button, Ui};
use kumiki::abi::manifest::{ServiceRole, ToolKind};
use kumiki_base::{Context, Result, unique_name};
use kumiki_runtime::Game;
use kumiki_runtime::editing::{Action, Direction};
use kumiki_scene::Instances;
use kumiki_scene::editing::{Placement, copy};

use crate::dialogs::{Dialog, has_unsaved_work};
use crate::panels::Panels;
use crate::request::Request;
use crate::routing::clipboard;
use crate::test_ids::TestId;
use crate::view::Tool;

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    NewScene,
    Open,
    Save,
    PlayOrStop,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    Unparent,
    MakePrefab,
    DropToGround,
    SelectAll,
    SelectNone,
    Use(Tool),
    ToggleLocal,
    ToggleSnap,
    Focus,
    AddLayer,
    Palette,
    ResetLayout,
}

/// Each with its menu, its text and its shortcuts.
#[rustfmt::skip]
const COMMANDS: [(Command, &str, &str, &[&str]); 27] = [
    (Command::NewScene, "File", "New scene…", &["Ctrl+N"]),
    (Command::Open, "File", "Open…", &["Ctrl+O"]),
    (Command::Save, "File", "Save", &["Ctrl+S"]),
    (Command::PlayOrStop, "File", "Play or stop", &["Ctrl+P"]),
    (Command::Quit, "File", "Quit", &["Ctrl+Q"]),
    (Command::Undo, "Edit", "Undo", &["Ctrl+Z"]),
    (Command::Redo, "Edit", "Redo", &["Ctrl+Y", "Ctrl+Shift+Z"]),
    (Command::Cut, "Edit", "Cut", &["Ctrl+X"]),
    (Command::Copy, "Edit", "Copy", &["Ctrl+C"]),
    (Command::Paste, "Edit", "Paste", &["Ctrl+V"]),
    (Command::Duplicate, "Edit", "Duplicate", &["Ctrl+D"]),
    (Command::Delete, "Edit", "Delete", &["Delete", "Ctrl+Backspace"]),
    (Command::Rename, "Edit", "Rename", &["F2"]),
    (Command::Unparent, "Edit", "Take out of its parent", &[]),
    (Command::MakePrefab, "Edit", "Make a prefab…", &[]),
    (Command::DropToGround, "Edit", "Drop to the ground", &["End"]),
    (Command::SelectAll, "Edit", "Select all", &["Ctrl+A"]),
    (Command::SelectNone, "Edit", "Select nothing", &["Escape"]),
    (Command::AddLayer, "Add", "Layer", &[]),
    (Command::Use(Tool::Move), "View", "Move", &["W"]),
    (Command::Use(Tool::Rotate), "View", "Rotate", &["E"]),
    (Command::Use(Tool::Scale), "View", "Scale", &["R"]),
    (Command::ToggleLocal, "View", "Local or global axes", &["X"]),
    (Command::ToggleSnap, "View", "Snap", &["Y"]),
    (Command::Focus, "View", "Look at the selection", &["F"]),
    (Command::Palette, "View", "Command palette…", &["Ctrl+Shift+P", "Ctrl+K"]),
    (Command::ResetLayout, "View", "Reset the layout", &[]),
];

/// The Add menu: each one's text, its object's name, and its component.
const NEW_OBJECTS: [(&str, &str, &str); 11] = [
    ("Empty object", "object", ""),
    ("Mesh", "mesh", "Mesh"),
    ("Rectangle", "rectangle", "Rectangle"),
    ("Circle", "circle", "Circle"),
    ("Sprite", "sprite", "Sprite"),
    ("Text", "text", "Text"),
    ("Camera", "camera", "Camera"),
    ("Point light", "light", "PointLight"),
    ("Spot light", "spot", "SpotLight"),
    ("Sun", "sun", "Sun"),
    ("Sound", "sound", "Sound"),
];

pub const MENUS: [&str; 5] = ["File", "Edit", "Add", "View", "Tools"];

/// A line of a menu or of the palette.
#[derive(Clone)]
pub struct Entry {
    pub menu: &'static str,
    pub text: String,
    pub keys: &'static str,
    pub request: Request,
}

impl Entry {
    pub fn all(game: &Game) -> Vec<Self> {
        let new = NEW_OBJECTS.iter().map(|&(text, name, ty)| Self {
            menu: "Add",
            text: text.to_owned(),
            keys: "",
            request: Request::Add(name, ty),
        });
        let offered = COMMANDS.iter().filter(|it| it.0.is_offered(game));
        let commands = offered.map(|&(command, menu, text, keys)| Self {
            menu,
            text: text.to_owned(),
            keys: keys.first().unwrap_or(&""),
            request: command.into(),
        });
        let tools = game.simulation.editor_services().into_iter().filter_map(|service| {
            let (ServiceRole::Tool { kind, .. }, name) = (&service.info().role, &service.info().name) else {
                return None;
            };
            let keys = match kind {
                ToolKind::Command => "",
                ToolKind::Brush => "brush",
                ToolKind::Panel => "panel",
            };
            Some(Self { menu: "Tools", text: name.clone(), keys, request: Request::ShowTab(name.clone()) })
        });
        new.chain(commands).chain(tools).collect()
    }

    /// Returns whether it was clicked.
    pub fn show(&self, ui: &mut Ui, text: &str, is_current: bool) -> bool {
        let keys = if kumiki_native::platform::HAS_COMMAND_KEY {
            self.keys.replace("Ctrl", "Cmd")
        } else {
            self.keys.to_owned()
        };
        let button = Button::new(text).shortcut_text(keys).selected(is_current);
        ui.add(button)
            .test_id(format_args!("{} {}", if self.menu == "Tools" { "tool" } else { "command" }, self.text))
            .clicked()
    }
}

pub fn show_menu(ui: &mut Ui, game: &Game, menu: &str, out: &mut Vec<Request>) {
    let entries: Vec<Entry> = Entry::all(game).into_iter().filter(|entry| entry.menu == menu).collect();
    if entries.is_empty() {
        ui.weak("No plugin has a tool, a brush or a panel.");
    }
    out.extend(entries.into_iter().filter(|entry| entry.show(ui, &entry.text, false)).map(|entry| entry.request));
}

impl Command {
    /// A running game keeps the keys that have no Ctrl, except Delete and F2 while something is selected.
    pub fn for_keys(keys: &str, game: &Game) -> Option<Self> {
        let command = COMMANDS.iter().find(|it| it.3.contains(&keys) && it.0.is_offered(game))?.0;
        let is_on_selection = matches!(command, Self::Delete | Self::Rename) && !game.selection().is_empty();
        (game.simulation.is_editing() || keys.starts_with("Ctrl+") || is_on_selection).then_some(command)
    }

    pub fn interrupts_typing(self) -> bool {
        matches!(self, Self::Save | Self::PlayOrStop | Self::Quit | Self::Palette)
    }

    fn is_offered(self, game: &Game) -> bool {
        match self {
            Self::NewScene | Self::Open => game.simulation.is_editing(),
            Self::PlayOrStop => game.workspace.opened().is_some(),
            _ => true,
        }
    }
}

impl Panels {
    pub(crate) fn run(&mut self, game: &mut Game, command: Command) -> Result<Option<String>> {
        let (world, all) = (game.simulation.world(), game.selection().to_vec());
        let selected = || Some(all.clone()).filter(|all| !all.is_empty()).context("nothing is selected");
        let request = match command {
            Command::NewScene => Request::ShowDialog(Dialog::NewScene(String::new(), false)),
            Command::Open => Request::ShowDialog(Dialog::files(game)),
            Command::Palette => Request::ShowDialog(Dialog::Palette(String::new(), 0, Entry::all(game))),
            Command::Quit if has_unsaved_work(game) => Request::ShowDialog(Dialog::Closing),
            Command::Quit => Request::Close(false),
            Command::Save => {
                let files: Vec<String> = game.save_documents()?.iter().map(ToString::to_string).collect();
                return Ok(Some(if files.is_empty() {
                    "nothing is unsaved".to_owned()
                } else {
                    format!("saved {}", files.join(", "))
                }));
            }
            Command::PlayOrStop if game.workspace.is_playing() => return game.stop().map(|()| None),
            Command::PlayOrStop => return game.play().map(|()| None),
            Command::Undo => return Ok(game.undo_or_redo(Direction::Undo)?.map(|label| format!("undid: {label}"))),
            Command::Redo => return Ok(game.undo_or_redo(Direction::Redo)?.map(|label| format!("redid: {label}"))),
            Command::Copy | Command::Cut => {
                let objects = selected()?;
                let text = copy(&mut game.simulation, &objects)?;
                clipboard(game).write(text);
                if command == Command::Cut { Command::Delete.into() } else { Request::Report(Ok("copied".to_owned())) }
            }
            Command::Paste => {
                Request::Act("paste".to_owned(), vec![Action::Paste(clipboard(game).read(), self.selected_layer(game))])
            }
            Command::Duplicate => Request::on(game, "duplicate", &all, [Action::Duplicate(selected()?)]),
            Command::Delete => match self.selected_layer(game) {
                Some(layer) => Request::Act(
                    format!("delete the layer {}", world.layers[layer].name),
                    vec![Action::RemoveLayer(layer)],
                ),
                None => Request::on(game, "delete", &all, [Action::Delete(selected()?)]),
            },
            Command::Rename => {
                self.details.wants_rename = true;
                Request::ShowTab(crate::dock::DETAILS.to_owned())
            }
            Command::Unparent => Request::on(
                game,
                "unparent",
                &all,
                [Action::Move(selected()?, Placement { layer: self.layer(game), ..Placement::default() })],
            ),
            Command::MakePrefab => {
                Request::ShowDialog(Dialog::MakePrefab(world.name(selected()?[0]).unwrap_or_default().to_owned()))
            }
            Command::DropToGround => Request::on(game, "drop", &all, crate::view::drop_to_ground(game, &selected()?)?),
            Command::SelectAll => {
                let roots =
                    world.in_update_order(world.tables.all()).into_iter().filter(|&it| world.parent(it).is_none());
                Request::Select(roots.collect())
            }
            Command::SelectNone if self.tools.brush.take().is_some() => return Ok(None),
            Command::SelectNone => Request::Select(Vec::new()),
            Command::AddLayer => {
                let name = unique_name("layer", |name| world.layers.find(name).is_some());
                game.act("add a layer", &[Action::AddLayer(name.clone())])?;
                Request::SelectOther(game.simulation.world().layers.find(&name))
            }
            Command::Use(_) | Command::ToggleLocal | Command::ToggleSnap | Command::Focus | Command::ResetLayout => {
                self.adjust(game, command);
                return Ok(None);
            }
        };
        self.carry_out(game, request)
    }

    fn adjust(&mut self, game: &Game, command: Command) {
        match command {
            Command::Use(tool) => (self.view.options.tool, self.tools.brush) = (tool, None),
            Command::ToggleLocal => self.view.options.is_local ^= true,
            Command::ToggleSnap => self.view.options.snaps ^= true,
            Command::Focus => self.view.focus_on(game, game.selection()),
            _ => self.docks.reset(game),
        }
    }
}

/// Whether the editor shows a prefab by itself.
pub fn is_in_prefab(game: &Game) -> bool {
    game.simulation.subsystem::<Instances>().scene_file().is_some_and(kumiki_scene::template::is_prefab)
}
