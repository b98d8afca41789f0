//! Writes live values back to the file that an object came from. The new text is parsed and checked before it is saved.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use kumiki::abi::manifest::Class;
use kumiki::value::{Reader, Schema, Value, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_assets::Source;
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use kumiki_sim::{Core, Simulation};
use kumiki_world::values::{descend, for_each_leaf, nearly_equal, to_json};
use kumiki_world::{TypeKey, World};

use super::origins::Level;
use super::{Handles, Instances};
use crate::template::writing::{ComponentPath, TextFile, TomlValue, has_named_fields, to_toml};
use crate::template::{Template, TemplateContext};

const ROUND_TRIP_HELP: &str = "a file cannot clear a field that has a value by default or from a prefab, \
    distinguish objects with the same name, or undo a mod's change";

pub struct Written {
    pub file: String,
    /// The line of the first change.
    pub line: Option<usize>,
    /// Each as `Type.field`. Empty if the file already had these values.
    pub fields: Vec<String>,
}

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "wrote {} to {}:{line}", self.fields.join(", "), self.file),
            None => write!(out, "{} has these values already", self.file),
        }
    }
}

/// An owned copy of a [`Level`], which does not borrow the simulation.
struct Instance {
    file: Asset,
    template: Rc<Template>,
    objects: Vec<Object>,
    layers: Vec<Layer>,
    index: usize,
}

impl Instance {
    fn of(level: &Level<'_>) -> Self {
        let Handles { file, objects, layers, .. } = level.handles();
        Self {
            file,
            template: Rc::clone(&level.template),
            objects: objects.to_vec(),
            layers: layers.to_vec(),
            index: level.index,
        }
    }

    fn to_toml(&self, world: &World, value: &Value) -> Result<Option<TomlValue>> {
        to_toml(value, &|handle| {
            let Some(name) = world.name_in(handle) else { return Ok(None) };
            let own = self.objects.iter().position(|&object| Value::Object(object) == *handle);
            let name = own.map_or(Some(name), |index| self.template.name_for(index)).filter(|name| !name.is_empty());
            name.map(Some)
                .ok_or_else(|| diagnostic!("it refers to an object without a unique name").help("give that object one"))
        })
    }
}

/// Writes the field at `path` to one of the [`Instances::write_targets`]. An empty path writes every field that differs
/// from the object's files. Call it between frames. On error, neither the file nor the world has changed.
pub fn write_back(sim: &mut Simulation, object: Object, ty: TypeKey, path: &[&str], file: Asset) -> Result<Written> {
    let (instances, mut core) = sim.split::<Instances>();
    let written = instances.write_file(&mut core, object, ty, path, file)?;
    if written.line.is_some() {
        // Reload now: by the time the watcher notices, gameplay may have changed the values, and they would be reset.
        core.assets.refresh::<Source>(file);
        instances.written = Some((object, ty));
        sim.assets_changed(&[file]);
        sim.split::<Instances>().0.written = None;
    }
    Ok(written)
}

impl Instances {
    fn write_file(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        ty: TypeKey,
        path: &[&str],
        file: Asset,
    ) -> Result<Written> {
        let is_target = self.write_targets(core.world, object)?.iter().any(|target| target.file == file);
        let instance =
            self.levels(core.world, object).iter().find(|level| is_target && level.file == file).map(Instance::of);
        let instance =
            instance.ok_or_else(|| diagnostic!("{} cannot be written to {file}", core.world.describe(object)))?;
        let disk = self.open_unchanged(core, &instance)?;
        let given = file_value(core, &instance, &instance.template, ty)?;
        let wanted = self.value_to_write(core, object, ty, path, given.clone())?;
        let mut changes = differences(core, &instance, &given, &wanted);
        let (name, shown) = (core.world.types[ty].name.clone(), disk.path.display().to_string());
        let label = |path: &[String]| [std::slice::from_ref(&name), path].concat().join(".");
        let refuse = |path: &[String], cause: Diagnostic| {
            cause.context(format_args!("cannot write `{}`", label(path))).in_file(&shown)
        };
        let would_be_wrong = |error: Diagnostic| error.context("nothing is written, because the file would be invalid");

        let mut text = disk.text.clone();
        for path in &changes {
            put(core, &instance, ty, &mut text, path, at(&wanted, path)).map_err(|cause| refuse(path, cause))?;
        }
        let mut template = self.template_of(core, &instance, &disk, &text).map_err(would_be_wrong)?;
        // The component was added at run time and has only defaults, or its last key has just been removed.
        if template.objects[instance.index].component(&name).is_none() {
            let bare = if has_named_fields(&wanted) { Value::Record(Vec::new()) } else { wanted.clone() };
            put(core, &instance, ty, &mut text, &[], &bare).map_err(|cause| refuse(&[], cause))?;
            template = self.template_of(core, &instance, &disk, &text).map_err(would_be_wrong)?;
            template.objects[instance.index].component(&name).ok_or_else(|| refuse(&[], diagnostic!("it is empty")))?;
            changes.extend(changes.is_empty().then(Vec::new));
        }
        let read_back = file_value(core, &instance, &template, ty)?;
        let mut misread = differences(core, &instance, &read_back, &wanted).into_iter();
        if let Some(path) = misread.find(|path| !nearly_equal(at(&read_back, path), at(&wanted, path))) {
            let found = to_json(at(&read_back, &path), &|handle| core.world.name_in(handle));
            return Err(refuse(&path, diagnostic!("it would read back as {found}").help(ROUND_TRIP_HELP)));
        }
        let line = first_changed_line(&disk.text, &text);
        if line.is_some() {
            disk.replace(&text)?;
        }
        Ok(Written { line, fields: changes.iter().map(|path| label(path)).collect(), file: shown })
    }

    /// Fails if the file has changed since the game read it, unless its template is the same, as after a comment edit.
    fn open_unchanged(&mut self, core: &mut Core<'_>, instance: &Instance) -> Result<TextFile> {
        let (folders, path) = (core.assets.folders(), &*instance.file.name());
        let shown = core.assets.sources().display_path(path);
        if core.assets.sources().is_imported_prefab(path) || folders.carried(path).is_some() {
            return Err(diagnostic!("{shown} comes from an importer or a plugin, so it cannot be written")
                .help("write to the scene"));
        }
        let disk = TextFile::read(&folders.locate(path).context(format_args!("{shown}"))?)?;
        match self.template_of(core, instance, &disk, &disk.text) {
            Ok(template) if template.is_equivalent(&instance.template) => Ok(disk),
            Ok(_) => Err(diagnostic!("{shown} has changed since the game read it")
                .help("write again once the game has reloaded it")),
            Err(error) => Err(diagnostic!("{error}").help("nothing is written until the file is fixed")),
        }
    }

    /// Returns the file's value, `wanted`, with the live values to write copied into it.
    fn value_to_write(
        &mut self,
        core: &mut Core<'_>,
        object: Object,
        ty: TypeKey,
        path: &[&str],
        mut wanted: Value,
    ) -> Result<Value> {
        let live = live_value(core, object, ty)?;
        if !path.is_empty() {
            return copy_field(core, ty, &live, &mut wanted, path).map(|()| wanted);
        }
        // A value that an outer file or the spawning code sets on this instance does not count as a change.
        let levels = self.levels(core.world, object);
        let overrides = levels[0].overrides.into_iter().flatten();
        let of_type = overrides.filter(|(name, _)| core.world.types.find(Class::Component, name) == Some(ty));
        let set_by_code: Vec<String> = of_type.flat_map(|(_, fields)| fields.clone()).collect();
        let outermost = Instance::of(&levels[0]);
        let expected = file_value(core, &outermost, &outermost.template, ty)?;
        for path in differences(core, &outermost, &expected, &live) {
            if !path.first().is_some_and(|field| set_by_code.contains(field)) {
                copy_field(core, ty, &live, &mut wanted, &path.iter().map(String::as_str).collect::<Vec<_>>())?;
            }
        }
        Ok(wanted)
    }

    /// Parses `text` as the file's contents. Returns the template, or the first error.
    fn template_of(
        &mut self,
        core: &mut Core<'_>,
        instance: &Instance,
        disk: &TextFile,
        text: &str,
    ) -> Result<Template> {
        let source = Arc::new(Source::from_text(&disk.path, text.to_owned())?);
        let (cx, prefab_cache) = (TemplateContext::new(core.assets, core.world), &mut self.prefab_cache);
        let (template, errors) = match instance.template.layers.is_empty() {
            true => prefab_cache.prefab_from(instance.file, &source, cx),
            false => prefab_cache.scene(&source, cx, &|name| super::is_persistent(core.world, name)),
        };
        errors.into_iter().next().map_or(Ok(template), Err)
    }
}

fn at<'v>(value: &'v Value, path: &[String]) -> &'v Value {
    path.iter().fold(value, |value, field| value.field(field).unwrap_or(&Value::Keep))
}

fn first_changed_line(old: &str, new: &str) -> Option<usize> {
    (old != new).then(|| old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count() + 1)
}

fn put(
    core: &Core<'_>,
    instance: &Instance,
    ty: TypeKey,
    text: &mut String,
    path: &[String],
    value: &Value,
) -> Result<()> {
    let address = ComponentPath {
        template: &instance.template,
        index: instance.index,
        type_name: &core.world.types[ty].name,
        schema: &core.world.types[ty].definition().schema,
        is_type: &|name| core.world.types.find(Class::Component, name) == Some(ty),
    };
    address.put(text, path, instance.to_toml(core.world, value)?.as_ref())
}

fn live_value(core: &Core<'_>, object: Object, ty: TypeKey) -> Result<Value> {
    let name = &core.world.types[ty].name;
    if core.world.types[ty].is_absent() {
        return Err(diagnostic!("the plugin of `{name}` is not running").help("write it once the plugin is loaded"));
    }
    let value =
        core.world.value(object, ty).ok_or_else(|| diagnostic!("{} has no `{name}`", core.world.describe(object)))?;
    Ok(without_dead_handles(core, value.map_err(|failure| diagnostic!("`{name}` panicked {failure}"))?))
}

/// The object's full component value in a template. Builds the component, since only its type knows the defaults.
fn file_value(core: &mut Core<'_>, instance: &Instance, template: &Template, ty: TypeKey) -> Result<Value> {
    let handles = Handles { file: instance.file, template, objects: &instance.objects, layers: &instance.layers };
    let is_it = |name: &str| core.world.types.find(Class::Component, name) == Some(ty);
    let component = template.objects[instance.index].components.iter().find(|component| is_it(&component.type_name));
    let said = component.map_or(Value::Keep, |component| handles.value(core.world, component));
    let encoded = core.world.stage(ty, &to_bytes(&said)).ok().and_then(|staged| {
        let encoded = core.world.encode_staged(&staged);
        core.world.discard(staged);
        encoded
    });
    let encoded = encoded.ok_or_else(|| diagnostic!("`{}` panicked while being created", core.world.types[ty].name))?;
    Ok(without_dead_handles(core, Reader::new(&encoded).read_new()))
}

fn without_dead_handles(core: &Core<'_>, mut value: Value) -> Value {
    for_each_leaf(&mut value, &mut |leaf| match leaf {
        Value::Object(object) if !core.world.objects.is_alive(*object) => *object = Object::NONE,
        Value::Layer(layer) if core.world.layers.get(*layer).is_none() => *layer = Layer::NONE,
        _ => {}
    });
    value
}

/// If `to` has no such path, as with a shorter list or another variant, copies the enclosing value instead.
fn copy_field(core: &Core<'_>, ty: TypeKey, from: &Value, to: &mut Value, path: &[&str]) -> Result<()> {
    let (name, schema): (&str, &Schema) = (&core.world.types[ty].name, &core.world.types[ty].definition().schema);
    let field = descend(&mut from.clone(), schema, name, path, |value, _, _| Ok(std::mem::take(value)))?;
    let copied = descend(to, schema, name, path, |value, _, _| Ok(std::mem::replace(value, field)));
    copied.map(drop).or_else(|_| copy_field(core, ty, from, to, &path[..path.len() - 1]))
}

/// The paths of the fields whose TOML would differ.
fn differences(core: &Core<'_>, instance: &Instance, old: &Value, new: &Value) -> Vec<Vec<String>> {
    if let (Value::Record(fields), true) = (new, has_named_fields(new)) {
        let within = |(name, new): &(String, Value)| {
            let (name, paths) =
                (name.clone(), differences(core, instance, old.field(name).unwrap_or(&Value::Keep), new));
            paths.into_iter().map(move |path| [vec![name.clone()], path].concat())
        };
        return fields.iter().flat_map(within).collect();
    }
    let mut has_handles = false;
    for_each_leaf(&mut new.clone(), &mut |leaf| has_handles |= matches!(leaf, Value::Object(_)));
    // Compare as TOML, to ignore rounding and NaN. Handles are exempt: different objects can share a name.
    let as_toml = |value| instance.to_toml(core.world, value).ok();
    let is_same = old == new || (!has_handles && as_toml(new).is_some_and(|new| Some(new) == as_toml(old)));
    if is_same { Vec::new() } else { vec![Vec::new()] }
}
