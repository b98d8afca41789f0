//! Generates Rust views of a library's types and services. They need no `use`, so they can be pasted into any file.

use kumiki::abi::manifest::{Class, ServiceInfo, ServiceRole};
use kumiki::value::{Kind, Value};
use kumiki_sim::Module;

use super::catalog::{Catalog, Entry, KeySupport, key_support, unsupported_reason};
use super::defaults::{Defaults, field};
use super::members::{INDENT, Members, omission, renaming};
use super::names::{Scope, camel_case, doc_lines, printable, snake_case, unprefixed};
use super::shape::Shape;

pub fn bindings(module: &Module) -> String {
    let manifest = &module.manifest;
    let catalog = Catalog::new(manifest, true);
    let defaults = Defaults::new(module.owned().map(|(_, definition)| &**definition), &catalog);
    let mut items = vec![format!(
        "// Views of the plugin `{}` {}, made by `kumiki bindings`.\n\
         // Keep only the fields that you use: a view is bound while all that it names exists.\n\
         // The defaults are the owner's in this version. A field that a view lacks takes the owner's too.\n",
        printable(&manifest.name),
        printable(&manifest.version)
    )];
    for (info, entry) in manifest.types.iter().filter(|info| !info.is_view).zip(catalog.own()) {
        let class = match info.class {
            Class::Component => "component",
            Class::Resource => "resource",
            Class::Message => "message",
        };
        let heading = format!("{}#[kumiki::{class}(of = {:?})]\n", doc_lines("/// ", &info.doc), info.name);
        items.push(heading + &declaration(&catalog, &defaults, entry, &[]));
    }
    let mut functions = Scope::default();
    let offered = manifest.services.iter().filter(|service| !service.is_view && service.role == ServiceRole::Plugins);
    items.extend(offered.map(|service| service_view(&catalog, service, &mut functions)));
    items.extend(catalog.nested().iter().map(|entry| declaration(&catalog, &defaults, entry, &["kumiki::Field"])));
    items.join("\n")
}

fn declaration(catalog: &Catalog<'_>, defaults: &Defaults<'_>, entry: &Entry<'_>, more_derives: &[&str]) -> String {
    let &Entry { shape, ref ident } = entry;
    let (item, written_default) = match shape.kind() {
        Kind::Enum { numbers, .. } => enumeration(catalog, defaults, entry, numbers.as_deref()),
        _ => structure(catalog, defaults, entry),
    };
    let is_copy = matches!(shape.kind(), Kind::Enum { .. }) && shape.parts().is_empty();
    let derives = [
        ("Clone", true),
        ("Copy", is_copy),
        ("Debug", true),
        ("Default", written_default.is_none()),
        ("PartialEq", true),
        ("Eq, Hash", key_support(shape) >= KeySupport::Hashed),
        ("PartialOrd, Ord", key_support(shape) == KeySupport::Ordered),
    ];
    let derives = derives.into_iter().filter_map(|(name, applies)| applies.then_some(name));
    let derives = derives.chain(more_derives.iter().copied()).collect::<Vec<_>>().join(", ");
    let default = written_default.map(|value| {
        format!("\nimpl Default for {ident} {{\n    fn default() -> Self {{\n        {value}\n    }}\n}}\n")
    });
    format!("#[derive({derives})]\n{item}{}", default.unwrap_or_default())
}

/// Returns the struct's source, and an expression for its default unless that can be derived.
fn structure(
    catalog: &Catalog<'_>,
    defaults: &Defaults<'_>,
    &Entry { shape, ref ident }: &Entry<'_>,
) -> (String, Option<String>) {
    let members = Members::new(shape, shape.fields(), Scope::default());
    let body = match members.body(catalog, "", "pub ") {
        body if body.is_empty() => " {}".to_owned(),
        body if members.is_tuple => body + ";",
        body => body,
    };
    let default = defaults.of(shape).unwrap_or(&Value::Keep);
    let derives_default = members.kept.iter().all(|(info, shape, _)| defaults.is_default(*shape, field(default, info)));
    (
        format!("pub struct {ident}{body}\n"),
        (!derives_default).then(|| defaults.declared_to_rust("Self", shape, default)),
    )
}

/// Returns the enum's source, and an expression for its default unless that can be derived.
fn enumeration(
    catalog: &Catalog<'_>,
    defaults: &Defaults<'_>,
    entry: &Entry<'_>,
    numbers: Option<&[i64]>,
) -> (String, Option<String>) {
    let &Entry { shape, ref ident } = entry;
    let (mut scope, mut lines, mut written_default) = (Scope::default(), String::new(), None);
    // The library cannot create a value of a type that only a service uses, so its real default is unknown.
    let simplest =
        shape.simplest_variant().map(|index| Value::Variant(shape.variants()[index].name.clone(), Box::default()));
    let default = defaults.of(shape).or(simplest.as_ref()).unwrap_or(&Value::Keep);
    for (index, variant) in shape.variants().iter().enumerate() {
        let name = scope.unique(&camel_case(&variant.name, "Variant"));
        let members = Members::new(shape, &variant.fields, Scope::default());
        lines += &doc_lines("    /// ", &variant.doc);
        lines.extend(renaming(&name, &variant.name).map(|renaming| format!("{INDENT}{renaming}\n")));
        match (matches!(default, Value::Variant(chosen, _) if *chosen == variant.name), variant.fields.is_empty()) {
            (true, true) => lines += "    #[default]\n",
            (true, false) => written_default = Some(defaults.declared_to_rust("Self", shape, default)),
            (false, _) => {}
        }
        let number = numbers.map(|numbers| format!(" = {}", numbers[index])).unwrap_or_default();
        lines += &format!("{INDENT}{name}{}{number},\n", members.body(catalog, INDENT, ""));
    }
    let repr = numbers.map(|numbers| {
        let sign = if numbers.iter().any(|&number| number < 0) { 'i' } else { 'u' };
        format!("#[repr({sign}{})]\n", shape.node().size * 8)
    });
    (format!("{}pub enum {ident} {{\n{lines}}}\n", repr.unwrap_or_default()), written_default)
}

fn service_view(catalog: &Catalog<'_>, service: &ServiceInfo, functions: &mut Scope) -> String {
    let (arguments, answer) = (Shape::root(&service.arguments), Shape::root(&service.answer));
    if let Some(why) = unsupported_reason(answer) {
        return omission(&service.name, why);
    }
    let members = Members::new(arguments, arguments.fields(), Scope::without(["cx"]));
    let parameters = members.kept.iter().map(|(field, shape, ident)| {
        let renaming = renaming(ident, &field.name).map(|renaming| renaming + " ").unwrap_or_default();
        format!(", {renaming}{ident}: {}", catalog.to_rust(*shape))
    });
    format!(
        "{}{}#[kumiki::service(of = {:?})]\n#[allow(dead_code)]\n\
         pub fn {}(cx: &kumiki::ReadContext{}) -> kumiki::Result<{}>;\n",
        members.omissions.concat(),
        doc_lines("/// ", &service.doc),
        service.name,
        functions.unique(&snake_case(unprefixed(&service.name), "service")),
        parameters.collect::<String>(),
        catalog.to_rust(answer),
    )
}
