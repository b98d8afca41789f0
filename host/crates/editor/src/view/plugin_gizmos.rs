//! The gizmos that plugins draw for the selected object, and their handles.

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui};
use glam::{Mat4, Vec3};
use kumiki::abi::manifest::{Class, ServiceRole};
use kumiki::abi::services::{DistanceHandle, GizmoDrawing};
use kumiki::value::{Kind, Value};
use kumiki::{Object, Ray};
use kumiki_base::{Result, diagnostic};
use kumiki_sim::Simulation;
use kumiki_world::TypeKey;

use super::projection::Projection;
use crate::changes::{Change, EditTarget};
use crate::fields::Step;
use crate::test_ids::TestId;
use crate::theme::PANEL;

/// In points.
const HANDLE_RADIUS: f32 = 6.0;

#[derive(Default)]
pub struct PluginGizmos {
    lines: Vec<(Vec3, Vec3, Color32)>,
    handles: Vec<Handle>,
}

struct Handle {
    component: String,
    declared: DistanceHandle,
    value: f32,
    range: [f64; 2],
}

impl Handle {
    fn new(simulation: &Simulation, object: Object, ty: TypeKey, declared: DistanceHandle) -> Result<Self> {
        let (world, name) = (simulation.world(), &declared.field);
        let (component, schema) = (world.types[ty].name.clone(), &world.types[ty].definition().schema);
        let field = schema.fields().iter().find(|it| it.name == *name && schema.node(it.node).kind == Kind::Float);
        let value = world.value(object, ty).and_then(Result::ok).and_then(|whole| whole.field(name)?.to::<f32>());
        let (field, value) = field
            .zip(value)
            .ok_or_else(|| diagnostic!("a handle edits `{name}`, which is no float field of `{component}`"))?;
        Ok(Self { component, value, range: field.range.unwrap_or([f64::MIN, f64::MAX]), declared })
    }

    fn position(&self) -> Vec3 {
        self.declared.origin + self.declared.direction * self.value
    }

    /// The value at which the handle is nearest to the ray.
    fn value_at(&self, ray: Ray, to_world: Mat4) -> Option<f32> {
        let origin = to_world.transform_point3(self.declared.origin);
        let axis = to_world.transform_vector3(self.declared.direction).reject_from_normalized(ray.direction);
        let value = ((ray.origin - origin).dot(axis) / axis.length_squared() * 1000.0).round() / 1000.0;
        value.is_finite().then(|| f64::from(value).max(self.range[0]).min(self.range[1]) as f32)
    }
}

impl PluginGizmos {
    /// Calls the gizmos of the object's components. One that fails does not hide the others.
    pub fn update(&mut self, simulation: &mut Simulation, object: Object) -> Result<()> {
        let (layer, mut outcome) = (simulation.world().layer_of(object).unwrap_or_default(), Ok(()));
        for service in simulation.inspector_services() {
            let ServiceRole::Gizmo { component } = &service.info().role else { continue };
            let ty = simulation.world().types.find(Class::Component, component);
            let Some(ty) = ty.filter(|&ty| simulation.world().enabled(object, ty).is_some()) else { continue };
            let arguments = Value::record([("object", Value::of(&object))]);
            outcome = outcome.and(simulation.call_inspector_service(&service, layer, &arguments).and_then(
                |drawing: GizmoDrawing| {
                    let color = |it: kumiki::Color| [it.r, it.g, it.b, it.a].map(|part| (part * 255.0) as u8);
                    let lines = drawing.lines.into_iter().map(|(from, to, it)| (from, to, color(it)));
                    self.lines.extend(
                        lines.map(|(from, to, [r, g, b, a])| (from, to, Color32::from_rgba_unmultiplied(r, g, b, a))),
                    );
                    drawing
                        .handles
                        .into_iter()
                        .try_for_each(|it| Handle::new(simulation, object, ty, it).map(|it| self.handles.push(it)))
                },
            ));
        }
        outcome
    }

    /// Returns the change that dragging a handle makes.
    pub fn drag(&self, ui: &Ui, view: Rect, object: Object, projection: &Projection, to_world: Mat4) -> Option<Change> {
        let mut change = None;
        for (index, handle) in self.handles.iter().enumerate() {
            let (Some(center), field) = (handle_point(handle, projection, to_world), &handle.declared.field) else {
                continue;
            };
            let rect = Rect::from_center_size(center, egui::Vec2::splat(HANDLE_RADIUS * 3.0)).intersect(view);
            let response = ui.interact(rect, ui.make_persistent_id(("handle", index)), Sense::DRAG);
            let response = response.test_id(format_args!("handle {}.{field}", handle.component)).on_hover_text(field);
            let cursor = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO);
            if let Some(value) = cursor.and_then(|cursor| handle.value_at(projection.ray(cursor), to_world)) {
                let target = EditTarget::Data(object, handle.component.clone());
                change = Some(Change::Set { target, path: vec![Step::Field(field.clone())], value: Value::F32(value) });
            }
        }
        change
    }

    pub fn shapes(&self, projection: &Projection, to_world: Mat4) -> Vec<Shape> {
        let lines = self.lines.iter().filter_map(|&(from, to, color)| {
            let ends = projection.project_line([from, to].map(|end| to_world.transform_point3(end)))?;
            Some(Shape::line_segment(ends, Stroke::new(1.5, color)))
        });
        let centers = self.handles.iter().filter_map(|handle| handle_point(handle, projection, to_world));
        let discs = centers.flat_map(|at| {
            [(1.5, PANEL), (0.0, Color32::WHITE)]
                .map(|(rim, color)| Shape::circle_filled(at, HANDLE_RADIUS + rim, color))
        });
        lines.chain(discs).collect()
    }
}

fn handle_point(handle: &Handle, projection: &Projection, to_world: Mat4) -> Option<Pos2> {
    projection.project(to_world.transform_point3(handle.position()))
}
