//! The fields of a generated struct, variant or function, as Rust source.

use kumiki::value::FieldInfo;

use super::catalog::{Catalog, unsupported_reason};
use super::names::{Scope, doc_lines, printable, snake_case};
use super::shape::Shape;

pub const INDENT: &str = "    ";

/// The fields of a struct, a variant or a function, split into those that a view can declare and the rest.
pub struct Members<'a> {
    /// The supported fields, each with its Rust identifier.
    pub kept: Vec<(&'a FieldInfo, Shape<'a>, String)>,
    /// A comment for each field that is left out.
    pub omissions: Vec<String>,
    pub is_tuple: bool,
}

impl<'a> Members<'a> {
    pub fn new(owner: Shape<'a>, fields: &'a [FieldInfo], mut scope: Scope) -> Self {
        let (mut kept, mut omissions) = (Vec::new(), Vec::new());
        for field in fields {
            let shape = owner.at(field.node);
            match unsupported_reason(shape) {
                Some(why) => omissions.push(omission(&field.name, why)),
                None => kept.push((field, shape, scope.unique(&snake_case(&field.name, "field")))),
            }
        }
        let is_positional = fields.iter().enumerate().all(|(index, field)| field.name == index.to_string());
        Self { is_tuple: is_positional && omissions.is_empty(), kept, omissions }
    }

    /// The source text that follows the name of a struct or a variant.
    pub fn body(&self, catalog: &Catalog<'_>, indent: &str, visibility: &str) -> String {
        let inner = format!("{indent}{INDENT}");
        if self.is_tuple && self.kept.iter().all(|(field, ..)| field.doc.is_empty()) {
            let types = self.kept.iter().map(|&(_, shape, _)| format!("{visibility}{}", catalog.to_rust(shape)));
            return if self.kept.is_empty() { String::new() } else { format!("({})", list(types)) };
        }
        let mut lines = String::new();
        for (field, shape, ident) in &self.kept {
            lines += &doc_lines(&format!("{inner}/// "), &field.doc);
            let label = if self.is_tuple { String::new() } else { format!("{ident}: ") };
            if let Some(renaming) = renaming(ident, &field.name).filter(|_| !self.is_tuple) {
                lines += &format!("{inner}{renaming}\n");
            }
            lines += &format!("{inner}{visibility}{label}{},\n", catalog.to_rust(*shape));
        }
        lines.extend(self.omissions.iter().map(|omission| format!("{inner}{omission}")));
        if self.is_tuple { format!("(\n{lines}{indent})") } else { format!(" {{\n{lines}{indent}}}") }
    }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

pub fn omission(name: &str, why: &str) -> String {
    format!("// `{}` is left out: {why}.\n", printable(name))
}

pub fn renaming(ident: &str, name: &str) -> Option<String> {
    (ident.trim_start_matches("r#") != name).then(|| format!("#[field(name = {name:?})]"))
}
