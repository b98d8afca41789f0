//! The tools, brushes and panels of plugins. Each is a tab with a form for its arguments.

use egui::{Button, Ui};
use foldhash::HashMap;
use kumiki::abi::editing::{EditorChange, EditorOutput, PanelWidget};
use kumiki::abi::manifest::{Class, ServiceRole, ToolKind};
use kumiki::value::{Schema, Value};
use kumiki::{Layer, SurfacePoint};
use kumiki_base::Result;
use kumiki_builtins::editing::EditorState;
use kumiki_runtime::Game;
use kumiki_runtime::editing::{Action, EditTarget, value_at_mut};
use kumiki_scene::editing::{NewObject, Placement};
use kumiki_sim::EditorService;
use kumiki_world::World;

use crate::fields::Form;
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::ERROR;

const FORM_WIDTH: f32 = 420.0;

#[derive(Default)]
pub struct Tools {
    /// The name of the brush that the mouse holds.
    pub brush: Option<String>,
    /// The arguments in each form, with the schema that they have.
    arguments: HashMap<String, (Schema, Value)>,
}

impl Tools {
    /// What the tool creates goes into `layer`, or under the selected object.
    pub fn show(&mut self, ui: &mut Ui, game: &mut Game, name: &str, layer: Layer, out: &mut Vec<Request>) {
        let Some(tool) = find(game, name) else {
            ui.weak("Its plugin is not running.");
            return;
        };
        let (info, place) = (tool.info(), Placement { layer, parent: game.selection().last().copied(), before: None });
        let ServiceRole::Tool { kind, initial } = &info.role else { return };
        self.arguments.retain(|known, (schema, _)| known != name || *schema == info.arguments);
        let (schema, arguments) =
            self.arguments.entry(name.to_owned()).or_insert_with(|| (info.arguments.clone(), initial.clone()));
        ui.set_max_width(ui.available_width().min(FORM_WIDTH));
        ui.label(&info.doc);
        let mut form = Form::new(&game.simulation, schema, name);
        form.show(ui, arguments);
        if let Some((path, value)) = form.changed {
            value_at_mut(arguments, &path).into_iter().for_each(|part| *part = value.clone());
        }
        let mut clicked = None;
        match kind {
            ToolKind::Command if !ui.button("Run").test_id("run tool").clicked() => return,
            ToolKind::Command => {}
            ToolKind::Brush => {
                let is_held = self.brush.as_deref() == Some(name);
                if ui
                    .add(Button::new("Paint").selected(is_held))
                    .test_id("paint")
                    .on_hover_text("Then drag in the view")
                    .clicked()
                {
                    self.brush = (!is_held).then(|| name.to_owned());
                }
                return;
            }
            ToolKind::Panel => {
                match self.call(game, &tool, layer, SurfacePoint::default(), None) {
                    Ok(output) => {
                        output.widgets.into_iter().for_each(|it| clicked = clicked.take().or(widget(ui, it, out)))
                    }
                    Err(error) => _ = ui.colored_label(ERROR, error.to_string()),
                }
                if clicked.is_none() {
                    return;
                }
            }
        }
        let output = self.call(game, &tool, layer, SurfacePoint::default(), clicked);
        out.push(request(game.simulation.world(), name, output, place));
    }

    /// Runs the brush at one point of a stroke.
    pub fn paint(&self, game: &mut Game, layer: Layer, cursor: SurfacePoint) -> Option<Request> {
        let tool = find(game, self.brush.as_ref()?)?;
        let output = self.call(game, &tool, layer, cursor, None);
        Some(request(game.simulation.world(), &tool.info().name, output, Placement { layer, ..Placement::default() }))
    }

    fn call(
        &self,
        game: &mut Game,
        tool: &EditorService,
        layer: Layer,
        cursor: SurfacePoint,
        clicked: Option<String>,
    ) -> Result<EditorOutput> {
        let input = &mut game.simulation.split::<EditorState>().0.0;
        (input.cursor, input.clicked) = (cursor, clicked);
        game.simulation.call_editor_service(
            tool,
            layer,
            self.arguments.get(&tool.info().name).map_or(&Value::Keep, |it| &it.1),
        )
    }
}

fn find(game: &Game, name: &str) -> Option<EditorService> {
    game.simulation.editor_services().into_iter().find(|service| service.info().name == name)
}

/// Returns the text of a button that was clicked.
fn widget(ui: &mut Ui, widget: PanelWidget, out: &mut Vec<Request>) -> Option<String> {
    match widget {
        PanelWidget::Nothing => {}
        PanelWidget::Label(text) => _ = ui.label(&text).test_id(format_args!("text {text}")),
        PanelWidget::Button(text) => {
            return ui.button(&text).test_id(format_args!("button {text}")).clicked().then_some(text);
        }
        PanelWidget::Link(text, object) => {
            out.extend(
                ui.link(&text).test_id(format_args!("link {text}")).clicked().then(|| Request::Select(vec![object])),
            );
        }
    }
    None
}

fn request(world: &World, name: &str, output: Result<EditorOutput>, place: Placement) -> Request {
    let changes = match output {
        Ok(output) => output.changes,
        Err(error) => return Request::Report(Err(error)),
    };
    let (mut actions, mut destroyed) = (Vec::new(), Vec::new());
    for change in changes {
        match change {
            EditorChange::Nothing => {}
            EditorChange::Create { name, prefab, components } => {
                actions.push(Action::Create(NewObject { name, prefab, components }, place))
            }
            EditorChange::Destroy { object } => destroyed.push(object),
            EditorChange::Set { object, components } => {
                for (ty, value) in components {
                    let live = world.types.find(Class::Component, &ty).and_then(|key| world.value(object, key)?.ok());
                    match (live, value) {
                        (None, value) => actions.push(Action::Attach(object, ty, value)),
                        (Some(live), Value::Record(fields)) => {
                            let changed = fields.into_iter().filter(|(name, value)| live.field(name) != Some(value));
                            actions.extend(changed.map(|(name, value)| Action::set_field(object, &ty, &name, value)));
                        }
                        (Some(_), value) => {
                            actions.push(Action::Set { target: EditTarget::Data(object, ty), path: Vec::new(), value })
                        }
                    }
                }
            }
        }
    }
    actions.extend((!destroyed.is_empty()).then_some(Action::Delete(destroyed)));
    Request::ActQuietly(name.to_owned(), actions)
}
