//! Generates C and C++ views of a library's types and services, for the helpers in `plugin-api/include`.

use std::sync::LazyLock;

use kumiki::abi::manifest::{Class, Manifest, ServiceInfo, ServiceRole, TypeInfo};
use kumiki::value::{FieldInfo, Kind, Schema, Value};
use kumiki::{Coroutine, Key, MouseButton, PadButton, Transform, Voice};
use kumiki_builtins::SUBSYSTEMS;
use kumiki_sim::Module;

use super::c_syntax::{comment, identifier, member_name, string_literal};
use super::catalog::Catalog;
use super::defaults::{Defaults, field};
use super::members::{list, omission};
use super::names::{Scope, camel_case, printable, snake_case, unprefixed};
use super::shape::Shape;
use crate::Language;

/// The types that the helpers declare by hand, and then those that only functions take.
static EXTRA_TYPES: LazyLock<[[Schema; 3]; 2]> = LazyLock::new(|| {
    [
        [Schema::of::<Transform>(), Schema::of::<Coroutine>(), Schema::of::<Voice>()],
        [Schema::of::<Key>(), Schema::of::<MouseButton>(), Schema::of::<PadButton>()],
    ]
});

/// The name of a type in the language, or why it has none.
type Named = Result<String, &'static str>;

pub fn header(module: &Module, language: Language) -> String {
    let (name, version) = (&module.manifest.name, printable(&module.manifest.version));
    let heading = comment(&format!("Views of the plugin `{name}` {version}, made by `kumiki bindings`."), "");
    let body = generate(Some(module), language);
    format!("{heading}#pragma once\n\n#include <kumiki/plugin.{}>\n\n{body}", language.header_extension())
}

/// Declares a library's types, or without a library the engine's.
pub(super) fn generate(module: Option<&Module>, language: Language) -> String {
    let types = SUBSYSTEMS.builtin_types();
    let mut stores = Vec::from_iter(types.iter().map(|(_, store)| store));
    stores.sort_by_key(|store| &store.name);
    let info = |it: &&kumiki_world::TypeStore| TypeInfo {
        name: it.name.clone(),
        class: it.class,
        schema: it.definition().schema.clone(),
        ..TypeInfo::default()
    };
    let engine =
        Manifest { name: "kumiki".to_owned(), types: stores.iter().map(info).collect(), ..Manifest::default() };
    let catalog = Catalog::new(&engine, false);
    let owned = module.iter().flat_map(|module| module.owned().map(|(_, definition)| &**definition));
    let defaults = Defaults::new(stores.iter().map(|store| &**store.definition()).chain(owned), &catalog);
    let mut header = Header {
        language,
        defaults,
        declared: Vec::new(),
        unfinished: Vec::new(),
        plugin: String::new(),
        scope: Scope::default(),
        text: String::new(),
    };
    let mut text = header.plugin(&engine);
    module.inspect(|module| text = header.plugin(&module.manifest));
    text
}

/// A struct or an enum that has been declared.
pub(super) struct Declared<'a> {
    shape: Shape<'a>,
    pub(super) name: String,
    /// A struct's fields, or those of each variant with the name of the struct that holds them.
    pub(super) records: Vec<(String, Vec<&'a FieldInfo>)>,
}

pub(super) struct Header<'a> {
    pub(super) language: Language,
    pub(super) defaults: Defaults<'a>,
    declared: Vec<Declared<'a>>,
    unfinished: Vec<Shape<'a>>,
    plugin: String,
    scope: Scope,
    text: String,
}

impl<'a> Header<'a> {
    fn plugin(&mut self, manifest: &'a Manifest) -> String {
        (self.plugin, self.scope) = (manifest.name.clone(), Scope::default());
        if self.declared.is_empty() {
            for shape in EXTRA_TYPES[0].iter().map(Shape::root) {
                let (name, fields) = (self.engine_type(shape.name()), shape.fields().iter().collect());
                self.declared.push(Declared { shape, records: vec![(name.clone(), fields)], name });
            }
            // C has constants for these instead.
            for schema in EXTRA_TYPES[1].iter().filter(|_| self.language == Language::Cpp).collect::<Vec<_>>() {
                _ = self.type_name(Shape::root(schema), "");
            }
        }
        manifest.types.iter().filter(|info| !info.is_view).for_each(|info| self.view(info));
        let services = manifest.services.iter().filter(|it| !it.is_view && it.role == ServiceRole::Plugins);
        services.for_each(|info| self.service(info));
        let text = std::mem::take(&mut self.text);
        match self.language {
            Language::C => text.trim_end().to_owned() + "\n",
            Language::Cpp => format!("namespace {0} {{\n\n{text}}} // namespace {0}\n", self.namespace()),
        }
    }

    fn namespace(&self) -> String {
        identifier(&snake_case(&self.plugin, "plugin"))
    }

    fn view(&mut self, info: &'a TypeInfo) {
        let shape = Shape::root(&info.schema);
        self.text += &comment(&info.doc, "");
        let role = match info.class {
            Class::Component => "COMPONENT",
            Class::Resource => "RESOURCE",
            Class::Message => "MESSAGE",
        };
        let line = match self.type_name(shape, unprefixed(&info.name)) {
            Ok(_) if self.language == Language::Cpp && has_data_variants(shape) => {
                omission(&info.name, "a std::variant cannot be a view")
            }
            Ok(name) => format!("KUMIKI_VIEW({name}, {role}, {});\n", string_literal(&info.name)),
            Err(why) => omission(&info.name, why),
        };
        self.text += &(line + "\n");
    }

    fn service(&mut self, info: &'a ServiceInfo) {
        let (short, arguments) = (unprefixed(&info.name), Shape::root(&info.arguments));
        let answer = match self.type_name(Shape::root(&info.answer), &format!("{short} answer")) {
            Ok(answer) => answer,
            Err(why) => return self.text += &(omission(&info.name, why) + "\n"),
        };
        let (function, name) = (identifier(&snake_case(short, "service")), string_literal(&info.name));
        let line = if self.language == Language::C {
            let ident = self.new_type(&format!("{short} arguments"));
            self.structure(&ident, arguments, arguments.fields(), &Value::Keep);
            format!("{}_{function}, {name}, {ident}, {answer}", self.namespace())
        } else {
            let kept = self.members(short, arguments, arguments.fields(), &Value::Keep).0;
            let names: String = kept.iter().map(|it| format!(", {}", it.ident)).collect();
            let function = self.scope.unique_as_it_is(&function);
            format!("{function}, {name}, ({answer}({})){names}", list(kept.into_iter().map(|it| it.type_name)))
        };
        self.text += &format!("{}KUMIKI_SERVICE_VIEW({line});\n\n", comment(&info.doc, ""));
    }

    pub(super) fn engine_type(&self, name: &str) -> String {
        if self.language == Language::C { format!("Kumiki{name}") } else { format!("kumiki::{name}") }
    }

    pub(super) fn find(&self, shape: Shape<'_>) -> Option<&Declared<'a>> {
        self.declared.iter().find(|it| it.shape.is_equivalent(shape))
    }

    fn new_type(&mut self, words: &str) -> String {
        let prefix = if self.language == Language::C { camel_case(&self.plugin, "Plugin") } else { String::new() };
        self.scope.unique_as_it_is(&identifier(&(prefix + &camel_case(words, "Type"))))
    }

    /// Declares the type and its parts if necessary. `hint` names one that has no name of its own.
    fn type_name(&mut self, shape: Shape<'a>, hint: &str) -> Named {
        let (is_c, bits) = (self.language == Language::C, shape.node().size * 8);
        let mut wrap = |item, macro_name: &str, template: &str, len: String| -> Named {
            let item = self.type_name(shape.at(item), &format!("{hint} item"))?;
            if !is_c {
                let item =
                    if item == "bool" && macro_name == "LIST" { Err("C++ packs a vector of bool")? } else { item };
                return Ok(format!("std::{template}<{item}{len}>"));
            }
            let name = self.new_type(hint);
            self.text += &format!("KUMIKI_{macro_name}({name}, {item}{len});\n");
            Ok(name)
        };
        match *shape.kind() {
            Kind::Array { .. } if matches!(shape.name(), "Vec2" | "Vec3" | "Vec4") => {
                Ok(self.engine_type(shape.name()))
            }
            Kind::Array { len: 0, .. } => Err("C has no empty array"),
            Kind::Array { item, len } => wrap(item, "ARRAY", "array", format!(", {len}")),
            Kind::Option(item) => wrap(item, "OPTION", "optional", String::new()),
            Kind::List(item) => wrap(item, "LIST", "vector", String::new()),
            Kind::Bool => Ok("bool".to_owned()),
            Kind::Int { signed } => Ok(format!("{}int{bits}_t", if signed { "" } else { "u" })),
            Kind::Float => Ok(if bits == 32 { "float" } else { "double" }.to_owned()),
            Kind::Text => Ok(if is_c { "KumikiString" } else { "std::string" }.to_owned()),
            Kind::Rotation => Ok(self.engine_type("Quat")),
            Kind::Color | Kind::Object | Kind::Layer | Kind::Asset => {
                Ok(self.engine_type(&format!("{:?}", shape.kind())))
            }
            Kind::Boxed(inner) => self.type_name(shape.at(inner), hint),
            Kind::Record { .. } | Kind::Enum { .. } => self.declare(shape, hint),
            Kind::Opaque => Err("it is serialized through serde, so only its owner can read it"),
            Kind::Any | Kind::Char | Kind::Map { .. } => Err("the helper has no such type; reach it by name"),
        }
    }

    fn declare(&mut self, shape: Shape<'a>, hint: &str) -> Named {
        if let Some(known) = self.find(shape) {
            return Ok(known.name.clone());
        } else if self.unfinished.iter().any(|it| it.is_equivalent(shape)) {
            return Err("its type contains itself");
        }
        let variants = shape.variants().iter().map(|variant| member_name(&variant.name)).collect::<Option<Vec<_>>>();
        let variants = variants.ok_or("a variant's name is no identifier")?;
        let ident = self.new_type(if shape.is_declared() { shape.name() } else { hint });
        self.unfinished.push(shape);
        let records = match shape.kind() {
            Kind::Enum { .. } if has_data_variants(shape) => self.variants(&ident, shape, &variants),
            Kind::Enum { numbers, .. } => {
                self.enumeration(&ident, shape, &variants, numbers.as_deref());
                Vec::new()
            }
            _ => {
                let default = self.defaults.of(shape).cloned().unwrap_or_default();
                vec![(String::new(), self.structure(&ident, shape, shape.fields(), &default))]
            }
        };
        self.unfinished.pop();
        let name = if self.language == Language::C { ident } else { format!("::{}::{ident}", self.namespace()) };
        self.declared.push(Declared { shape, name: name.clone(), records });
        Ok(name)
    }

    fn enumeration(&mut self, ident: &str, shape: Shape<'_>, variants: &[String], numbers: Option<&[i64]>) {
        if self.language == Language::Cpp {
            let sign = if numbers.is_some_and(|all| all.iter().any(|&it| it < 0)) { "" } else { "u" };
            let base = numbers.map(|_| format!(" : {sign}int{}_t", shape.node().size * 8)).unwrap_or_default();
            let number = |index: usize| numbers.map(|all| format!(" = {}", all[index])).unwrap_or_default();
            let numbered = variants.iter().enumerate().map(|(index, name)| format!("    {name}{},\n", number(index)));
            self.text += &format!("enum class {ident}{base} {{\n{}}};\n", numbered.collect::<String>());
        }
        self.text += &format!("KUMIKI_ENUM({ident}, {});\n\n", variants.join(", "));
    }

    fn variants(&mut self, ident: &str, shape: Shape<'a>, names: &[String]) -> Vec<(String, Vec<&'a FieldInfo>)> {
        let variants = shape.variants().iter().zip(names);
        if self.language == Language::C {
            let records = Vec::from_iter(variants.map(|(variant, name)| {
                let holder = self.scope.unique_as_it_is(&format!("{ident}{}", camel_case(name, "Variant")));
                let fields = self.structure(&holder, shape, &variant.fields, &Value::Keep);
                (holder, fields)
            }));
            let pairs = records.iter().zip(names).map(|((holder, _), name)| format!("({holder}, {name})"));
            self.text += &format!("KUMIKI_VARIANTS({ident}, {});\n\n", list(pairs));
            return records;
        }
        // The types of the fields belong outside the variants' namespace.
        shape.variants().iter().for_each(|it| _ = self.members(&it.name, shape, &it.fields, &Value::Keep));
        let namespace = self.scope.unique_as_it_is(&identifier(&snake_case(ident, "variants")));
        self.text += &format!("namespace {namespace} {{\n");
        let records = Vec::from_iter(variants.map(|(variant, name)| {
            let fields = self.structure(name, shape, &variant.fields, &Value::Keep);
            (format!("::{}::{namespace}::{name}", self.namespace()), fields)
        }));
        let alternatives = list(records.iter().map(|(holder, _)| holder.clone()));
        self.text += &format!("}} // namespace {namespace}\nusing {ident} = std::variant<{alternatives}>;\n\n");
        records
    }

    /// Returns the fields that it has.
    fn structure(
        &mut self,
        ident: &str,
        owner: Shape<'a>,
        fields: &'a [FieldInfo],
        default: &Value,
    ) -> Vec<&'a FieldInfo> {
        let hint = ident.strip_prefix(&camel_case(&self.plugin, "Plugin")).unwrap_or(ident);
        let (kept, omissions) = self.members(hint, owner, fields, default);
        let line = |Member { info, ident, type_name, default }: &Member<'_>| {
            let doc = comment(&info.doc, "    ");
            match (self.language, default) {
                (Language::C, None) => format!(",\n{doc}    ({type_name}, {ident})"),
                (Language::C, Some(default)) => format!(",\n{doc}    ({type_name}, {ident}, {default})"),
                (Language::Cpp, _) => {
                    format!("{doc}    {type_name} {ident} = {};\n", default.as_deref().unwrap_or("{}"))
                }
            }
        };
        let lines: String = kept.iter().map(line).collect();
        let names: String = kept.iter().map(|it| format!(", {}", it.ident)).collect();
        self.text += &match self.language {
            Language::C => format!("{omissions}KUMIKI_STRUCT({ident}{lines});\n\n"),
            Language::Cpp => format!("{omissions}struct {ident} {{\n{lines}}};\nKUMIKI_STRUCT({ident}{names});\n\n"),
        };
        kept.into_iter().map(|it| it.info).collect()
    }

    /// Returns the fields that the language can have, and a comment on the others.
    fn members(
        &mut self,
        hint: &str,
        owner: Shape<'a>,
        fields: &'a [FieldInfo],
        default: &Value,
    ) -> (Vec<Member<'a>>, String) {
        let (mut kept, mut omissions) = (Vec::new(), String::new());
        for info in fields {
            let (shape, value) = (owner.at(info.node), field(default, info));
            let member = member_name(&info.name).ok_or("its name is no identifier").and_then(|ident| {
                let type_name = self.type_name(shape, &format!("{hint} {}", info.name))?;
                let default = (!self.is_implied(shape, value))
                    .then(|| self.initializer(shape, value).ok_or("its default cannot be written"));
                Ok(Member { info, ident, type_name, default: default.transpose()? })
            });
            member.map_or_else(|why| omissions += &omission(&info.name, why), |member| kept.push(member));
        }
        (kept, omissions)
    }
}

struct Member<'a> {
    info: &'a FieldInfo,
    ident: String,
    type_name: String,
    default: Option<String>,
}

fn has_data_variants(shape: Shape<'_>) -> bool {
    shape.variants().iter().any(|variant| !variant.fields.is_empty())
}
