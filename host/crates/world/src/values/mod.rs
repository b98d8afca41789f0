//! Operations on dynamically typed values: fitting them to a schema, merging them, and converting them to JSON.

mod conform;
mod json;
mod layout;
mod literals;
mod merge;
mod packed;
mod path;
mod set_aside;
mod validation;

pub use conform::{Change, Conformer, Step, conform_strictly, show_path};
pub use json::{from_json, nearly_equal, to_json};
use kumiki::value::{Field, Reader, Value, to_bytes};
use kumiki::{Layer, Object};
use kumiki_base::{Result, diagnostic};
pub use layout::{missing_field, same_encoding, same_layout};
pub use literals::{color, float};
pub use merge::{difference, for_each_leaf, merge, merge_concurrent, overlay};
pub(crate) use packed::Shape;
pub use path::descend;
pub use set_aside::SetAside;
pub use validation::validate_schema;

pub fn value_of(field: &impl Field) -> Value {
    Reader::new(&to_bytes(field)).read_new()
}

/// Resolves the names by which hand-written values refer to objects and layers.
pub trait Names {
    fn object_named(&self, name: &str) -> Result<Object>;
    fn layer_named(&self, name: &str) -> Result<Layer>;
}

/// Resolves no names. For values that refer to objects and layers only by handle.
pub struct NoNames;

impl Names for NoNames {
    fn object_named(&self, name: &str) -> Result<Object> {
        Err(diagnostic!("there is no object `{name}`"))
    }

    fn layer_named(&self, name: &str) -> Result<Layer> {
        Err(diagnostic!("there is no layer `{name}`"))
    }
}
