//! Gizmos and tools, which extend the inspector. Each is a service that the engine itself calls.

use std::cell::RefCell;
use std::ops::Deref;

use glam::Vec3;

use crate::abi::services::{DistanceHandle, GizmoDrawing, NewObject};
use crate::{Bundle, Color, DebugLine, Error, ReadContext, Result};

const LINE_LIMIT: usize = 65_536;
const HANDLE_LIMIT: usize = 256;
const OBJECT_LIMIT: usize = 50_000;

/// What a [`gizmo`](macro@crate::gizmo) draws with, in its object's local space. It can also read the world.
///
/// One gizmo shows its first 65,536 lines and 256 handles.
pub struct Gizmo<'a> {
    cx: &'a ReadContext,
    drawing: RefCell<GizmoDrawing>,
}

impl<'a> Gizmo<'a> {
    #[doc(hidden)]
    pub fn run(cx: &'a ReadContext, body: impl FnOnce(&Self) -> Result) -> Result<GizmoDrawing> {
        let gizmo = Self { cx, drawing: RefCell::default() };
        body(&gizmo).map(|()| gizmo.drawing.into_inner())
    }

    /// Draws a line.
    pub fn line(&self, from: Vec3, to: Vec3, color: Color) {
        self.lines([DebugLine::new(from, to, color)]);
    }

    /// Draws three circles that outline a sphere.
    pub fn sphere(&self, center: Vec3, radius: f32, color: Color) {
        self.lines(DebugLine::of_sphere(center, radius, color));
    }

    /// Draws many lines, such as those of [`DebugLine::of_box`].
    pub fn lines(&self, lines: impl IntoIterator<Item = DebugLine>) {
        let room = LINE_LIMIT - self.drawing.borrow().lines.len();
        let lines: Vec<_> = lines.into_iter().take(room).map(|line| (line.from, line.to, line.color)).collect();
        self.drawing.borrow_mut().lines.extend(lines);
    }

    /// Shows a handle at `origin + direction * value`, where the value is that of one of the component's float fields.
    /// Dragging the handle sets the field, within its range.
    pub fn distance_handle(&self, origin: Vec3, direction: Vec3, field: &str) {
        let handles = &mut self.drawing.borrow_mut().handles;
        handles.extend((handles.len() < HANDLE_LIMIT).then(|| DistanceHandle {
            origin,
            direction,
            field: field.into(),
        }));
    }
}

impl Deref for Gizmo<'_> {
    type Target = ReadContext;

    fn deref(&self) -> &ReadContext {
        self.cx
    }
}

/// What a [`tool`](macro@crate::tool) changes the world with. It can also read the world, as it was before the tool ran.
///
/// The changes are made when the tool returns `Ok`, as one step of undo.
pub struct Editor<'a> {
    cx: &'a ReadContext,
    created: RefCell<Vec<NewObject>>,
}

impl<'a> Editor<'a> {
    #[doc(hidden)]
    pub fn run(cx: &'a ReadContext, body: impl FnOnce(&Self) -> Result) -> Result<Vec<NewObject>> {
        let editor = Self { cx, created: RefCell::default() };
        body(&editor).map(|()| editor.created.into_inner())
    }

    /// Creates an object under the selected object or layer. One run of a tool can create 50,000.
    #[track_caller]
    pub fn create(&self, name: &str, components: impl Bundle) -> Result {
        if self.created.borrow().len() == OBJECT_LIMIT {
            return Err(Error::new(format!("a tool creates at most {OBJECT_LIMIT} objects at a time")));
        }
        let object = NewObject { name: name.to_owned(), components: components.to_values() };
        self.created.borrow_mut().push(object);
        Ok(())
    }
}

impl Deref for Editor<'_> {
    type Target = ReadContext;

    fn deref(&self) -> &ReadContext {
        self.cx
    }
}
