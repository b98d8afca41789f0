//! Imports a .gltf or .glb file as a [`ModelFile`].
//!
//! The `gltf` crate parses the container and the JSON. Its validation and its readers are not used, because they panic
//! on some damaged files and reject some valid ones. Instead, each index and range is checked here when it is used.

mod accessor;
mod clips;
mod components;
mod document;
mod draco;
pub(super) mod limits;
mod materials;
mod meshes;
mod meshopt;
mod nodes;
mod parts;
mod shared_images;
mod topology;

use std::fmt::Display;

use document::Document;
use gltf::json::Index;
use gltf::json::validation::Checked;
use kumiki_assets::LoadContext;
use kumiki_base::{Diagnostic, Result, diagnostic};

use super::ModelFile;

pub(super) fn import(path: &str, cx: &mut LoadContext) -> Result<ModelFile> {
    let bytes = cx.read_bytes(path, limits::FILE_BYTES)?;
    let document = Document::open(path, &bytes, cx)?;
    let (version, extras) = (document.version.into(), document.extras.scene.clone());
    let mut model = ModelFile { version, extras, ..ModelFile::default() };
    let node_map = nodes::read(&document, &mut model)?;
    let used_materials = parts::read(&document, &node_map, &mut model)?;
    clips::read(&document, &node_map, &mut model)?;

    model.compute_rest_pose();
    let rest = &model.rest;
    let is_finite = rest.nodes.iter().chain(&rest.joints).all(|matrix| matrix.is_finite());
    if !is_finite || !(rest.bounds.center() + rest.bounds.half_size()).is_finite() {
        return Err(invalid("its transforms multiply to an infinite size"));
    }

    // Images are the slowest to load, so look for all other errors first.
    model.materials = materials::read(&document, &used_materials, cx)?.into();
    let has_objects = model.nodes.iter().any(|node| !node.components.is_empty() || node.extras.is_some());
    if model.parts.is_empty() && model.clips.is_empty() && !has_objects {
        cx.warn(diagnostic!("its scene has no mesh, so nothing is drawn").help("export it with its meshes"));
    }
    Ok(model)
}

fn invalid(cause: impl Display) -> Diagnostic {
    Diagnostic::new(cause).help("export the model again")
}

fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    let missing = || invalid(format_args!("{kind} {index} is out of range, as there are {}", list.len()));
    list.get(index.value()).ok_or_else(missing)
}

fn valid_enum<T: Copy>(value: &Checked<T>, name: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid(format_args!("its `{name}` is not a valid glTF value"))),
    }
}

fn check_finite<'a>(numbers: impl IntoIterator<Item = &'a f32>) -> Result<()> {
    match numbers.into_iter().all(|number| number.is_finite()) {
        true => Ok(()),
        false => Err(invalid("a number is NaN or infinite")),
    }
}
