//! Writes values into a scene or prefab file, and leaves every other byte unchanged.

mod file;
mod splicing;
mod toml_value;

pub use file::TextFile;
use kumiki::value::{Kind, NodeId, Schema, Value};
use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use splicing::Cursor;
use toml_edit::{Document, Item};
pub use toml_value::{TomlValue, to_toml};

use super::names::find_member;
use super::{Target, Template};

/// One component of one object, as a file addresses it.
pub struct ComponentPath<'a> {
    pub template: &'a Template,
    /// An index into the template's objects.
    pub index: usize,
    pub type_name: &'a str,
    pub schema: &'a Schema,
    /// Whether a name refers to the type. Former names do too.
    pub is_type: &'a dyn Fn(&str) -> bool,
}

impl ComponentPath<'_> {
    /// Sets the field at `path` to `value` in `text`, or removes it if `value` is `None`.
    pub fn put(&self, text: &mut String, path: &[String], value: Option<&TomlValue>) -> Result<()> {
        // Each iteration adds or removes one key. Reparsing is slower than tracking offsets, but is robust.
        loop {
            let document = Document::parse(text.as_str()).map_err(|error| Diagnostic::new(error.message()))?;
            let ordinal = self.template.origin_of(self.index).and_then(|origin| origin.ordinal);
            let entry = ordinal.map_or(Some(document.as_item()), |ordinal| document.get("object")?.get(ordinal));
            let entry = entry.context("the object is not there")?;
            let splices = Cursor::new(text, entry).put(&self.keys(entry, path)?, value)?;
            if splices.is_empty() {
                return Ok(());
            }
            splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
        }
    }

    /// The keys from the object's table down to the field, using the file's existing spelling where it has one.
    fn keys(&self, entry: &Item, path: &[String]) -> Result<Vec<String>> {
        let mut keys = Vec::from_iter(self.member_key(entry)?);
        let at = |keys: &[String]| keys.iter().try_fold(entry, |item, key| item.get(key));
        let written = keys_of(at(&keys)).find_map(|key| {
            let name = key.replace('-', "_");
            let within = || keys_of(at(&keys)?.get(key)).find(|inner| (self.is_type)(&format!("{name}.{inner}")));
            if (self.is_type)(&name) { Some(vec![key]) } else { Some(vec![key, within()?]) }
        });
        keys.extend(written.unwrap_or_else(|| self.type_name.split('.').collect()).into_iter().map(str::to_owned));
        let mut node: NodeId = Schema::ROOT;
        for step in path {
            let Kind::Record { fields, .. } = &self.schema.unboxed(node).kind else {
                keys.push(step.clone());
                continue;
            };
            let field = fields.iter().find(|field| field.name == *step).context("the type has no such field")?;
            let former = field.was.iter().filter(|&was| fields.iter().all(|other| other.name != *was));
            let written =
                [step].into_iter().chain(former).find(|&key| at(&keys).is_some_and(|it| it.get(key).is_some()));
            keys.push(written.unwrap_or(step).clone());
            node = field.node;
        }
        Ok(keys)
    }

    /// A key such as `"/wheel"`, if the object is a member of a prefab instance.
    fn member_key(&self, entry: &Item) -> Result<Option<String>> {
        let (template, index) = (self.template, self.index);
        let Some(root) = template.origin_of(index).map(|it| it.index).filter(|&root| root != index) else {
            return Ok(None);
        };
        let leads_there =
            |key: &&str| key.strip_prefix('/').and_then(|path| template.member(root, path)) == Some(index);
        let written = keys_of(Some(entry)).filter(leads_there).last().map(str::to_owned);
        let key = written.or_else(|| Some(format!("/{}", template.member_path(root, index)?)));
        key.map(Some).ok_or_else(|| diagnostic!("the object has no unique name in its prefab").help("give it one"))
    }
}

fn keys_of(item: Option<&Item>) -> impl Iterator<Item = &str> {
    item.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter().map(|(key, _)| key))
}

impl Template {
    /// The shortest path that leads from the root of a prefab instance to one of its members.
    pub fn member_path(&self, root: usize, index: usize) -> Option<String> {
        let name = Some(&self.objects[index].name).filter(|name| !name.is_empty())?;
        if self.member(root, name) == Some(index) {
            return Some(name.clone());
        }
        let parent = Target::of_object(self.objects[index].parent).internal();
        let outer = [self.objects[index].owner, parent].into_iter().flatten().filter(|&it| it > root && it < index);
        let mut paths = outer.filter_map(|outer| Some(format!("{}/{name}", self.member_path(root, outer)?)));
        paths.find(|path| self.member(root, path) == Some(index))
    }

    /// How the file refers to one of its objects: by name, or by path if another object with that name comes first.
    pub fn name_for(&self, index: usize) -> Option<String> {
        let name = &self.objects[index].name;
        let same_name = (0..self.objects.len()).filter(|&other| self.objects[other].name == *name);
        if same_name.min_by_key(|&other| self.objects[other].layer) == Some(index) {
            return Some(name.clone()).filter(|name| !name.is_empty());
        }
        let root = self.origin_of(index).map(|origin| origin.index).filter(|&root| root != index)?;
        Some(format!("{}/{}", self.name_for(root)?, self.member_path(root, index)?))
    }

    fn member(&self, root: usize, path: &str) -> Option<usize> {
        find_member(root, path, |index| {
            let object = &self.objects[index];
            (&object.name, object.members, object.parent)
        })
    }
}

/// Whether the value is a record with named fields, which a file can set or omit individually.
pub fn has_named_fields(value: &Value) -> bool {
    matches!(value, Value::Record(fields) if fields.first().is_none_or(|(name, _)| name != "0"))
}
