//! Prefabs and data files.

use super::{Context, ReadContext};
use crate::abi::{Sink, Slice, Text};
use crate::glue::{catch_panic, engine};
use crate::value::{Reader, Schema, to_bytes};
use crate::{Asset, Bundle, Field, Layer, Object};

impl ReadContext {
    /// The first object below `root` that has this name, or the one at the end of a path such as `"arm/hand"`.
    pub fn find_below(&self, root: Object, name: &str) -> Option<Object> {
        Some((engine().assets.find_below)(self.raw(), root, Text::new(name))).filter(|&found| found != Object::NONE)
    }

    /// A TOML file under `assets/`, as it is now. A field that the file leaves out takes its default.
    ///
    /// A mistake in the file is reported, and gives its last good version, or else the default.
    pub fn data<T: Field>(&self, file: impl Into<Asset>) -> T {
        extern "C" fn write_schema<T: Field>(mut out: Sink<'_>) {
            _ = catch_panic(|| out.append(&to_bytes(&Schema::of::<T>())));
        }
        let mut encoded = Vec::new();
        (engine().assets.data)(self.raw(), file.into(), write_schema::<T>, Sink::new(&mut encoded));
        Reader::new(&encoded).read_new()
    }
}

impl Context {
    /// Adds the objects of `assets/prefabs/NAME.toml` to `layer`, and returns their root.
    ///
    /// The `overrides` are written over the root's components. A view writes only the fields that it has, so
    /// [`At`](crate::At) keeps the prefab's rotation and scale. As with [`Self::spawn`], all the objects can be used
    /// at once. A prefab that cannot be read is reported, and a magenta cube stands in until it can.
    #[expect(unsafe_code, reason = "the components cross the boundary as pointers")]
    pub fn spawn_prefab(&self, layer: Layer, name: impl Into<Asset>, overrides: impl Bundle) -> Object {
        let prefab = name.into();
        // SAFETY: a bundle's items are valid, and it gives them up.
        overrides
            .with_items(|items| unsafe { (engine().assets.spawn_prefab)(self.raw(), layer, prefab, Slice::new(items)) })
    }
}
