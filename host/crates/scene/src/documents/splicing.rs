//! Computes the smallest edit to a TOML text that sets or removes a key.
//!
//! toml_edit only supplies the spans. Printing with it would regroup dotted keys and change line endings.

use std::ops::Range;

use kumiki_base::{Diagnostic, Result, diagnostic};
use toml_edit::{Array, Document, Item, Key, Table, Value};

use super::{Address, TomlValue};

/// A range of the text, and its replacement.
type Splice = (Range<usize>, String);

/// In text order. Apply them and call again, until the list is empty.
type Splices = Result<Vec<Splice>>;

/// Sets the value under `keys` in a table of `text`, or removes it if `value` is `None`.
pub fn put(text: &mut String, newline: &str, table: Address, keys: &[String], value: Option<&TomlValue>) -> Result<()> {
    // Each iteration adds or removes one key. Reparsing is slower than tracking offsets, but is robust.
    loop {
        let document = Document::parse(text.as_str()).map_err(|error| Diagnostic::new(error.message()))?;
        let item = table.find(document.as_item())?;
        let splices = Cursor { text, newline, item, container: item, keys: Vec::new() }.put(keys, value)?;
        if splices.is_empty() {
            return Ok(());
        }
        splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    }
}

pub fn keys_of(item: Option<&Item>) -> impl Iterator<Item = &str> {
    item.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter().map(|(key, _)| key))
}

/// An item of a parsed text.
#[derive(Clone)]
struct Cursor<'a> {
    text: &'a str,
    newline: &'a str,
    item: &'a Item,
    /// The nearest table that has a header or braces, and so contains the item's lines or pairs.
    container: &'a Item,
    /// The keys from `container` to the item.
    keys: Vec<&'a str>,
}

impl<'a> Cursor<'a> {
    fn at(&self, item: &'a Item) -> Self {
        Self { item, container: item, keys: Vec::new(), ..*self }
    }

    fn put(&self, keys: &[String], value: Option<&TomlValue>) -> Splices {
        let Some((key, rest)) = keys.split_first() else { return value.map_or(Ok(Vec::new()), |it| self.assign(it)) };
        match (self.child(key), value) {
            (None, None) => Ok(Vec::new()),
            (None, Some(_)) if !self.item.is_table_like() => Err(diagnostic!("the file has no table of fields there")),
            (None, Some(value)) => Ok(vec![self.insert(keys, value)]),
            (Some(_), None) if rest.is_empty() => self.remove(key),
            (Some(child), Some(value)) if rest.is_empty() && !can_become(child.item, value) => self.remove(key),
            (Some(child), _) => child.put(rest, value),
        }
    }

    fn child(&self, key: &str) -> Option<Self> {
        let (key, item) = self.item.as_table_like()?.get_key_value(key)?;
        let keys = [&self.keys[..], &[key.get()]].concat();
        Some(if is_implicit_table(item) { Self { item, keys, ..*self } } else { self.at(item) })
    }

    fn assign(&self, value: &TomlValue) -> Splices {
        match (self.item, value) {
            (item, TomlValue::Table(fields)) if item.is_table_like() => {
                let wanted = fields.iter().map(|(key, value)| (key.as_str(), Some(value)));
                let unwanted = keys_of(Some(item)).filter(|&key| fields.iter().all(|field| field.0 != key));
                for (key, value) in wanted.chain(unwanted.map(|key| (key, None))) {
                    let splices = self.put(&[key.to_owned()], value)?;
                    if !splices.is_empty() {
                        return Ok(splices);
                    }
                }
                Ok(Vec::new())
            }
            (Item::Value(Value::Array(array)), TomlValue::List(items)) if !array.is_empty() => {
                let splices = self.assign_items(items)?;
                Ok(if splices.is_empty() { self.resize(array, items) } else { splices })
            }
            (Item::ArrayOfTables(_), TomlValue::List(items)) => self.assign_items(items),
            (Item::Value(old), value) => {
                Ok(Vec::from_iter(reformat(self.text, old, value).map(|new| (span(old.span()), new))))
            }
            _ => Err(diagnostic!("the file has a table there")),
        }
    }

    fn assign_items(&self, items: &[TomlValue]) -> Splices {
        let pairs = items.iter().enumerate().filter_map(|(index, item)| Some((self.item.get(index)?, item)));
        let splices: Result<Vec<_>, _> = pairs.map(|(old, item)| self.at(old).assign(item)).collect();
        Ok(splices?.concat())
    }

    fn resize(&self, array: &Array, items: &[TomlValue]) -> Vec<Splice> {
        let spans: Vec<Range<usize>> = array.iter().map(|item| span(item.span())).collect();
        if let Some(surplus) = spans.get(items.len()) {
            return vec![self.cut(surplus.clone())];
        }
        let last = &spans[spans.len() - 1];
        items[spans.len()..].iter().map(|item| self.append_after(last.clone(), &item.to_string())).collect()
    }

    /// Inserts a pair after the last of its siblings, in the same style.
    fn insert(&self, keys: &[String], value: &TomlValue) -> Splice {
        let keys = self.keys.iter().copied().chain(keys.iter().map(String::as_str));
        let pair = format!("{} = {value}", keys.map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join("."));
        let last = self.last_pair(self.item).or_else(|| self.last_pair(self.container));
        match (self.container.is_inline_table(), last) {
            (true, Some(last)) => self.append_after(last, &pair),
            (true, None) => {
                let after_brace = span(self.container.span()).start + 1;
                let padding = if self.text[after_brace..].starts_with('}') { " " } else { "" };
                (after_brace..after_brace, format!(" {pair}{padding}"))
            }
            (false, Some(last)) => self.line_after(last, &pair),
            (false, None) => match span(self.container.span()).start {
                header
                    if self.text[header..].starts_with('[')
                        && self
                            .container
                            .as_table()
                            .is_some_and(|it| it.position().is_some_and(|position| position > 0)) =>
                {
                    self.line_after(header..header, &pair)
                }
                _ => (0..0, format!("{pair}{}", self.newline)),
            },
        }
    }

    fn remove(&self, key: &str) -> Splices {
        let Some(child) = self.child(key) else { return Ok(Vec::new()) };
        match (child.item, self.item.as_table_like().and_then(|table| table.key(key))) {
            (item, _) if is_implicit_table(item) => {
                keys_of(Some(item)).next().map_or(Ok(Vec::new()), |key| child.remove(key))
            }
            (Item::Value(value), Some(key)) => Ok(vec![self.cut(self.pair(key, value))]),
            (Item::ArrayOfTables(tables), _) => self.at(&child.item[tables.len() - 1]).remove_table(),
            _ => child.remove_table(),
        }
    }

    /// Removes a table that has a header: first its keys, and then that.
    fn remove_table(&self) -> Splices {
        let start = span(self.item.as_table().and_then(Table::span)).start;
        let header = || start..start + kumiki_assets::sections(&self.text[start..self.line_end(start)])[1].end;
        keys_of(Some(self.item)).next().map_or_else(|| Ok(vec![self.cut(header())]), |key| self.remove(key))
    }

    /// The last `key = value` that is written for a table itself, and not under a later header.
    fn last_pair(&self, table: &Item) -> Option<Range<usize>> {
        let table = table.as_table_like()?;
        let pairs = table.iter().filter_map(|(key, item)| match is_implicit_table(item) {
            true => self.last_pair(item),
            false => Some(self.pair(table.key(key)?, item.as_value()?)),
        });
        pairs.max_by_key(|pair| pair.end)
    }

    /// The span of a pair, from the first of its dotted keys. The parser records only each key's first occurrence.
    fn pair(&self, key: &Key, value: &Value) -> Range<usize> {
        let mut start = span(key.span()).start;
        while let Some(before) = trim_end_blanks(&self.text[..start]).strip_suffix('.').map(trim_end_blanks) {
            start = match before.chars().next_back() {
                Some(quote @ ('"' | '\'')) => before[..before.len() - 1].rfind(quote).unwrap_or(0),
                _ => before.trim_end_matches(|it: char| it.is_alphanumeric() || "_-".contains(it)).len(),
            };
        }
        start..span(value.span()).end
    }

    /// Appends an item or pair inside brackets or braces, on its own line if the last one has its own.
    fn append_after(&self, last: Range<usize>, new: &str) -> Splice {
        let rest = self.text[last.end..self.line_end(last.end)].trim_start().strip_prefix(',').map(str::trim_start);
        let ends_line = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'));
        if ends_line { self.line_after(last, &format!("{new},")) } else { (last.end..last.end, format!(", {new}")) }
    }

    fn line_after(&self, last: Range<usize>, new: &str) -> Splice {
        let (line, end) = (&self.text[self.line_start(last.start)..], self.line_end(last.end));
        let indent = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
        (end..end, format!("{}{indent}{new}", self.newline))
    }

    /// Removes an item or pair with its comma, and also its line unless something else is on it, such as a comment.
    fn cut(&self, Range { mut start, mut end }: Range<usize>) -> Splice {
        let (before, after) = (trim_end_blanks(&self.text[..start]), self.text[end..].trim_start_matches(BLANKS));
        match (before.strip_suffix(','), after.strip_prefix(',')) {
            (_, Some(rest)) => end = self.text.len() - rest.trim_start_matches(BLANKS).len(),
            (Some(rest), None) => start = rest.len(),
            (None, None) => end = self.text.len() - after.len(),
        }
        let line = self.line_start(start)..self.line_end(end);
        if self.text[line.start..start].trim().is_empty() && self.text[end..line.end].trim().is_empty() {
            (start, end) = (line.start, self.text[end..].find('\n').map_or(self.text.len(), |at| end + at + 1));
        }
        (start..end, String::new())
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |at| at + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |at| offset + at)
    }
}

const BLANKS: [char; 2] = [' ', '\t'];

fn trim_end_blanks(text: &str) -> &str {
    text.trim_end_matches(BLANKS)
}

/// Whether it is a table with no header or braces of its own.
fn is_implicit_table(item: &Item) -> bool {
    item.as_table_like().is_some_and(|table| table.is_dotted())
        || item.as_table().is_some_and(|table| table.is_implicit())
}

/// Whether the item can be changed into the value where it stands. `shape.ball.radius = 1` and `[object.shape]` have no
/// one value that "cube" could replace.
fn can_become(item: &Item, value: &TomlValue) -> bool {
    match (item, value) {
        (Item::ArrayOfTables(tables), TomlValue::List(items)) => {
            tables.len() == items.len() && items.iter().all(|item| matches!(item, TomlValue::Table(_)))
        }
        (_, TomlValue::Table(fields)) if is_implicit_table(item) => !fields.is_empty(),
        (Item::Table(_), TomlValue::Table(_)) => true,
        _ => item.is_value() && !is_implicit_table(item),
    }
}

fn span(span: Option<Range<usize>>) -> Range<usize> {
    span.unwrap_or_default()
}

/// Formats the new value in the style of the old. Returns `None` if the text needs no change.
fn reformat(text: &str, old: &Value, new: &TomlValue) -> Option<String> {
    let written = &text[span(old.span())];
    let reformatted = match (old, new) {
        (Value::String(old), TomlValue::Text(new)) if old.value() == new => return None,
        (Value::Integer(old), TomlValue::Bare(new)) if new.parse() == Ok(*old.value()) => return None,
        (Value::Float(old), TomlValue::Bare(new)) if new.parse() == Ok(*old.value()) => return None,
        (Value::Array(old), TomlValue::List(new)) if old.is_empty() && new.is_empty() => return None,
        // Anything between the brackets is a comment, so keep it.
        (Value::Array(old), TomlValue::List(_)) if old.is_empty() && written.contains('#') => {
            new.to_string().strip_suffix(']')?.to_owned() + &written[1..]
        }
        (Value::Float(_), TomlValue::Bare(new)) if written.ends_with(".0") && new.parse::<i64>().is_ok() => {
            format!("{new}.0")
        }
        (_, TomlValue::Text(new))
            if written.starts_with('\'') && !new.contains(|it: char| it == '\'' || it.is_control()) =>
        {
            format!("'{new}'")
        }
        _ => new.to_string(),
    };
    (reformatted != written).then_some(reformatted)
}
