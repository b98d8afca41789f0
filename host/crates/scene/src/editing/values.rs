//! Writing components and their fields.

use kumiki::abi::manifest::Class;
use kumiki::value::{Kind, NodeId, Reader, Schema, Value, to_bytes};
use kumiki::{Asset, Layer, Object};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use kumiki_sim::Simulation;
use kumiki_world::values::{descend, for_each_leaf, nearly_equal, to_json};
use kumiki_world::{Builtins, TypeKey, World};
use toml_edit::{Document, Item};

use super::Transaction;
use crate::Instances;
use crate::documents::{Address, Operation, TomlValue, has_named_fields, keys_of, to_toml};
use crate::instances::Level;
use crate::template::{ObjectSpec, Template};

const ROUND_TRIP_HELP: &str = "a file cannot clear a field that has a value by default or from a prefab, \
    or undo a mod's change";

/// The names of the fields that lead to a part of a value.
pub(super) type Path = Vec<String>;

/// A table, and the keys that lead to a value in it.
type FieldKeys = (Address, Vec<String>);

/// An object in a template, with the file that this was read from.
pub(super) type Place<'a> = (Asset, &'a Template, usize);

/// What the file must say once it has been read again.
pub(super) struct Check {
    object: Object,
    file: Asset,
    ty: TypeKey,
    wanted: Value,
    paths: Vec<Path>,
}

impl Check {
    pub fn verify(&self, sim: &mut Simulation) -> Result<()> {
        let levels = sim.subsystem::<Instances>().levels(sim.world(), self.object);
        let Some(level) = levels.iter().find(|level| level.file == self.file) else { return Ok(()) };
        let read = file_value(sim, level, self.ty)?;
        let is_misread = |path: &&Path| {
            let (read, wanted) = (at(&read, path), at(&self.wanted, path));
            !differences(read, wanted).is_empty() && !nearly_equal(read, wanted)
        };
        self.paths.iter().find(is_misread).map_or(Ok(()), |path| {
            let found = to_json(at(&read, path), &|handle| sim.world().name_in(handle));
            Err(refusal(
                sim,
                self.file,
                self.ty,
                path,
                diagnostic!("it would read back as {found}").help(ROUND_TRIP_HELP),
            ))
        })
    }
}

impl Level {
    pub(super) fn place(&self) -> Place<'_> {
        (self.file, &self.template, self.index)
    }

    pub(super) fn spec(&self) -> &ObjectSpec {
        &self.template.objects[self.index]
    }
}

impl Transaction<'_> {
    /// Gives the field at `path` the value that it has in `from`, a whole value of the component.
    pub fn set(&mut self, object: Object, ty: TypeKey, from: &Value, path: &[&str]) -> Result<()> {
        let level = self.level(object)?;
        let mut wanted = file_value(self.sim, &level, ty)?;
        copy_field(self.sim.world(), ty, from, &mut wanted, path)?;
        let wanted = complete(self.sim, ty, &wanted)?;
        self.write(&level, ty, wanted).map(drop)
    }

    /// Writes the live value of the field at `path` to one of the object's files. An empty path writes every field
    /// that differs from its files, except run-time state. Returns the names of those that changed, and where
    /// the file has the value.
    pub fn capture(
        &mut self,
        object: Object,
        ty: TypeKey,
        path: &[&str],
        file: Asset,
    ) -> Result<(Vec<String>, FieldKeys)> {
        let (world, instances) = (self.sim.world(), self.sim.subsystem::<Instances>());
        let (levels, name) = (instances.levels(world, object), world.types[ty].name.clone());
        let is_target = instances.write_targets(world, object)?.iter().any(|target| target.file == file);
        let level = levels.iter().find(|level| is_target && level.file == file);
        let level = level.ok_or_else(|| diagnostic!("{} cannot be written to {file}", world.describe(object)))?;
        let parent = levels[0].handles().object(world, levels[0].spec().parent);
        if ty == Builtins::TRANSFORM && world.parent(object).unwrap_or_default() != parent {
            return Err(diagnostic!(
                "{} has another parent than in {file}, so its place would be wrong there",
                world.describe(object)
            )
            .help("change its parent in the editor"));
        }
        let mut live = live_value(world, object, ty)?;
        let mut wanted = file_value(self.sim, level, ty)?;
        let paths = match path {
            [] => self.tuned_fields(&levels[0], ty, &mut live)?,
            path => vec![path.iter().map(|&step| step.to_owned()).collect()],
        };
        for path in &paths {
            let path: Vec<&str> = path.iter().map(String::as_str).collect();
            copy_field(self.sim.world(), ty, &live, &mut wanted, &path)?;
        }
        self.sim.split::<Instances>().0.written = Some((object, ty));
        let fields = self.write(level, ty, wanted)?.iter().map(|path| label(&name, path)).collect();
        Ok((fields, self.field_keys(level.place(), ty, &Vec::from_iter(path.first().map(|&it| it.to_owned())))?))
    }

    /// A value that an outer file or the spawning code sets on this instance does not count as a change.
    fn tuned_fields(&mut self, outermost: &Level, ty: TypeKey, live: &mut Value) -> Result<Vec<Path>> {
        let expected = file_value(self.sim, outermost, ty)?;
        reset_runtime_fields(live, &expected, &self.sim.world().types[ty].definition().schema, Schema::ROOT);
        *live = complete(self.sim, ty, live)?;
        let mut paths = differences(&expected, live);
        let types = &self.sim.world().types;
        let by_code = outermost.overrides.iter().filter(|(name, _)| types.find(Class::Component, name) == Some(ty));
        let by_code: Vec<&String> = by_code.flat_map(|(_, fields)| fields).collect();
        paths.retain(|path| !path.first().is_some_and(|field| by_code.contains(&field)));
        Ok(paths)
    }

    /// Adds a component with its defaults, overwritten by the fields of `value`.
    pub fn attach(&mut self, object: Object, ty: TypeKey, value: &Value) -> Result<()> {
        let (level, world) = (self.level(object)?, self.sim.world());
        if level.spec().component(&world.types[ty].name).is_some() {
            return Err(diagnostic!("{} has a `{}` already", world.describe(object), world.types[ty].name));
        }
        self.revision.is_structural = true;
        let wanted = complete(self.sim, ty, value)?;
        self.write(&level, ty, wanted).map(drop)
    }

    pub fn detach(&mut self, object: Object, ty: TypeKey) -> Result<()> {
        let (level, name) = (self.level(object)?, self.sim.world().types[ty].name.clone());
        let holder = self.sim.world().describe(object);
        if ty == Builtins::TRANSFORM {
            return Err(diagnostic!("every object of a file has a `Transform`"));
        } else if level.spec().component(&name).is_none() {
            return Err(diagnostic!("{holder} has no `{name}` in {}", level.file));
        } else if self.inherited(level.place()).is_some_and(|spec| spec.component(&name).is_some()) {
            return Err(diagnostic!("{holder} has its `{name}` from its prefab").help("disable it, or remove it there"));
        }
        self.revision.is_structural = true;
        self.set_enabled(object, ty, true)?;
        let (address, keys) = self.field_keys(level.place(), ty, &[])?;
        self.perform(level.file, Operation::Put(address, keys, None))
    }

    pub fn set_enabled(&mut self, object: Object, ty: TypeKey, is_enabled: bool) -> Result<()> {
        let (level, name) = (self.level(object)?, self.sim.world().types[ty].name.clone());
        let others = level.spec().disabled.iter().filter(|&known| *known != name).cloned();
        let disabled: Vec<String> = others.chain((!is_enabled).then(|| name.clone())).collect();
        if disabled == level.spec().disabled {
            return Ok(());
        }
        let is_implied = self.inherited(level.place()).unwrap_or_default().disabled == disabled;
        let list = TomlValue::List(disabled.into_iter().map(TomlValue::Text).collect());
        self.put_key(level.place(), "disabled", (!is_implied).then_some(list))
    }

    pub fn set_active(&mut self, object: Object, is_active: bool) -> Result<()> {
        let level = self.level(object)?;
        let is_implied = self.inherited(level.place()).is_none_or(|spec| spec.active) == is_active;
        self.put_key(level.place(), "active", (!is_implied).then(|| TomlValue::Bare(is_active.to_string())))
    }

    /// Writes the fields in which `wanted` differs from what the file says, and returns their paths.
    pub(super) fn write(&mut self, level: &Level, ty: TypeKey, wanted: Value) -> Result<Vec<Path>> {
        let mut paths = differences(&file_value(self.sim, level, ty)?, &wanted);
        let is_new = level.spec().component(&self.sim.world().types[ty].name).is_none();
        if is_new && (paths.is_empty() || has_named_fields(&wanted)) {
            let bare = if has_named_fields(&wanted) { Value::Record(Vec::new()) } else { wanted.clone() };
            self.put_live(level, ty, &[], &bare)?;
        }
        for path in &paths {
            self.put_live(level, ty, path, at(&wanted, path))?;
        }
        self.references.leave_alone(level, ty);
        let object = level.objects[level.index];
        self.checks.push(Check { object, file: level.file, ty, wanted, paths: paths.clone() });
        paths.extend((is_new && paths.is_empty()).then(Path::new));
        Ok(paths)
    }

    fn put_live(&mut self, level: &Level, ty: TypeKey, path: &[String], value: &Value) -> Result<()> {
        let written = self.live_to_toml(level, value).and_then(|value| self.put_field(level.place(), ty, path, value));
        written.map_err(|cause| refusal(self.sim, level.file, ty, path, cause))
    }

    /// Removing a component's last field does not remove the component.
    pub(super) fn put_field(
        &mut self,
        place: Place<'_>,
        ty: TypeKey,
        path: &[String],
        value: Option<TomlValue>,
    ) -> Result<()> {
        let ((address, keys), is_removal) = (self.field_keys(place, ty, path)?, value.is_none());
        let component = keys[..keys.len() - path.len()].to_vec();
        self.perform(place.0, Operation::Put(address, keys, value))?;
        let name = &self.sim.world().types[ty].name;
        let is_needed = is_removal && self.inherited(place).is_none_or(|spec| spec.component(name).is_none());
        if is_needed && self.with_table(place.0, address, |_, table| Ok(item_at(table, &component).is_none()))? {
            self.perform(place.0, Operation::Put(address, component, Some(TomlValue::Table(Vec::new()))))?;
        }
        Ok(())
    }

    /// Writes one of the keys that are no component.
    pub(super) fn put_key(
        &mut self,
        place @ (file, template, index): Place<'_>,
        key: &str,
        value: Option<TomlValue>,
    ) -> Result<()> {
        let address = self.address(file, template, index)?;
        let member = self.with_table(file, address, |_, table| member_key(place, table))?;
        self.perform(file, Operation::Put(address, member.into_iter().chain([key.to_owned()]).collect(), value))
    }

    /// The object as its prefab has it.
    pub(super) fn inherited(&self, (_, template, index): Place<'_>) -> Option<ObjectSpec> {
        let origin = template.origin_of(index)?;
        let prefab = self.sim.subsystem::<Instances>().prefab_cache.last_read(origin.prefab?)?;
        prefab.objects.get(index - origin.index).cloned()
    }

    fn with_table<R>(
        &mut self,
        file: Asset,
        address: Address,
        read: impl FnOnce(&World, &Item) -> Result<R>,
    ) -> Result<R> {
        let document = self.document(file)?;
        let text = document.blocks[document.place_of(address.block)?].text.clone();
        let parsed = Document::parse(&*text).map_err(|error| Diagnostic::new(error.message()))?;
        read(self.sim.world(), address.find(parsed.as_item())?)
    }

    /// The keys from the object's table down to the field, in the file's own spelling where it has one.
    pub(super) fn field_keys(
        &mut self,
        place @ (file, template, index): Place<'_>,
        ty: TypeKey,
        path: &[String],
    ) -> Result<FieldKeys> {
        let address = self.address(file, template, index)?;
        self.with_table(file, address, |world, table| {
            let (mut keys, store) = (Vec::from_iter(member_key(place, table)?), &world.types[ty]);
            let is_type = |name: &str| world.types.find(Class::Component, name) == Some(ty);
            let written = keys_of(item_at(table, &keys)).find_map(|key| {
                let name = key.replace('-', "_");
                let within =
                    || keys_of(item_at(table, &keys)?.get(key)).find(|inner| is_type(&format!("{name}.{inner}")));
                if is_type(&name) { Some(vec![key]) } else { Some(vec![key, within()?]) }
            });
            keys.extend(written.unwrap_or_else(|| store.name.split('.').collect()).into_iter().map(str::to_owned));
            let mut node = Schema::ROOT;
            for step in path {
                let Kind::Record { fields, .. } = &store.definition().schema.unboxed(node).kind else {
                    keys.push(step.clone());
                    continue;
                };
                let field = fields.iter().find(|field| field.name == *step).context("the type has no such field")?;
                let former = field.was.iter().filter(|&was| fields.iter().all(|other| other.name != *was));
                let is_written = |&key: &&String| item_at(table, &keys).is_some_and(|it| it.get(key).is_some());
                keys.push([step].into_iter().chain(former).find(is_written).unwrap_or(step).clone());
                node = field.node;
            }
            Ok((address, keys))
        })
    }
}

fn item_at<'t>(table: &'t Item, keys: &[String]) -> Option<&'t Item> {
    keys.iter().try_fold(table, |item, key| item.get(key))
}

/// A key such as `"/wheel"`, if the object is a member of a prefab instance.
fn member_key((_, template, index): Place<'_>, table: &Item) -> Result<Option<String>> {
    let Some(root) = template.origin_of(index).map(|it| it.index).filter(|&root| root != index) else {
        return Ok(None);
    };
    let leads_there = |key: &&str| key.strip_prefix('/').and_then(|path| template.member(root, path)) == Some(index);
    let written = keys_of(Some(table)).filter(leads_there).last().map(str::to_owned);
    let key = written.or_else(|| Some(format!("/{}", template.member_path(root, index)?)));
    key.map(Some).ok_or_else(|| diagnostic!("the object has no unique name in its prefab").help("give it one"))
}

fn label(type_name: &str, path: &[String]) -> String {
    path.iter().fold(type_name.to_owned(), |text, step| format!("{text}.{step}"))
}

fn refusal(sim: &Simulation, file: Asset, ty: TypeKey, path: &[String], cause: Diagnostic) -> Diagnostic {
    let cause = cause.context(format_args!("cannot write `{}`", label(&sim.world().types[ty].name, path)));
    cause.in_file(sim.assets().sources().display_path(&file.name()))
}

pub(super) fn at<'v>(value: &'v Value, path: &[String]) -> &'v Value {
    path.iter().fold(value, |value, field| value.field(field).unwrap_or(&Value::Keep))
}

fn live_value(world: &World, object: Object, ty: TypeKey) -> Result<Value> {
    let name = &world.types[ty].name;
    if world.types[ty].is_absent() {
        return Err(diagnostic!("the plugin of `{name}` is not running").help("write it once the plugin is loaded"));
    }
    let value = world.value(object, ty).ok_or_else(|| diagnostic!("{} has no `{name}`", world.describe(object)))?;
    Ok(without_dead_handles(world, value.map_err(|failure| diagnostic!("`{name}` panicked {failure}"))?))
}

/// The component's whole value, as a file gives it.
pub(super) fn file_value(sim: &mut Simulation, level: &Level, ty: TypeKey) -> Result<Value> {
    let world = sim.world();
    let is_it = |name: &str| world.types.find(Class::Component, name) == Some(ty);
    let component = level.spec().components.iter().find(|component| is_it(&component.type_name));
    let said = component.map_or(Value::Keep, |component| level.handles().value(world, component));
    complete(sim, ty, &said)
}

/// Fills in what a value leaves out. Builds the component, since only its type knows the defaults.
pub(super) fn complete(sim: &mut Simulation, ty: TypeKey, value: &Value) -> Result<Value> {
    let world = sim.world_mut();
    let encoded = world.stage(ty, &to_bytes(value)).ok().and_then(|staged| {
        let encoded = world.encode_staged(&staged);
        world.discard(staged);
        encoded
    });
    let encoded = encoded.ok_or_else(|| diagnostic!("`{}` panicked while being created", world.types[ty].name))?;
    Ok(without_dead_handles(world, Reader::new(&encoded).read_new()))
}

/// Gives the fields that are marked as run-time state the values that the file has, or their defaults.
fn reset_runtime_fields(live: &mut Value, file: &Value, schema: &Schema, node: NodeId) {
    match (live, &schema.unboxed(node).kind) {
        (Value::Record(values), Kind::Record { fields, .. }) => {
            for (name, value) in values {
                let (field, file) =
                    (fields.iter().find(|field| field.name == *name), file.field(name).unwrap_or(&Value::Keep));
                match field {
                    Some(field) if field.is_runtime => value.clone_from(file),
                    Some(field) => reset_runtime_fields(value, file, schema, field.node),
                    None => {}
                }
            }
        }
        (Value::List(items), &Kind::List(item)) => {
            let written = if let Value::List(written) = file { &written[..] } else { &[] };
            for (index, value) in items.iter_mut().enumerate() {
                reset_runtime_fields(value, written.get(index).unwrap_or(&Value::Keep), schema, item);
            }
        }
        _ => {}
    }
}

fn without_dead_handles(world: &World, mut value: Value) -> Value {
    for_each_leaf(&mut value, &mut |leaf| match leaf {
        Value::Object(object) if !world.objects.is_alive(*object) => *object = Object::NONE,
        Value::Layer(layer) if world.layers.get(*layer).is_none() => *layer = Layer::NONE,
        _ => {}
    });
    value
}

/// If `to` has no such path, as with a shorter list or another variant, copies the enclosing value instead.
pub(super) fn copy_field(world: &World, ty: TypeKey, from: &Value, to: &mut Value, path: &[&str]) -> Result<()> {
    let (name, schema): (&str, &Schema) = (&world.types[ty].name, &world.types[ty].definition().schema);
    let field = descend(&mut from.clone(), schema, name, path, |value, _, _| Ok(std::mem::take(value)))?;
    let copied = descend(to, schema, name, path, |value, _, _| Ok(std::mem::replace(value, field)));
    copied.map(drop).or_else(|_| copy_field(world, ty, from, to, &path[..path.len() - 1]))
}

/// The paths of the fields whose TOML would differ.
pub(super) fn differences(old: &Value, new: &Value) -> Vec<Path> {
    if let (Value::Record(fields), true) = (new, has_named_fields(new)) {
        let within = |(name, new): &(String, Value)| {
            let (name, paths) = (name.clone(), differences(old.field(name).unwrap_or(&Value::Keep), new));
            paths.into_iter().map(move |path| [vec![name.clone()], path].concat())
        };
        return fields.iter().flat_map(within).collect();
    }
    // Compare as TOML, to ignore rounding and NaN. Values with handles are compared as they are.
    let as_toml = |value| to_toml(value, &|_| Err(Diagnostic::new(""))).ok();
    let is_same = old == new || as_toml(new).is_some_and(|new| Some(new) == as_toml(old));
    if is_same { Vec::new() } else { vec![Vec::new()] }
}
