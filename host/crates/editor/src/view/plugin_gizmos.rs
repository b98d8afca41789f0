//! The gizmos that plugins draw for the selected object, and their handles.

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui};
use glam::{Mat4, Vec3};
use kumiki::abi::editing::{self, GizmoDrawing};
use kumiki::abi::manifest::{Class, ServiceRole};
use kumiki::value::Value;
use kumiki::{Object, Ray};
use kumiki_base::{Result, diagnostic};
use kumiki_runtime::editing::{Action, EditTarget, Step, steps_of, value_at_mut};
use kumiki_sim::Simulation;
use kumiki_world::TypeKey;

use super::geometry::intersect_plane;
use super::handles::rounded;
use super::projection::Projection;
use crate::test_ids::TestId;
use crate::theme::PANEL;

/// In points.
const HANDLE_RADIUS: f32 = 6.0;

#[derive(Default)]
pub struct PluginGizmos {
    lines: Vec<(Vec3, Vec3, Color32)>,
    handles: Vec<Handle>,
    pub is_animated: bool,
}

struct Handle {
    component: String,
    declared: editing::Handle,
    path: Vec<Step>,
    /// One number for a distance, and two or three for a point.
    numbers: Vec<f32>,
    range: [f64; 2],
}

impl Handle {
    fn new(simulation: &Simulation, object: Object, ty: TypeKey, declared: editing::Handle) -> Result<Self> {
        let (world, names) = (simulation.world(), declared.field.split('.').collect::<Vec<_>>());
        let (component, schema) = (world.types[ty].name.clone(), &world.types[ty].definition().schema);
        let mut whole = world.value(object, ty).and_then(Result::ok).unwrap_or_default();
        let mut path = steps_of(&whole, &names);
        let is_whole_path = path.iter().filter(|step| !matches!(step, Step::Variant(_))).count() == names.len();
        path.extend(matches!(value_at_mut(&mut whole, &path), Some(Value::Option(Some(_)))).then_some(Step::Some));
        let float = |value: &Value| matches!(value, Value::F32(_) | Value::F64(_)).then(|| value.to::<f32>()).flatten();
        let numbers = match (value_at_mut(&mut whole, &path).filter(|_| is_whole_path), declared.direction) {
            (Some(Value::List(items)), None) if (2..=3).contains(&items.len()) => items.iter().map(float).collect(),
            (Some(value), Some(_)) => float(value).map(|number| vec![number]),
            _ => None,
        };
        let kind = if declared.direction.is_some() { "float" } else { "Vec2 or Vec3" };
        let numbers = numbers.ok_or_else(|| {
            diagnostic!("a handle edits `{}`, which is no {kind} field of `{component}`", declared.field)
        })?;
        let range = schema.fields().iter().find(|it| it.name == names[0]).and_then(|it| it.range);
        Ok(Self { component, path, numbers, range: range.unwrap_or([f64::MIN, f64::MAX]), declared })
    }

    fn position(&self) -> Vec3 {
        let point = || Vec3::from_array([0, 1, 2].map(|index| self.numbers.get(index).copied().unwrap_or(0.0)));
        self.declared.origin + self.declared.direction.map_or_else(point, |direction| direction * self.numbers[0])
    }

    /// The value at which the handle is nearest to the ray. A point moves parallel to the screen, or in its own plane.
    fn value_at(&self, ray: Ray, to_world: Mat4, projection: &Projection) -> Option<Value> {
        let limited = |value: f32| {
            value.is_finite().then(|| Value::F32(f64::from(value).max(self.range[0]).min(self.range[1]) as f32))
        };
        let Some(direction) = self.declared.direction else {
            let axes = [Vec3::X, Vec3::Y].map(|it| {
                if self.numbers.len() == 2 { to_world.transform_vector3(it) } else { projection.view.rotation * it }
            });
            let distance = intersect_plane(to_world.transform_point3(self.position()), axes[0], axes[1], ray).z;
            let point = rounded(to_world.inverse().transform_point3(ray.origin + ray.direction * distance));
            return point
                .to_array()
                .into_iter()
                .take(self.numbers.len())
                .map(limited)
                .collect::<Option<_>>()
                .map(Value::List);
        };
        let origin = to_world.transform_point3(self.declared.origin);
        let axis = to_world.transform_vector3(direction).reject_from_normalized(ray.direction);
        limited(((ray.origin - origin).dot(axis) / axis.length_squared() * 1000.0).round() / 1000.0)
    }
}

impl PluginGizmos {
    /// Calls the gizmos of the object's components. One that fails does not hide the others.
    pub fn update(&mut self, simulation: &mut Simulation, object: Object) -> Result<()> {
        let (layer, mut outcome) = (simulation.world().layer_of(object).unwrap_or_default(), Ok(()));
        for service in simulation.editor_services() {
            let ServiceRole::Gizmo { component } = &service.info().role else { continue };
            let ty = simulation.world().types.find(Class::Component, component);
            let Some(ty) = ty.filter(|&ty| simulation.world().enabled(object, ty).is_some()) else { continue };
            let arguments = Value::record([("object", Value::of(&object))]);
            outcome = outcome.and(simulation.call_editor_service(&service, layer, &arguments).and_then(
                |drawing: GizmoDrawing| {
                    self.is_animated |= drawing.is_animated;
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
    pub fn drag(&self, ui: &Ui, view: Rect, object: Object, projection: &Projection, to_world: Mat4) -> Option<Action> {
        let mut change = None;
        for (index, handle) in self.handles.iter().enumerate() {
            let (Some(center), field) = (handle_point(handle, projection, to_world), &handle.declared.field) else {
                continue;
            };
            let rect = Rect::from_center_size(center, egui::Vec2::splat(HANDLE_RADIUS * 3.0)).intersect(view);
            let response = ui.interact(rect, ui.make_persistent_id(("handle", index)), Sense::DRAG);
            let response = response.test_id(format_args!("handle {}.{field}", handle.component)).on_hover_text(field);
            let cursor = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO);
            if let Some(value) = cursor.and_then(|cursor| handle.value_at(projection.ray(cursor), to_world, projection))
            {
                let target = EditTarget::Data(object, handle.component.clone());
                change = Some(Action::Set { target, path: handle.path.clone(), value });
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
