//! Parsed TOML files, and validation with errors that give the file and line.

use std::path::{Path, PathBuf};

use kumiki::Asset;
use kumiki::value::{Field, NodeId, Reader, Schema, Value, to_bytes};
use kumiki_base::files::read_text;
use kumiki_base::{Diagnostic, Result, diagnostic, did_you_mean};
use kumiki_world::values::{Conformer, Names, NoNames, Step, show_path};
use toml_edit::{Document, Item, TableLike};

use super::{AssetData, LoadContext};
use crate::batches::{self, Batch};

/// The newest format version of settings, scenes, prefabs and `mod.toml`. A file without `format` is version 1.
const FORMAT_VERSION: i64 = 1;

pub struct Source {
    path: PathBuf,
    text: String,
    /// Without the objects that are in `batches`.
    document: Document<String>,
    /// Empty except in a large scene. They are valid TOML, and are parsed again for each use.
    batches: Vec<Batch>,
    /// An importer made the text, so its lines mean nothing to the user.
    is_imported: bool,
}

impl AssetData for Source {
    const NOUN: &str = "a prefab";

    fn load(path: &str, cx: &mut LoadContext) -> Result<Self> {
        let text = cx.read_text(path, Self::SIZE_LIMIT)?;
        Self::of_asset(path, cx.display_path(path).as_ref(), text)
    }
}

impl Source {
    /// A larger file is refused without being read.
    pub const SIZE_LIMIT: u64 = 64 << 20;
    /// More errors than this would only bury the first.
    pub const ERROR_LIMIT: usize = 20;

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, read_text(path, Self::SIZE_LIMIT)?, Vec::new())?.check_format_version()
    }

    /// Parses `text` as the content of the asset at `path`. Messages name the file as `shown`.
    pub fn of_asset(path: &str, shown: &Path, text: String) -> Result<Self> {
        let batches = if path.starts_with("scenes/") { batches::split(&text) } else { Vec::new() };
        let source = Self::parse(shown, text, batches)?;
        // In a plugin's own data file, `format` is an ordinary key.
        let is_engine_file = ["scenes/", "prefabs/"].iter().any(|folder| path.starts_with(folder));
        if is_engine_file { source.check_format_version() } else { Ok(source) }
    }

    /// Parses the text of a scene or prefab as if it had been read from `path`.
    pub fn from_text(path: &Path, text: String) -> Result<Self> {
        Self::parse(path, text, Vec::new())?.check_format_version()
    }

    /// A prefab that an importer has made from the file at `path`.
    pub fn imported(path: &Path, text: String) -> Result<Self> {
        Ok(Self { is_imported: true, ..Self::from_text(path, text)? })
    }

    pub fn is_imported(&self) -> bool {
        self.is_imported
    }

    fn parse(path: &Path, text: String, batches: Vec<Batch>) -> Result<Self> {
        let parse = |part: String, start: usize| {
            Document::parse(part).map_err(|error| {
                let offset = start + error.span().map_or(0, |span| span.start);
                let written = text.lines().nth(line_of(&text, offset) - 1).unwrap_or_default().trim();
                let written: String = written.chars().take(80).map(escape_invisible).collect();
                let help = if error.message().contains("escape") { "in a path, write `/` for `\\`" } else { "" };
                let cause = error.message().replace('\n', "; ");
                diagnostic!("this is not valid TOML ({cause}): {written}").help(help).at(path, line_of(&text, offset))
            })
        };
        let document = parse(batches::without_objects(&text, &batches), 0)?;
        if !batches.is_empty() && document.contains_key("object") {
            // Only the whole file shows the two definitions.
            parse(text.clone(), 0)?;
        }
        batches.iter().try_for_each(|batch| parse(batch.text(&text), batch.range.start).map(drop))?;
        Ok(Self { path: path.to_owned(), text, document, batches, is_imported: false })
    }

    fn check_format_version(self) -> Result<Self> {
        let error = match self.root().get("format").map_or(Some(1), Item::as_integer) {
            Some(1..=FORMAT_VERSION) => return Ok(self),
            Some(found @ 1..) => {
                diagnostic!("it has format version {found}, and this engine reads up to {FORMAT_VERSION}")
                    .help("update the engine")
            }
            _ => diagnostic!("`format` is the version of the file's format")
                .help(format!("write `format = {FORMAT_VERSION}`, or remove it")),
        };
        Err(self.locate(offset_of(self.root(), "format"), error))
    }

    pub fn root(&self) -> &dyn TableLike {
        self.document.as_table()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The whole file, converted to match `schema`, and its errors.
    pub fn read_as(&self, schema: &Schema) -> (Value, Vec<Diagnostic>) {
        let (mut checker, name) = (Checker::new(self), &schema.node(Schema::ROOT).name);
        let value = checker.conform(self.document.as_item(), 0, name, Conformer::new(schema, &NoNames), Schema::ROOT);
        (value, checker.errors)
    }

    /// A file is briefly blank while it is being saved.
    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// `file:line`.
    pub fn location(&self, offset: usize) -> String {
        let line = if self.is_imported { String::new() } else { format!(":{}", line_of(self.text(), offset)) };
        format!("{}{line}", self.path.display())
    }

    /// Attaches this file, and the line that contains `offset`, to an error.
    pub fn locate(&self, offset: usize, error: Diagnostic) -> Diagnostic {
        if !self.is_imported {
            return error.at(&self.path, line_of(self.text(), offset));
        }
        // An imported object's name comes first in its table.
        let name = self.text[..offset].rsplit_once("\nname = ").and_then(|(_, rest)| rest.lines().next());
        error.context(format_args!("the object {}", name.unwrap_or("\"\""))).in_file(&self.path)
    }
}

pub fn from_toml(item: &toml_edit::Item) -> Value {
    fn table(table: &dyn toml_edit::TableLike) -> Value {
        Value::Record(table.iter().map(|(key, item)| (key.to_owned(), from_toml(item))).collect())
    }
    fn value(written: &toml_edit::Value) -> Value {
        match written {
            toml_edit::Value::String(text) => Value::Text(text.value().clone()),
            toml_edit::Value::Integer(number) => Value::Int((*number.value()).into()),
            toml_edit::Value::Float(number) => Value::F64(*number.value()),
            toml_edit::Value::Boolean(flag) => Value::Bool(*flag.value()),
            toml_edit::Value::Datetime(moment) => Value::Text(moment.value().to_string()),
            toml_edit::Value::Array(items) => Value::List(items.iter().map(value).collect()),
            toml_edit::Value::InlineTable(fields) => table(fields),
        }
    }
    match item {
        toml_edit::Item::None => Value::Keep,
        toml_edit::Item::Value(written) => value(written),
        toml_edit::Item::Table(fields) => table(fields),
        toml_edit::Item::ArrayOfTables(tables) => Value::List(tables.iter().map(|fields| table(fields)).collect()),
    }
}

/// The byte offset of a table's key in the source text.
pub fn offset_of(table: &dyn TableLike, key: &str) -> usize {
    table.key(key).and_then(toml_edit::Key::span).map_or(0, |span| span.start)
}

/// Escapes a character that looks like a space or moves the cursor, since it may be the cause of the error.
fn escape_invisible(character: char) -> String {
    let is_hidden = (character.is_whitespace() || character.is_control()) && !matches!(character, ' ' | '\t');
    if is_hidden { character.escape_default().to_string() } else { character.to_string() }
}

fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// Reads values from a source, and collects the errors in them.
pub struct Checker<'a> {
    pub source: &'a Source,
    errors: Vec<Diagnostic>,
    error_limit: usize,
    /// Where the batch that is being read starts. The offsets in its tables count from there.
    base: usize,
    /// The assets that the values refer to, each with its field's name and its offset in the source.
    pub assets: Vec<(Asset, String, usize)>,
}

impl<'a> Checker<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, errors: Vec::new(), error_limit: Source::ERROR_LIMIT, base: 0, assets: Vec::new() }
    }

    pub fn with_limit(self, error_limit: usize) -> Self {
        Self { error_limit, ..self }
    }

    pub fn error(&mut self, offset: usize, error: Diagnostic) {
        if self.errors.len() < self.error_limit {
            self.errors.push(self.source.locate(self.in_file(offset), error));
        }
    }

    /// Turns an offset in the table that is being read into one in the file.
    pub fn in_file(&self, offset: usize) -> usize {
        self.base + offset
    }

    /// Visits the objects of a large scene, which [`Self::tables`] does not have.
    pub fn for_each_batched_object(&mut self, mut visit: impl FnMut(&mut Self, &dyn TableLike)) {
        for batch in &self.source.batches {
            let document = Document::parse(batch.text(&self.source.text)).expect("it was parsed when it was loaded");
            self.base = batch.range.start;
            document["object"].as_array_of_tables().into_iter().flatten().for_each(|table| visit(self, table));
        }
        self.base = 0;
    }

    /// Whether the error limit has been reached.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= self.error_limit
    }

    pub fn finish<T>(self, value: T) -> Result<T, Vec<Diagnostic>> {
        if self.errors.is_empty() { Ok(value) } else { Err(self.errors) }
    }

    pub fn unknown_key<'k>(&mut self, table: &dyn TableLike, key: &str, known: impl IntoIterator<Item = &'k str>) {
        self.error(offset_of(table, key), diagnostic!("unknown key `{key}`").help(did_you_mean(key, known)));
    }

    /// The value under `key`, converted to match `schema`. Errors refer to it as `name`.
    pub fn value(&mut self, table: &dyn TableLike, key: &str, name: &str, schema: &Schema, names: &dyn Names) -> Value {
        let Some(item) = table.get(key) else { return Value::Keep };
        self.conform(item, offset_of(table, key), name, Conformer::new(schema, names), Schema::ROOT)
    }

    fn conform(&mut self, item: &Item, start: usize, name: &str, mut conformer: Conformer<'_>, node: NodeId) -> Value {
        let value = conformer.conform(from_toml(item), node);
        let offset = |path: &[Step]| offset_within(item, path).unwrap_or(start);
        for (note, error) in conformer.notes.iter().filter_map(|note| Some((note, note.mistake(name)?))) {
            self.error(offset(&note.path), error);
        }
        self.assets.extend(
            conformer
                .assets
                .iter()
                .map(|(path, asset)| (*asset, show_path(name, &path[..path.len().min(1)]), self.base + offset(path))),
        );
        value
    }

    /// The value under `key`. Returns `None` if it is missing or is not a valid `T`.
    pub fn get<T: Field>(&mut self, table: &dyn TableLike, key: &str) -> Option<T> {
        table.get(key)?;
        let value = self.value(table, key, key, &Schema::of::<T>(), &NoNames);
        (value != Value::Keep).then(|| Reader::new(&to_bytes(&value)).read_new())
    }

    /// Reads the keys of `table` as the fields of a `T`, except those in `others`.
    pub fn fields<T: Field>(&mut self, table: &dyn TableLike, others: &[&str]) -> T {
        let schema = Schema::of::<T>();
        let kumiki::value::Kind::Record { fields, .. } = &schema.node(Schema::ROOT).kind else { return T::initial() };
        let mut given = Vec::new();
        for (key, item) in table.iter().filter(|(key, _)| !others.contains(key)) {
            let Some(field) = fields.iter().find(|field| field.name == key) else {
                self.unknown_key(
                    table,
                    key,
                    others.iter().copied().chain(fields.iter().map(|field| field.name.as_str())),
                );
                continue;
            };
            let conformer = Conformer::new(&schema, &NoNames);
            given.push((key.to_owned(), self.conform(item, offset_of(table, key), key, conformer, field.node)));
        }
        Reader::new(&to_bytes(&Value::Record(given))).read_new()
    }

    /// The tables written as `[[key]]`, each with its offset.
    pub fn tables(&mut self, key: &str) -> Vec<(&'a dyn TableLike, usize)> {
        let root = self.source.root();
        let start = |span: Option<std::ops::Range<usize>>| span.map_or(0, |span| span.start);
        let tables: Option<Vec<(&dyn TableLike, usize)>> = match root.get(key) {
            None => Some(Vec::new()),
            Some(Item::ArrayOfTables(tables)) => {
                Some(tables.iter().map(|table| (table as _, start(table.span()))).collect())
            }
            Some(item) => item.as_array().and_then(|items| {
                items.iter().map(|item| Some((item.as_inline_table()? as _, start(item.span())))).collect()
            }),
        };
        tables.unwrap_or_else(|| {
            self.error(
                offset_of(root, key),
                diagnostic!("write each {key} under a line `[[{key}]]`, with two brackets"),
            );
            Vec::new()
        })
    }
}

/// The offset of the deepest key along `path` that is present in the file.
fn offset_within(item: &Item, path: &[Step]) -> Option<usize> {
    let (step, rest) = path.split_first()?;
    let (inner, offset) = match step {
        Step::Field(key) => (item.get(key)?, Some(offset_of(item.as_table_like()?, key))),
        Step::Item(index) => item.get(index).map(|inner| (inner, inner.span().map(|span| span.start)))?,
    };
    offset_within(inner, rest).or(offset)
}
