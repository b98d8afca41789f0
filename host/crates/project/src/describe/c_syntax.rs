//! Identifiers, comments and values as C and C++ source. A library's names and docs can be any text.

use kumiki::value::{FieldInfo, Kind, Value};

use super::defaults::field;
use super::headers::Header;
use super::members::list;
use super::names::doc_lines;
use super::shape::Shape;
use crate::Language;

/// The keywords of both languages, common macros, and names that the helpers' macros use.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept \
    const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype default delete do double \
    else enum explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not \
    not_eq nullptr operator or or_eq private protected public register requires restrict return short signed sizeof static \
    static_assert struct switch template this thread_local throw true try typedef typeid typename typeof union unsigned \
    using virtual void volatile while xor xor_eq \
    EOF INFINITY NAN NULL errno far linux near std stderr stdin stdout unix Self";

pub fn identifier(name: &str) -> String {
    if RESERVED.split_whitespace().any(|word| word == name) { format!("{name}_") } else { name.to_owned() }
}

/// The helpers store a member without one underscore at either end.
pub fn member_name(name: &str) -> Option<String> {
    let before = if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "_" };
    let after = if name.ends_with('_') { "_" } else { "" };
    let is_word = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_word.then(|| identifier(&format!("{before}{name}{after}")))
}

/// A backslash at the end of a line, also as a trigraph, would continue the comment on the next line.
pub fn comment(text: &str, indent: &str) -> String {
    doc_lines(&format!("{indent}// "), text).replace("\\\n", "\\.\n").replace("??/", "? ?/")
}

pub fn string_literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn float(digits: String, suffix: &str) -> String {
    match &*digits {
        "NaN" => "NAN".to_owned(),
        "inf" | "-inf" => digits.replace("inf", "INFINITY"),
        _ => digits + suffix,
    }
}

impl Header<'_> {
    /// Whether a field has this value without an initializer.
    pub(super) fn is_implied(&self, shape: Shape<'_>, value: &Value) -> bool {
        match (shape.kind(), value) {
            (_, Value::Keep) => true,
            (Kind::Array { .. }, Value::List(items)) => items.iter().all(|it| self.is_implied(shape.parts()[0], it)),
            (Kind::Enum { .. } | Kind::Boxed(_), _) => false,
            (Kind::Record { .. }, _) if !shape.is_declared() => false,
            _ => self.defaults.is_default(shape, value),
        }
    }

    /// The type must have been declared.
    pub(super) fn initializer(&self, shape: Shape<'_>, value: &Value) -> Option<String> {
        let is_c = self.language == Language::C;
        let items =
            |items: &[Value]| items.iter().map(|it| self.initializer(shape.parts()[0], it)).collect::<Option<Vec<_>>>();
        let record = |fields: &[&FieldInfo], value: &Value| {
            let member = |info: &&FieldInfo| {
                Some(format!(
                    ".{} = {}",
                    member_name(&info.name)?,
                    self.initializer(shape.at(info.node), field(value, info))?
                ))
            };
            let members = fields.iter().map(member).collect::<Option<Vec<_>>>()?;
            Some(if members.is_empty() && is_c { "{0}".to_owned() } else { format!("{{{}}}", members.join(", ")) })
        };
        let empty = || if is_c { "{0}" } else { "{}" }.to_owned();
        Some(match (shape.kind(), value) {
            (&Kind::Boxed(inner), _) => self.initializer(shape.at(inner), value)?,
            (_, Value::Bool(value)) => value.to_string(),
            (_, &Value::Int(value)) if value == i64::MIN.into() => "INT64_MIN".to_owned(),
            (_, &Value::Int(value)) => format!("{value}{}", if value > i64::MAX.into() { "U" } else { "" }),
            (_, Value::F32(value)) => float(format!("{value:?}"), "F"),
            (_, Value::F64(value)) => float(format!("{value:?}"), ""),
            (_, Value::Rotation(parts) | Value::Color(parts)) => {
                format!("{{{}}}", list(parts.iter().map(|part| float(format!("{part:?}"), "F"))))
            }
            (_, Value::Object(_) | Value::Layer(_)) => if is_c { "0" } else { "{}" }.to_owned(),
            (Kind::Asset, Value::Text(path)) if is_c => format!("kumiki_asset({})", string_literal(path)),
            (_, Value::Text(text)) if is_c => format!("kumiki_format(\"%s\", {})", string_literal(text)),
            (_, Value::Text(text)) => string_literal(text),
            (_, Value::Option(None)) => empty(),
            (_, Value::Option(Some(inner))) if is_c => {
                format!("{{true, {}}}", self.initializer(shape.parts()[0], inner)?)
            }
            (_, Value::Option(Some(inner))) => {
                let name =
                    self.find(shape.parts()[0]).filter(|_| matches!(**inner, Value::Record(_))).map(|it| &*it.name);
                let inner = self.initializer(shape.parts()[0], inner)?;
                match name {
                    Some(name) => format!("{name}{inner}"),
                    None if inner.starts_with('{') => format!("{{{inner}}}"),
                    None => inner,
                }
            }
            (Kind::List(_), Value::List(all)) if all.is_empty() => empty(),
            (Kind::Array { .. }, Value::List(all)) if !matches!(shape.name(), "Vec2" | "Vec3" | "Vec4") => {
                format!("{{{{{}}}}}", items(all)?.join(", "))
            }
            (Kind::List(_), _) if is_c => return None,
            (_, Value::List(all)) => format!("{{{}}}", items(all)?.join(", ")),
            (_, Value::Record(_)) if matches!(shape.name(), "Coroutine" | "Voice") && self.is_implied(shape, value) => {
                if is_c { "0" } else { "{}" }.to_owned()
            }
            (_, Value::Record(_)) => record(&self.find(shape)?.records[0].1, value)?,
            (_, Value::Variant(name, fields)) => {
                let (declared, ident) = (self.find(shape)?, member_name(name)?);
                let index = shape.variants().iter().position(|variant| variant.name == *name)?;
                match (declared.records.get(index), is_c) {
                    (None, true) => format!("{}_{ident}", declared.name),
                    (None, false) => format!("{}::{ident}", declared.name),
                    (Some((_, kept)), true) => {
                        format!("{{.kind = {}_{ident}, .{ident} = {}}}", declared.name, record(kept, fields)?)
                    }
                    (Some((holder, kept)), false) => format!("{holder}{}", record(kept, fields)?),
                }
            }
            _ => return None,
        })
    }
}
