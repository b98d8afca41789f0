//! What a library offers and needs, as JSON.

use kumiki::abi::manifest::{
    CallbackInfo, Class, ExtensionKind, Manifest, ServiceInfo, ServiceRole, Trigger, TypeInfo,
};
use kumiki::value::{FieldInfo, Kind, Schema};
use serde_json::{Value as Json, json};

use super::catalog::{Catalog, is_engine_type};
use super::shape::Shape;

const SECTIONS: [&str; 17] = [
    "components",
    "behaviors",
    "resources",
    "messages",
    "services",
    "views",
    "processors",
    "handlers",
    "hooks",
    "coroutines",
    "effects",
    "importers",
    "generators",
    "jobs",
    "gizmos",
    "tools",
    "types",
];

/// Has `name`, `version` and `needs`, and then a list for each section. `types` has the nested structs and enums.
pub fn summary(manifest: &Manifest) -> Json {
    let catalog = full_catalog(manifest);
    // Every library has views of the engine's components, whether it uses them or not.
    let is_built_in = |info: &TypeInfo| {
        let shape = Shape::root(&info.schema);
        !info.name.contains('.') && (is_engine_type(shape) || shape.name() == info.name)
    };
    let types = (0..).zip(&manifest.types).filter(|(_, info)| !is_built_in(info));
    let types = types.map(|(index, info)| data_type(&catalog, manifest, index, info));
    let services = manifest.services.iter().map(|info| service(&catalog, info));
    let callbacks = manifest.callbacks.iter().filter_map(|info| callback(manifest, info));
    let routines = manifest.routines.iter().map(|info| {
        let arguments = arguments(&catalog, &info.arguments);
        let entry = json!({ "name": info.name, "doc": info.doc, "was": info.was, "arguments": arguments });
        (if info.is_effect { "effects" } else { "coroutines" }, entry)
    });
    let extensions = manifest.extensions.iter().map(|info| {
        let mut entry = json!({ "name": info.name, "doc": info.doc, "was": info.was });
        let (section, key, value) = match info.kind {
            ExtensionKind::Importer => ("importers", "extensions", json!(info.endings)),
            ExtensionKind::Generator => ("generators", "arguments", arguments(&catalog, &info.arguments)),
            ExtensionKind::Job => ("jobs", "arguments", arguments(&catalog, &info.arguments)),
        };
        entry[key] = value;
        (section, entry)
    });
    let nested =
        catalog.nested().iter().map(|it| ("types", with_members(&catalog, it.shape, json!({"name": it.ident}))));

    let mut summary = json!({ "name": manifest.name, "version": manifest.version, "needs": manifest.needs });
    summary["assets"] = manifest.assets.iter().map(|(path, _)| json!({ "name": path })).collect();
    SECTIONS.into_iter().for_each(|section| summary[section] = json!([]));
    for (section, entry) in types.chain(services).chain(callbacks).chain(routines).chain(extensions).chain(nested) {
        summary[section].as_array_mut().expect("every section is listed").push(entry);
    }
    summary
}

/// The library's own types are added first, so they get the same names as in its bindings.
fn full_catalog(manifest: &Manifest) -> Catalog<'_> {
    let mut catalog = Catalog::new(manifest, false);
    manifest.types.iter().for_each(|info| catalog.add_parts(Shape::root(&info.schema)));
    manifest.routines.iter().for_each(|info| catalog.add_parts(Shape::root(&info.arguments)));
    manifest.extensions.iter().for_each(|info| catalog.add_parts(Shape::root(&info.arguments)));
    for service in &manifest.services {
        catalog.add_parts(Shape::root(&service.arguments));
        catalog.add(Shape::root(&service.answer));
    }
    catalog
}

fn data_type(catalog: &Catalog<'_>, manifest: &Manifest, index: u32, info: &TypeInfo) -> (&'static str, Json) {
    let is_its = |trigger| matches!(trigger, Trigger::Behavior { component, .. } if component == index);
    let (section, kind) = match info.class {
        Class::Component if manifest.callbacks.iter().any(|it| is_its(it.trigger)) => ("behaviors", "behavior"),
        Class::Component => ("components", "component"),
        Class::Resource => ("resources", "resource"),
        Class::Message => ("messages", "message"),
    };
    let mut entry = json!({ "name": info.name, "doc": info.doc, "was": info.was });
    if info.is_view {
        entry["kind"] = json!(kind);
    } else if info.class == Class::Resource {
        entry["profile"] = json!(info.is_profile);
    }
    (if info.is_view { "views" } else { section }, with_members(catalog, Shape::root(&info.schema), entry))
}

fn service(catalog: &Catalog<'_>, info: &ServiceInfo) -> (&'static str, Json) {
    let (arguments, answer) = (arguments(catalog, &info.arguments), catalog.to_rust(Shape::root(&info.answer)));
    let mut entry = match &info.role {
        ServiceRole::Plugins => json!({ "name": info.name, "doc": info.doc, "arguments": arguments, "answer": answer }),
        ServiceRole::Gizmo { component } => {
            return ("gizmos", json!({ "name": info.name, "doc": info.doc, "for": component }));
        }
        ServiceRole::Tool { .. } => {
            return ("tools", json!({ "name": info.name, "doc": info.doc, "arguments": arguments }));
        }
    };
    if info.is_view {
        entry["kind"] = json!("service");
    }
    (if info.is_view { "views" } else { "services" }, entry)
}

fn callback(manifest: &Manifest, info: &CallbackInfo) -> Option<(&'static str, Json)> {
    let name = |index: u32| &manifest.types[index as usize].name;
    let (section, details) = match info.trigger {
        Trigger::Processor { late, .. } => ("processors", vec![("late", json!(late))]),
        Trigger::Handler { message, alters, .. } => {
            ("handlers", vec![("message", json!(name(message))), ("alters", json!(alters))])
        }
        Trigger::Added { component } => ("hooks", vec![("on_add", json!(name(component)))]),
        Trigger::Removed { component } => ("hooks", vec![("on_remove", json!(name(component)))]),
        Trigger::Restored => ("hooks", vec![("on_restore", json!(true))]),
        Trigger::Behavior { .. } | Trigger::Never => return None,
    };
    let uses: Vec<_> = info.uses.iter().copied().map(name).collect();
    let ordering = [("before", json!(info.before)), ("after", json!(info.after)), ("uses", json!(uses))];
    let heading = [("name", json!(info.name)), ("doc", json!(info.doc))];
    Some((section, heading.into_iter().chain(details).chain(ordering).collect()))
}

fn with_members(catalog: &Catalog<'_>, shape: Shape<'_>, mut entry: Json) -> Json {
    if let Kind::Enum { variants, .. } = shape.kind() {
        let variants = variants.iter().map(|variant| {
            let fields = fields(catalog, shape, &variant.fields);
            json!({ "name": variant.name, "doc": variant.doc, "was": variant.was, "fields": fields })
        });
        entry["variants"] = variants.collect();
    } else {
        entry["fields"] = fields(catalog, shape, shape.fields());
    }
    entry
}

fn arguments(catalog: &Catalog<'_>, schema: &Schema) -> Json {
    fields(catalog, Shape::root(schema), Shape::root(schema).fields())
}

fn fields(catalog: &Catalog<'_>, owner: Shape<'_>, fields: &[FieldInfo]) -> Json {
    let field = |field: &FieldInfo| {
        let type_name = catalog.to_rust(owner.at(field.node));
        json!({ "name": field.name, "type": type_name, "doc": field.doc, "was": field.was })
    };
    fields.iter().map(field).collect()
}
