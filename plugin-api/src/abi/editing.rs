//! What plugins and the editor tell each other.

use glam::Vec3;

use super::{Capability, RawContext, Sink};
use crate::{Color, Field, Object, SurfacePoint, Value};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Editing {
    pub is_editing: extern "C" fn(cx: &RawContext) -> bool,
    pub is_selected: extern "C" fn(cx: &RawContext, object: Object) -> bool,
    /// Writes an encoded [`EditorInput`].
    pub input: extern "C" fn(cx: &RawContext, out: Sink<'_>),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Editing {
    const ID: &'static str = "kumiki.editing/1";
}

#[derive(Clone, Debug, Default, Field)]
pub struct EditorInput {
    pub selection: Vec<Object>,
    /// Where a brush is.
    pub cursor: SurfacePoint,
    /// The text of the panel's button that was clicked.
    pub clicked: Option<String>,
}

/// The answer of a gizmo, in its object's local space.
#[derive(Clone, Debug, Default, Field)]
pub struct GizmoDrawing {
    pub lines: Vec<(Vec3, Vec3, Color)>,
    pub handles: Vec<Handle>,
    pub is_animated: bool,
}

#[derive(Clone, Debug, Default, Field)]
pub struct Handle {
    pub origin: Vec3,
    /// `None` if the field is a point.
    pub direction: Option<Vec3>,
    pub field: String,
}

/// The answer of a tool, a brush or a panel.
#[derive(Clone, Debug, Default, Field)]
pub struct EditorOutput {
    pub changes: Vec<EditorChange>,
    pub widgets: Vec<PanelWidget>,
}

#[derive(Clone, Debug, Default, Field)]
pub enum EditorChange {
    #[default]
    Nothing,
    Create {
        name: String,
        prefab: Option<String>,
        components: Vec<(String, Value)>,
    },
    Set {
        object: Object,
        components: Vec<(String, Value)>,
    },
    Destroy {
        object: Object,
    },
}

#[derive(Clone, Debug, Default, Field)]
pub enum PanelWidget {
    #[default]
    Nothing,
    Label(String),
    Button(String),
    Link(String, Object),
}
