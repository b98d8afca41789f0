//! A TOML file, and errors that point into it.

use std::path::{Path, PathBuf};

use kumiki::value::{Field, Reader, Schema, Value, to_bytes};
use toml_edit::{Document, Item, TableLike};

use crate::files::read_text;
use crate::problems::did_you_mean;
use crate::values::{Conformer, Names, NoNames, Step, from_toml};

/// A larger file is refused without being read.
const SIZE_LIMIT: u64 = 64 << 20;

/// The format of a file that does not give one.
const FORMAT_VERSION: i64 = 1;

/// More errors than this would only bury the first.
const ERROR_LIMIT: usize = 20;

pub struct Source {
    path: PathBuf,
    document: Document<String>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = read_text(path, SIZE_LIMIT).map_err(|error| error.to_string())?;
        let document = Document::parse(text.clone()).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let written = text.lines().nth(line_of(&text, offset) - 1).unwrap_or_default().trim();
            let written: String = written.chars().take(80).map(visible).collect();
            format!(
                "{}: this is not valid TOML ({}): {written}",
                place(path, &text, offset),
                error.message().replace('\n', "; ")
            )
        })?;
        let source = Self { path: path.to_owned(), document };
        match source.root().get("format") {
            Some(format) if format.as_integer() != Some(FORMAT_VERSION) => Err(format!(
                "{}: this engine reads `format = {FORMAT_VERSION}` only; update the engine",
                source.place(offset_of(source.root(), "format"))
            )),
            _ => Ok(source),
        }
    }

    pub fn root(&self) -> &dyn TableLike {
        self.document.as_table()
    }

    /// `file:line`.
    pub fn place(&self, offset: usize) -> String {
        place(&self.path, self.document.raw(), offset)
    }
}

/// Where a key of the table is written.
pub fn offset_of(table: &dyn TableLike, key: &str) -> usize {
    table.key(key).and_then(toml_edit::Key::span).map_or(0, |span| span.start)
}

/// Spells out a character that would pass for a space or move the cursor, since it may be the mistake.
fn visible(character: char) -> String {
    let is_hidden = (character.is_whitespace() || character.is_control()) && !matches!(character, ' ' | '\t');
    if is_hidden { character.escape_default().to_string() } else { character.to_string() }
}

fn line_of(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn place(path: &Path, text: &str, offset: usize) -> String {
    format!("{}:{}", path.display(), line_of(text, offset))
}

/// Reads values out of a source, and collects what is wrong with them.
pub struct Checker<'a> {
    pub source: &'a Source,
    errors: Vec<String>,
}

impl<'a> Checker<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, errors: Vec::new() }
    }

    pub fn error(&mut self, offset: usize, message: impl std::fmt::Display) {
        if self.errors.len() < ERROR_LIMIT {
            self.errors.push(format!("{}: {message}", self.source.place(offset)));
        }
    }

    /// Whether looking for more errors is wasted work.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= ERROR_LIMIT
    }

    pub fn finish<T>(self, value: T) -> Result<T, Vec<String>> {
        if self.errors.is_empty() { Ok(value) } else { Err(self.errors) }
    }

    pub fn unknown_key<'k>(&mut self, table: &dyn TableLike, key: &str, known: impl IntoIterator<Item = &'k str>) {
        self.error(offset_of(table, key), format_args!("unknown key `{key}`{}", did_you_mean(key, known)));
    }

    /// The value under `key`, fitted to `schema`. `name` is what errors call it.
    pub fn value(&mut self, table: &dyn TableLike, key: &str, name: &str, schema: &Schema, names: &dyn Names) -> Value {
        let Some(item) = table.get(key) else { return Value::Keep };
        let mut conformer = Conformer::new(schema, names);
        let value = conformer.conform(from_toml(item), Schema::ROOT);
        for note in conformer.notes {
            if let Some(mistake) = note.mistake(name) {
                self.error(offset_within(item, &note.path).unwrap_or_else(|| offset_of(table, key)), mistake);
            }
        }
        value
    }

    /// The value under `key`, if there is one that fits.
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
            let mut conformer = Conformer::new(&schema, &NoNames);
            given.push((key.to_owned(), conformer.conform(from_toml(item), field.node)));
            for (note, mistake) in conformer.notes.iter().filter_map(|note| Some((note, note.mistake(key)?))) {
                self.error(offset_within(item, &note.path).unwrap_or_else(|| offset_of(table, key)), mistake);
            }
        }
        Reader::new(&to_bytes(&Value::Record(given))).read_new()
    }

    /// The tables written as `[[key]]`, each with where it begins.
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
                format_args!("write each {key} under a line `[[{key}]]`, with two brackets"),
            );
            Vec::new()
        })
    }
}

/// The deepest written key on the way down `path`.
fn offset_within(item: &Item, path: &[Step]) -> Option<usize> {
    let (step, rest) = path.split_first()?;
    let (inner, offset) = match step {
        Step::Field(key) => (item.get(key)?, Some(offset_of(item.as_table_like()?, key))),
        Step::Item(index) => item.get(index).map(|inner| (inner, inner.span().map(|span| span.start)))?,
    };
    offset_within(inner, rest).or(offset)
}
