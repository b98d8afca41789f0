//! Prefabs and data files.

use super::{Context, ReadContext};
use crate::abi::{Sink, Slice, Text};
use crate::glue::{catch_panic, engine};
use crate::value::{Reader, Schema, to_bytes};
use crate::{Asset, Bundle, Field, Layer, Object};

impl ReadContext {
    /// Returns the first descendant of `root` with this name, or the one at a path such as `"arm/hand"`.
    pub fn find_below(&self, root: Object, name: &str) -> Option<Object> {
        Some((engine().assets.find_below)(self.raw(), root, Text::new(name))).filter(|&found| found != Object::NONE)
    }

    /// Reads the current contents of a TOML file under `assets/`. A field that the file omits takes its default.
    ///
    /// If the file has an error, the error is reported, and this returns the last good version, or else the default.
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
    /// Spawns the objects of `assets/prefabs/NAME.toml` in `layer`, and returns their root.
    ///
    /// The `overrides` overwrite the root's components. A view overwrites only the fields that it declares, so
    /// [`At`](crate::At) keeps the prefab's rotation and scale. As with [`Self::spawn`], all the objects are usable
    /// immediately. A prefab that fails to load is reported, and shows as a magenta cube until it loads.
    #[expect(unsafe_code, reason = "the components cross the boundary as pointers")]
    pub fn spawn_prefab(&self, layer: Layer, name: impl Into<Asset>, overrides: impl Bundle) -> Object {
        let prefab = name.into();
        // SAFETY: a bundle's items are valid, and the bundle does not drop them.
        overrides
            .with_items(|items| unsafe { (engine().assets.spawn_prefab)(self.raw(), layer, prefab, Slice::new(items)) })
    }
}
