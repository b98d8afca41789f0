//! Gizmos, tools and panels, which extend the editor. Each is a service that the engine itself calls.

use std::cell::RefCell;
use std::ops::Deref;

use glam::Vec3;

use crate::abi::Sink;
use crate::abi::editing::{EditorChange, EditorInput, EditorOutput, GizmoDrawing, Handle, PanelWidget};
use crate::glue::engine;
use crate::value::from_bytes;
use crate::{Bundle, Color, DebugLine, Error, Field, Object, ReadContext, Result};

const LINE_LIMIT: usize = 65_536;
const HANDLE_LIMIT: usize = 256;
const CHANGE_LIMIT: usize = 50_000;
const WIDGET_LIMIT: usize = 1000;

impl ReadContext {
    /// Whether the scene is being edited, and not played. Only plugins that have `runs_in_editor` run then.
    pub fn is_editing(&self) -> bool {
        (engine().editing.is_editing)(self.raw())
    }

    /// Whether the object is selected in the editor. It is `false` for any object while the game plays.
    pub fn is_selected(&self, object: Object) -> bool {
        (engine().editing.is_selected)(self.raw(), object)
    }
}

/// What a [`gizmo`](macro@crate::gizmo) draws with, in its object's local space. It can also read the world.
///
/// One gizmo shows its first 65,536 lines and 256 handles.
pub struct Gizmo<'a> {
    cx: &'a ReadContext,
    object: Object,
    drawing: RefCell<GizmoDrawing>,
}

impl<'a> Gizmo<'a> {
    #[doc(hidden)]
    pub fn run(cx: &'a ReadContext, object: Object, body: impl FnOnce(&Self) -> Result) -> Result<GizmoDrawing> {
        let gizmo = Self { cx, object, drawing: RefCell::default() };
        body(&gizmo).map(|()| gizmo.drawing.into_inner())
    }

    /// The object that it is drawn for.
    pub fn object(&self) -> Object {
        self.object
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
    /// Dragging the handle sets the field, within its range. A field within another is named as in `"shape.size.x"`.
    pub fn distance_handle(&self, origin: Vec3, direction: Vec3, field: &str) {
        self.handle(Handle { origin, direction: Some(direction), field: field.into() });
    }

    /// Shows a handle at the point that a `Vec2` or `Vec3` field holds. Dragging the handle sets the field.
    pub fn point_handle(&self, field: &str) {
        self.handle(Handle { origin: Vec3::ZERO, direction: None, field: field.into() });
    }

    /// Keeps time running for the plugins that have `runs_in_editor`, so that one can preview an effect.
    pub fn animate(&self) {
        self.drawing.borrow_mut().is_animated = true;
    }

    fn handle(&self, handle: Handle) {
        let handles = &mut self.drawing.borrow_mut().handles;
        handles.extend((handles.len() < HANDLE_LIMIT).then_some(handle));
    }
}

impl Deref for Gizmo<'_> {
    type Target = ReadContext;

    fn deref(&self) -> &ReadContext {
        self.cx
    }
}

/// A point on what the view shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Field)]
pub struct SurfacePoint {
    /// In world space.
    pub position: Vec3,
    /// What is there, or `Object::NONE` on the ground plane.
    pub object: Object,
}

/// What a [`tool`](macro@crate::tool) changes the scene with. It can also read the world, as it was before the tool ran.
///
/// The changes are made when the tool returns `Ok`, as one step of undo. One run can make 50,000.
pub struct Editor<'a> {
    cx: &'a ReadContext,
    input: EditorInput,
    output: RefCell<EditorOutput>,
}

impl<'a> Editor<'a> {
    #[doc(hidden)]
    pub fn run(cx: &'a ReadContext, body: impl FnOnce(&Panel<'a>) -> Result) -> Result<EditorOutput> {
        let mut input = Vec::new();
        (engine().editing.input)(cx.raw(), Sink::new(&mut input));
        let panel = Panel(Self { cx, input: from_bytes(&input).unwrap_or_default(), output: RefCell::default() });
        body(&panel).map(|()| panel.0.output.into_inner())
    }

    /// The selected objects.
    pub fn selection(&self) -> &[Object] {
        &self.input.selection
    }

    /// Where a brush is.
    pub fn cursor(&self) -> SurfacePoint {
        self.input.cursor
    }

    /// Creates an object under the selected object or layer. What a brush creates has no parent.
    #[track_caller]
    pub fn create(&self, name: &str, components: impl Bundle) -> Result {
        self.change(EditorChange::Create { name: name.to_owned(), prefab: None, components: components.to_values() })
    }

    /// Like [`Self::create`], for an instance of a prefab. The fields that differ from their defaults override it.
    #[track_caller]
    pub fn create_prefab(&self, prefab: &str, components: impl Bundle) -> Result {
        let (name, prefab) = (String::new(), Some(prefab.to_owned()));
        self.change(EditorChange::Create { name, prefab, components: components.to_values() })
    }

    /// Gives an object these components. Of one that it has, the fields that differ are changed.
    #[track_caller]
    pub fn set(&self, object: Object, components: impl Bundle) -> Result {
        self.change(EditorChange::Set { object, components: components.to_values() })
    }

    /// Removes an object with its children.
    #[track_caller]
    pub fn destroy(&self, object: Object) -> Result {
        self.change(EditorChange::Destroy { object })
    }

    #[track_caller]
    fn change(&self, change: EditorChange) -> Result {
        let changes = &mut self.output.borrow_mut().changes;
        if changes.len() == CHANGE_LIMIT {
            return Err(Error::new(format!("a tool makes at most {CHANGE_LIMIT} changes at a time")));
        }
        changes.push(change);
        Ok(())
    }
}

/// What a [`panel`](macro@crate::panel) shows its first 1,000 rows with. It is also an [`Editor`].
pub struct Panel<'a>(Editor<'a>);

impl Panel<'_> {
    /// Shows a line of text.
    pub fn label(&self, text: impl Into<String>) {
        self.show(PanelWidget::Label(text.into()));
    }

    /// Shows a button, and returns whether one with this text has just been clicked. Only then can a panel change the scene.
    pub fn button(&self, text: &str) -> bool {
        self.show(PanelWidget::Button(text.to_owned()));
        self.input.clicked.as_deref() == Some(text)
    }

    /// Shows a line that selects an object when it is clicked.
    pub fn link(&self, text: impl Into<String>, object: Object) {
        self.show(PanelWidget::Link(text.into(), object));
    }

    fn show(&self, widget: PanelWidget) {
        let widgets = &mut self.output.borrow_mut().widgets;
        widgets.extend((widgets.len() < WIDGET_LIMIT).then_some(widget));
    }
}

impl<'a> Deref for Panel<'a> {
    type Target = Editor<'a>;

    fn deref(&self) -> &Editor<'a> {
        &self.0
    }
}

impl Deref for Editor<'_> {
    type Target = ReadContext;

    fn deref(&self) -> &ReadContext {
        self.cx
    }
}
