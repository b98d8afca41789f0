//! Assets that plugins make, and the engine's side of an importer or a generator.

use super::extensions::RawRun;
use super::{Capability, Pointer, RawContext, Sink, Slice, Status, Text};
use crate::{Asset, Color, Field, Object};

/// The description is a list of [`MeshInfo`]. Each mesh has five arrays: positions and normals of three `f32`s, UVs of
/// two, colors of four, and `u32` indices.
pub const MODEL: u32 = 0;
/// The description is an [`ImageInfo`], and the one array has RGBA bytes.
pub const IMAGE: u32 = 1;
/// The description is a [`SoundInfo`], and the one array has interleaved `f32` samples.
pub const SOUND: u32 = 2;
/// The description is a list of [`crate::PrefabObject`].
pub const PREFAB: u32 = 3;
/// The description is the value itself.
pub const DATA: u32 = 4;

/// The contents of an asset. Its arrays are in native byte order, and aligned for their items.
#[repr(C)]
pub struct RawAsset<'a> {
    /// [`MODEL`], [`IMAGE`], [`SOUND`], [`PREFAB`] or [`DATA`].
    pub kind: u32,
    /// Encoded.
    pub description: Slice<'a, u8>,
    pub arrays: Slice<'a, Slice<'a, u8>>,
}

#[derive(Default, Field)]
pub struct MeshInfo {
    pub color: Color,
    pub image: Asset,
    pub roughness: f32,
    pub metallic: f32,
    pub double_sided: bool,
    pub unlit: bool,
}

#[derive(Default, Field)]
pub struct ImageInfo {
    pub width: u32,
    pub height: u32,
    pub linear: bool,
}

#[derive(Default, Field)]
pub struct SoundInfo {
    pub rate: u32,
    pub channels: u32,
}

/// Each function is called on the thread of the importer or generator that was given `run`. One that fails appends its
/// message to `out`. Every file that is requested is watched.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Imports {
    /// Appends the path of the file that is being imported, which is empty for a generator.
    pub path: unsafe extern "C" fn(run: *const RawRun, out: Sink<'_>),
    pub bytes: unsafe extern "C" fn(run: *const RawRun, file: Asset, out: Sink<'_>) -> Status,
    /// Appends the file's text as UTF-8.
    pub text: unsafe extern "C" fn(run: *const RawRun, file: Asset, out: Sink<'_>) -> Status,
    /// Appends the encoded contents of a data file, converted to the encoded schema.
    pub data: unsafe extern "C" fn(run: *const RawRun, file: Asset, schema: Slice<'_, u8>, out: Sink<'_>) -> Status,
    /// Appends an image's RGBA bytes, and writes its width and height.
    pub image:
        unsafe extern "C" fn(run: *const RawRun, file: Asset, size: Pointer<&mut [u32; 2]>, out: Sink<'_>) -> Status,
    /// Copies a named part of the result or, with an empty name, the result itself. Appends the part's path.
    pub add: unsafe extern "C" fn(
        run: *const RawRun,
        part: Text<'_>,
        asset: Pointer<&RawAsset<'_>>,
        out: Sink<'_>,
    ) -> Status,
    pub warn: unsafe extern "C" fn(run: *const RawRun, message: Text<'_>),
    /// Names the line of the imported file that caused the error which the importer is about to return.
    pub blame_line: unsafe extern "C" fn(run: *const RawRun, line: u32),
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for Imports {
    const ID: &'static str = "kumiki.imports/1";
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct AssetContents {
    /// Appends an asset's path. Unlike [`super::assets::Assets::path`], it does not keep a name from being freed. Any
    /// thread may call it.
    pub name: extern "C" fn(asset: Asset, out: Sink<'_>),
    /// Adds or removes one reason not to free an asset's name. Any thread may call it.
    pub hold: extern "C" fn(asset: Asset, is_held: bool),
    /// Appends a file's bytes. Blocks until it has loaded.
    pub bytes: extern "C" fn(cx: &RawContext, file: Asset, out: Sink<'_>) -> Status,
    /// Writes a hash of an asset's contents. Blocks until it has loaded.
    pub version: extern "C" fn(cx: &RawContext, asset: Asset, out: Pointer<&mut u64>) -> Status,
    /// Writes an image's width and height. Blocks until it has loaded.
    pub image_size: extern "C" fn(cx: &RawContext, image: Asset, out: Pointer<&mut [u32; 2]>) -> Status,
    /// Copies a model or an image into an asset whose name begins with `@`, for as long as `owner` lives.
    pub set: extern "C" fn(cx: &RawContext, owner: Object, asset: Asset, contents: Pointer<&RawAsset<'_>>) -> Status,
}

// SAFETY: `#[repr(C)]`, and the name is this table's alone.
unsafe impl Capability for AssetContents {
    const ID: &'static str = "kumiki.asset-contents/1";
}
