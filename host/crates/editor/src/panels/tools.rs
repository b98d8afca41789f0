//! The menu of the plugins' tools, and the form for the chosen one's arguments.

use egui::{Ui, Window};
use kumiki::abi::manifest::ServiceRole;
use kumiki::abi::services::NewObject;
use kumiki::value::{Schema, Value};
use kumiki::{Layer, Object};
use kumiki_base::Result;
use kumiki_sim::{Edit, Simulation};

use crate::changes::Change;
use crate::fields::{Form, value_at_mut};
use crate::test_ids::TestId;

#[derive(Default)]
pub struct Tools {
    /// The name of the tool whose form is open.
    chosen: Option<String>,
    /// The arguments in the form, with the schema that they have.
    arguments: Option<(Schema, Value)>,
}

impl Tools {
    /// Returns what a tool has just done. Its objects go into `layer`, under `parent`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        simulation: &mut Simulation,
        layer: Layer,
        parent: Option<Object>,
    ) -> Option<Result<Change>> {
        let mut tools = simulation.inspector_services();
        tools.retain(|service| matches!(service.info().role, ServiceRole::Tool { .. }));
        if !tools.is_empty() {
            let menu = ui.menu_button("Tools", |ui| {
                for name in tools.iter().map(|tool| &tool.info().name) {
                    if ui.button(name).test_id(format_args!("tool {name}")).clicked() {
                        self.chosen = Some(name.clone());
                    }
                }
            });
            menu.response.test_id("tools");
        }
        let tool = tools.iter().find(|tool| Some(&tool.info().name) == self.chosen.as_ref())?;
        let (info, mut is_open) = (tool.info(), true);
        let ServiceRole::Tool { initial } = &info.role else { return None };
        self.arguments.take_if(|(schema, _)| *schema != info.arguments);
        let (schema, arguments) = self.arguments.get_or_insert_with(|| (info.arguments.clone(), initial.clone()));
        let window = Window::new(&info.name)
            .open(&mut is_open)
            .collapsible(false)
            .default_width(300.0)
            .default_pos(ui.cursor().min + egui::vec2(0.0, 40.0));
        let shown = window.show(ui.ctx(), |ui| {
            ui.label(&info.doc);
            let mut form = Form::new(simulation, schema, &info.name, None);
            form.show(ui, arguments);
            if let Some((path, value)) = form.changed {
                value_at_mut(arguments, &path).into_iter().for_each(|part| *part = value.clone());
            }
            ui.button("Run").test_id("run tool").clicked()
        });
        self.chosen.take_if(|_| !is_open);
        shown?.inner.filter(|&is_clicked| is_clicked)?;
        let spawn = |NewObject { name, components }| Change::Edit(Edit::Spawn { layer, name, parent, components });
        let created = simulation.call_inspector_service::<Vec<NewObject>>(tool, layer, arguments);
        Some(created.map(|created| Change::Group(info.name.clone(), created.into_iter().map(spawn).collect())))
    }
}
