//! A model as a prefab, with an object for each of its nodes.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use glam::Vec3;
use kumiki::abi::manifest::Class;
use kumiki::{PrefabObject, Transform, Value};
use kumiki_assets::{AnyAsset, AssetData, AssetKind, Claim, Importer, LoadContext, Source};
use kumiki_base::{Context, Result, diagnostic, did_you_mean, nearest};
use kumiki_importers::model::{ModelFile, Node, decompose, import_with_parts};

use super::prefab;
use crate::SUBSYSTEMS;

pub static IMPORTER: LazyLock<Arc<Importer>> = LazyLock::new(|| {
    Arc::new(Importer {
        names: vec![ModelFile::NOUN.to_owned()],
        endings: vec!["gltf".to_owned(), "glb".to_owned()],
        kind: AssetKind::of::<ModelFile>(),
        is_builtin: true,
        run: Box::new(import_with_parts),
        to_prefab: Some(to_prefab),
    })
});

static BUILTIN_COMPONENTS: LazyLock<Vec<String>> =
    LazyLock::new(|| SUBSYSTEMS.builtin_types().loaded_names(Class::Component).map(str::to_owned).collect());

/// If the claim names a node, the prefab has only that node and what is below it.
fn to_prefab(model: &AnyAsset, &Claim { file, part, .. }: &Claim<'_>, cx: &mut LoadContext) -> Result<Source> {
    let model: &ModelFile = model.downcast_ref().context("it is not a model")?;
    let names = || model.nodes.iter().map(|node| node.unique_name.as_str());
    let missing = || diagnostic!("it has no node `{part}`").help(did_you_mean(part, names()));
    let top = (!part.is_empty()).then(|| model.node(part).ok_or_else(missing)).transpose()?;
    // Nodes with the same mesh name the same asset, so that they are drawn together.
    let (mut first_users, mut meshes) = (HashMap::default(), HashMap::default());
    for part in &model.parts {
        let first = *first_users.entry((part.mesh, part.skin)).or_insert(part.node);
        meshes.insert(part.node, format!("{file}#{}", model.nodes[first].unique_name));
    }
    let mut object_of = |index: usize, transform: Transform| {
        let Node { name, unique_name, components, extras, weights, .. } = &model.nodes[index];
        let mut fields = vec![("name".to_owned(), Value::Text(unique_name.clone()))];
        fields.extend(
            (!weights.is_empty())
                .then(|| ("morph_weights".to_owned(), Value::of(&model.rest.weights[weights.clone()].to_vec()))),
        );
        let mut object = PrefabObject::new(if name.is_empty() { unique_name } else { name }).with(transform);
        object.components.push(("ModelNode".to_owned(), Value::Record(fields)));
        object.components.extend(meshes.get(&index).map(|mesh| with_path("Model", mesh)));
        object.components.extend_from_slice(components);
        add_extras(&mut object, extras.as_ref(), cx);
        object
    };
    let mut root = match top {
        Some(top) => object_of(top, Transform { position: Vec3::ZERO, ..decompose(&model.rest.nodes[top]) }),
        None => PrefabObject::new(Path::new(file).file_stem().unwrap_or_default().to_string_lossy()),
    };
    root.components.push(with_path("ModelRoot", file));
    let (mut objects, mut places) = (vec![root], HashMap::from_iter([(top, 0)]));
    for (index, node) in model.nodes.iter().enumerate().filter(|(_, node)| node.is_in_scene || top.is_some()) {
        if let Some(&parent) = places.get(&node.parent) {
            places.insert(Some(index), objects.len());
            objects.push(object_of(index, node.transform).with_parent(parent));
        }
    }
    add_extras(&mut objects[0], model.extras.as_ref().filter(|_| top.is_none()), cx);
    prefab::source(objects, &cx.display_path(file))
}

fn with_path(component: &str, path: &str) -> (String, Value) {
    (component.to_owned(), Value::Record(vec![("path".to_owned(), Value::Text(path.to_owned()))]))
}

/// Tools keep their own data in `extras` too, so only what is named like a component is taken.
fn add_extras(object: &mut PrefabObject, extras: Option<&Value>, cx: &mut LoadContext) {
    let Some(Value::Record(extras)) = extras else { return };
    extras.iter().for_each(|(key, value)| add_extra(object, key, value, cx));
}

fn add_extra(object: &mut PrefabObject, key: &str, value: &Value, cx: &mut LoadContext) {
    let words: Vec<&str> = key.split('.').map(str::trim).collect();
    let is_type = |word: &str| word.starts_with(char::is_uppercase);
    let length = match (&words[..], value) {
        (["active"], Value::Bool(_) | Value::Int(_)) => {
            return object.inactive = matches!(value, Value::Bool(false) | Value::Int(0));
        }
        (["prefab"], Value::Text(name)) => return name.clone_into(&mut object.prefab),
        ([name, ..], _) if BUILTIN_COMPONENTS.iter().any(|it| it == name) => 1,
        ([name, ..], _) if is_type(name) => {
            let near = nearest(name, BUILTIN_COMPONENTS.iter().map(String::as_str));
            let note = |near| {
                diagnostic!("`{key}` of `{}` is no component", object.name).help(format!("did you mean `{near}`?"))
            };
            return near.map(note).into_iter().for_each(|note| cx.note(note));
        }
        ([_, name, ..], _) if is_type(name) => 2,
        ([plugin], Value::Record(types)) => {
            return types.iter().for_each(|(name, value)| add_extra(object, &format!("{plugin}.{name}"), value, cx));
        }
        _ => return,
    };
    let nested = |value: Value, field: &&str| Value::Record(vec![((*field).to_owned(), value)]);
    let fields = match words[length..].iter().rev().fold(value.clone(), nested) {
        // A custom property in Blender cannot be without a value, and is 1 at first.
        Value::Bool(_) | Value::Int(_) | Value::F64(_) | Value::Option(None) => Value::Keep,
        Value::Text(text) if text.is_empty() => Value::Keep,
        fields => fields,
    };
    object.components.push((words[..length].join("."), fields));
}
