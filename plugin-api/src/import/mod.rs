//! What importers and generators read, and what they make.
#![expect(unsafe_code, reason = "an import is a pointer to the engine's state")]

mod output;
mod prefab;

pub use output::{ImageData, ImportOutput, MeshData, ModelData, ModelPart, SoundData};
pub use prefab::{PrefabData, PrefabObject};

use crate::abi::extensions::RawRun;
use crate::abi::{Sink, Slice, Status, Text};
use crate::context::text;
use crate::glue::engine;
use crate::value::{Reader, Schema, to_bytes};
use crate::{Asset, Error, Field, Result};

/// An importer's or a generator's access to files. Every file that it asks for is watched, even a missing one, and
/// mods' files override the game's.
pub struct Import(*const RawRun);

impl Import {
    /// # Safety
    /// The engine gave `run` to an importer or a generator, which does not return while the result lives.
    pub(crate) unsafe fn new(run: *const RawRun) -> Self {
        Self(run)
    }

    /// Returns the path under `assets/` of the file that is being imported. It is empty in a generator.
    pub fn path(&self) -> String {
        let mut path = Vec::new();
        // SAFETY: `new` guarantees the pointer, here and below.
        unsafe { (engine().imports.path)(self.0, Sink::new(&mut path)) };
        text(path)
    }

    /// Returns the asset at a path that is relative to the imported file, as files write their references.
    pub fn resolve(&self, relative: &str) -> Asset {
        let own = self.path();
        let mut parts: Vec<&str> =
            if relative.starts_with(['/', '\\']) { Vec::new() } else { own.split('/').collect() };
        parts.pop();
        for part in relative.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
                parts.push(part);
            }
        }
        parts.join("/").into()
    }

    /// Reads the imported file.
    #[track_caller]
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.read_bytes(self.path())
    }

    /// Reads the imported file as text, in any encoding that text editors save. Every line ends in `\n` alone.
    #[track_caller]
    pub fn text(&self) -> Result<String> {
        self.read_text(self.path())
    }

    /// Reads another file.
    #[track_caller]
    pub fn read_bytes(&self, file: impl Into<Asset>) -> Result<Vec<u8>> {
        // SAFETY: as in `path`.
        answer(|out| unsafe { (engine().imports.bytes)(self.0, file.into(), out) })
    }

    /// Reads another file as text, like [`Self::text`].
    #[track_caller]
    pub fn read_text(&self, file: impl Into<Asset>) -> Result<String> {
        // SAFETY: as in `path`.
        answer(|out| unsafe { (engine().imports.text)(self.0, file.into(), out) }).map(text)
    }

    /// Reads a TOML file, or the value that another importer or generator makes.
    #[track_caller]
    pub fn read_data<T: Field>(&self, file: impl Into<Asset>) -> Result<T> {
        let schema = to_bytes(&Schema::of::<T>());
        // SAFETY: as in `path`.
        let encoded = answer(|out| unsafe { (engine().imports.data)(self.0, file.into(), Slice::new(&schema), out) })?;
        Ok(Reader::new(&encoded).read_new())
    }

    /// Decodes an image, of any kind that the engine or a plugin imports.
    #[track_caller]
    pub fn read_image(&self, file: impl Into<Asset>) -> Result<ImageData> {
        let mut size = [0; 2];
        // SAFETY: as in `path`.
        let rgba = answer(|out| unsafe { (engine().imports.image)(self.0, file.into(), (&mut size).into(), out) })?;
        Ok(ImageData::new(size[0], size[1], rgba.as_chunks().0.to_vec()))
    }

    /// Adds a further asset to the result, and returns it. Its path is the file's, then `#`, then `name`.
    #[track_caller]
    pub fn add_part(&self, name: &str, part: &impl ImportOutput) -> Result<Asset> {
        self.add(Some(name), part)
    }

    /// Reports a problem with the file that does not prevent its use.
    pub fn warn(&self, message: impl std::fmt::Display) {
        // SAFETY: as in `path`.
        unsafe { (engine().imports.warn)(self.0, Text::new(&message.to_string())) }
    }

    /// Without a name, sets the result itself.
    #[track_caller]
    pub(crate) fn add(&self, name: Option<&str>, part: &impl ImportOutput) -> Result<Asset> {
        if name == Some("") {
            return Err(Error::new("a part needs a name"));
        }
        let text_name = Text::new(name.unwrap_or_default());
        // SAFETY: as in `path`.
        match answer(|out| part.with_raw(|raw| unsafe { (engine().imports.add)(self.0, text_name, raw.into(), out) })) {
            Ok(path) => Ok(text(path).into()),
            Err(error) if name.is_none() => Err(Error::without_location(&error.to_string())),
            Err(error) => Err(error),
        }
    }
}

#[track_caller]
fn answer(call: impl FnOnce(Sink<'_>) -> Status) -> Result<Vec<u8>> {
    let mut answer = Vec::new();
    if call(Sink::new(&mut answer)) == Status::OK { Ok(answer) } else { Err(Error::new(text(answer))) }
}
