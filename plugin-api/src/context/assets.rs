//! Prefabs, data files, the contents of other assets, and assets that code sets.

use super::{Context, ReadContext};
use crate::abi::{Sink, Slice, Text};
use crate::glue::{catch_panic, engine};
use crate::value::{Reader, Schema, to_bytes};
use crate::{Asset, Bundle, Field, ImageData, ImportOutput, Layer, MeshData, Object, Result};

impl ReadContext {
    /// Returns the first descendant of `root` with this name, or the one at a path such as `"arm/hand"`.
    pub fn find_below(&self, root: Object, name: &str) -> Option<Object> {
        Some((engine().assets.find_below)(self.raw(), root, Text::new(name))).filter(|&found| found != Object::NONE)
    }

    /// Reads the current contents of a TOML file under `assets/`, or the value that an importer or a generator made. A
    /// field that it lacks takes its default.
    ///
    /// If the file has an error, the error is reported, and this returns the last good version, or else the default.
    pub fn data<T: Field>(&self, file: impl Into<Asset>) -> T {
        extern "C" fn write_schema<T: Field>(mut out: Sink<'_>) {
            _ = catch_panic(|| out.append(&to_bytes(&Schema::of::<T>())));
        }
        let mut encoded = Vec::new();
        (engine().assets.data)(self.raw(), file.into(), Some(write_schema::<T>), Sink::new(&mut encoded));
        Reader::new(&encoded).read_new()
    }

    /// Returns a copy of the last good version of any file under `assets/`. Fails if the file has never been read.
    #[track_caller]
    pub fn bytes(&self, file: impl Into<Asset>) -> Result<Vec<u8>> {
        self.read_bytes(|out| (engine().asset_contents.bytes)(self.raw(), file.into(), out))
    }

    /// Returns a hash that changes when an asset's contents do, and is the same in every run. It is cheap enough to
    /// call every frame.
    ///
    /// Blocks on loading the asset, and fails if it has never loaded.
    #[track_caller]
    pub fn asset_version(&self, asset: impl Into<Asset>) -> Result<u64> {
        let mut version = 0;
        self.check((engine().asset_contents.version)(self.raw(), asset.into(), (&mut version).into()))?;
        Ok(version)
    }

    /// Returns an image's width and height in pixels. Blocks on loading it, and fails if it has never loaded.
    #[track_caller]
    pub fn image_size(&self, image: impl Into<Asset>) -> Result<glam::UVec2> {
        let mut size = [0; 2];
        self.check((engine().asset_contents.image_size)(self.raw(), image.into(), (&mut size).into()))?;
        Ok(size.into())
    }
}

impl Context {
    /// Makes `mesh` the contents of an asset whose name begins with `@`, for use as a `Model`'s path. Call it as often
    /// as every frame.
    ///
    /// The contents last until `owner` is destroyed. They are not saved, so set them again in
    /// [`Behavior::restored`](crate::Behavior::restored). Fails if the mesh is invalid, which leaves the asset as it was.
    #[track_caller]
    pub fn set_mesh(&self, owner: Object, asset: impl Into<Asset>, mesh: &MeshData) -> Result {
        self.check(mesh.with_raw(|raw| (engine().asset_contents.set)(self.raw(), owner, asset.into(), raw.into())))
    }

    /// Like [`Self::set_mesh`], for an image.
    #[track_caller]
    pub fn set_image(&self, owner: Object, asset: impl Into<Asset>, image: &ImageData) -> Result {
        self.check(image.with_raw(|raw| (engine().asset_contents.set)(self.raw(), owner, asset.into(), raw.into())))
    }

    /// Spawns the objects of `assets/prefabs/NAME.toml`, or of an imported or generated prefab, in `layer`, and
    /// returns their root.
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
