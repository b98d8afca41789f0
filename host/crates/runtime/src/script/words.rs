//! Splitting a script line into words, names and JSON values.

use kumiki_base::{Context, Diagnostic, Result, diagnostic};
use kumiki_sim::inspect::Target;
use serde_json::Value as Json;

/// The first word, and what follows it.
pub fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

pub fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text)
}

pub fn uncommented(text: &str) -> &str {
    let is_comment = |&(at, _): &(usize, &str)| at == 0 || text[..at].ends_with(char::is_whitespace);
    text.match_indices('#').find(is_comment).map_or(text, |(at, _)| text[..at].trim_end())
}

/// A name that takes up the rest of the line, except for a comment. Within quotes a `#` is part of the name.
pub fn sole_name(rest: &str) -> Option<&str> {
    let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let quoted = quoted.filter(|(_, after)| uncommented(after.trim_start()).is_empty()).map(|(name, _)| name);
    Some(quoted.unwrap_or_else(|| unquoted(uncommented(rest)))).filter(|name| !name.is_empty())
}

/// The JSON value at the start of `text`, and what follows it.
fn leading_json<T: for<'de> serde::Deserialize<'de>>(text: &str) -> Result<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().context("there is no value")??;
    Ok((value, text[values.byte_offset()..].trim_start()))
}

/// A value, and the rest of the line without its comment.
pub fn json_and_rest(text: &str) -> Result<(Json, &str)> {
    let parsed = leading_json(text).map(|(value, rest)| (value, uncommented(rest)));
    parsed.map_err(|cause| not_json(&cause.to_string()))
}

pub fn json(text: &str) -> Result<Json> {
    match json_and_rest(text)? {
        (value, "") => Ok(value),
        _ => Err(not_json("more follows the value")),
    }
}

fn not_json(cause: &str) -> Diagnostic {
    diagnostic!("the value is not JSON ({cause})").help("text goes in double quotes")
}

/// A name, in double quotes if it has spaces, and what follows it.
pub fn name(text: &str) -> Option<(String, &str)> {
    match word(text) {
        (name, _) if name.starts_with('"') => leading_json(text).ok(),
        (name, rest) => Some((name.to_owned(), rest)).filter(|_| !name.is_empty()),
    }
}

pub fn target(text: &str) -> Option<(Target<'_>, &str)> {
    let (object, rest) = name(text)?;
    let (path, rest) = word(rest);
    (!path.is_empty()).then_some((Target { object, path }, rest))
}
