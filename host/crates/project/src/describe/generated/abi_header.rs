//! Translates the source of `kumiki::abi` to C.

use std::collections::BTreeSet;
use std::fs;

use kumiki::{InputButton, Key};
use quote::ToTokens;
use syn::{Attribute, Expr, Fields, GenericArgument, ImplItem, Item, PathArguments, ReturnType, Type};

use super::api_file;
use crate::describe::c_syntax::{comment, identifier};
use crate::describe::names::snake_case;

/// The files outside `abi` that have a part of it.
const OTHER_FILES: &str = "builtin/color builtin/transform rendering/debug_line rendering/drawings routine/draw value/mod value/reader value/schema";
const SHARED_STRUCTS: [&str; 6] = ["Color", "Transform", "DebugLine", "SpriteInstance", "MeshInstance", "Draw"];
const OFFERED_BY_PLUGINS: [&str; 3] = ["Plugin", "Extensions", "CoroutineTasks"];

const OPENING: &str = r#"#ifndef KUMIKI_H
#define KUMIKI_H

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define KUMIKI_EXPORT __declspec(dllexport)
#else
#define KUMIKI_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The one function that a plugin exports. It is the plugin's `KumikiFindCapability`.
KUMIKI_EXPORT const void *kumiki_find(const uint8_t *name, size_t name_len);

// Handles. 0 refers to nothing. An object's index is its low half, and its generation the high half.
typedef uint64_t KumikiObject, KumikiLayer, KumikiCoroutine, KumikiVoice;
typedef uint32_t KumikiAsset;

typedef struct { float x, y; } KumikiVec2;
typedef struct { float x, y, z; } KumikiVec3;
typedef struct { alignas(16) float x; float y, z, w; } KumikiVec4, KumikiQuat;

// Borrowed UTF-8, with no zero byte at its end. Like any slice, an empty one may have any pointer.
typedef struct { const char *start; size_t len; } KumikiStr;
typedef struct { const uint8_t *start; size_t len; } KumikiBytes;

"#;

#[derive(Default)]
struct Header {
    /// Each with the name of its module, and whether that is a part of `abi`.
    items: Vec<(String, bool, Item)>,
    emitted: BTreeSet<String>,
    forward: String,
    body: String,
    encoded: String,
    tables: Vec<String>,
}

pub fn generate() -> String {
    let files = fs::read_dir(api_file("src/abi")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files.map(|file| if file.is_dir() { file.join("mod.rs") } else { file }).collect();
    files.sort_by_key(|file| (!file.ends_with("abi/mod.rs"), file.clone()));
    let (mut header, mut contract) = (Header::default(), String::new());
    for file in files.into_iter().chain(OTHER_FILES.split(' ').map(|name| api_file(&format!("src/{name}.rs")))) {
        let source = syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap();
        let named = if file.ends_with("mod.rs") { file.parent().unwrap() } else { &file };
        let module = named.file_stem().unwrap().to_str().unwrap();
        let is_abi = file.starts_with(api_file("src/abi")) || module == "schema";
        if module == "abi" {
            contract = doc(&source.attrs, "").replace(" Plugin authors never use it.", "");
        } else if is_abi && !matches!(module, "layout" | "schema") {
            // This stands for the module's heading.
            let heading = syn::ItemUse {
                attrs: source.attrs,
                ..syn::parse_quote!(
                    use section;
                )
            };
            header.items.push((module.to_owned(), true, Item::Use(heading)));
        }
        header.items.extend(source.items.into_iter().map(|item| (module.to_owned(), is_abi, item)));
    }
    for (module, is_abi, item) in header.items.clone() {
        header.emit(&module, is_abi, &item);
    }
    let buttons = InputButton::all().map(|button| {
        let prefix = if usize::from(button.code()) < Key::ALL.len() { "Key" } else { "" };
        format!("#define {} {}\n", constant(&[prefix, &button.name()]), button.code())
    });
    let (buttons, assertions) = (buttons.collect::<String>(), header.assertions());
    let Header { forward, body, encoded, tables, .. } = header;
    format!(
        "//\n{contract}{OPENING}{forward}\n{body}// The codes of keys and buttons.\n{buttons}\n\
         // `X(name, table, id)` for each of the engine's capabilities.\n#define KUMIKI_CAPABILITIES(X){}\n\n\
         // These cross in the value encoding. A field that is left out takes its default, and a `NodeId` is an index.\n//\n{encoded}\n{assertions}\n\
         #ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
        tables.concat()
    )
}

impl Header {
    /// Emits an item after the ones that it needs.
    fn emit(&mut self, module: &str, is_abi: bool, item: &Item) {
        let text = match item {
            Item::Use(section) if section.tree.to_token_stream().to_string() == "section" => {
                format!("// {}\n{}", "-".repeat(117), doc(&section.attrs, ""))
            }
            Item::Const(it) if is_abi || it.ident == "MAX_DEPTH" => {
                let scope = if is_abi { module } else { "" };
                return self.body += &define(&it.attrs, &[scope, &it.ident.to_string()], &it.expr);
            }
            Item::Mod(it) if it.ident == "tag" => {
                let tags = it.content.iter().flat_map(|(_, items)| items);
                self.body += &doc(&it.attrs, "");
                tags.for_each(|tag| self.emit("tag", true, tag));
                String::new()
            }
            Item::Impl(it) if is_abi && module != "schema" => {
                let owner = it.self_ty.to_token_stream().to_string();
                let constants =
                    it.items.iter().filter_map(|it| if let ImplItem::Const(it) = it { Some(it) } else { None });
                let text: String =
                    constants.map(|it| define(&it.attrs, &[&owner, &it.ident.to_string()], &it.expr)).collect();
                if text.contains("_ID \"") && !OFFERED_BY_PLUGINS.contains(&&*owner) {
                    let (name, id) = (snake_case(&owner, ""), constant(&[&owner, "ID"]));
                    self.tables.push(format!(" \\\n    X({name}, {}, {id})", c_name(&owner)));
                }
                if text.is_empty() { return } else { text }
            }
            Item::Type(it) if is_abi && module != "schema" && self.emitted.insert(it.ident.to_string()) => {
                format!("{}typedef {};\n", doc(&it.attrs, ""), self.declare(&it.ty, &c_name(&it.ident.to_string())))
            }
            Item::Struct(it) if is_abi || SHARED_STRUCTS.iter().any(|name| it.ident == name) => {
                let name = it.ident.to_string();
                let Some(repr) = repr(&it.attrs) else {
                    return self.describe_encoded(&it.attrs, &name, fields_text(&it.fields));
                };
                if matches!(&*name, "Slice" | "Text" | "Pointer") || !self.emitted.insert(name.clone()) {
                    return;
                }
                match it.fields.iter().next().map(|field| &field.ty) {
                    Some(ty @ Type::Path(_)) if repr == "transparent" => {
                        format!("{}typedef {};\n", doc(&it.attrs, ""), self.declare(ty, &c_name(&name)))
                    }
                    _ => {
                        let members = self.members(&it.fields, "words");
                        self.structure(&it.attrs, &name, members)
                    }
                }
            }
            Item::Enum(it) if is_abi && repr(&it.attrs).is_none() => {
                let variants = it.variants.iter().map(|it| format!("{}{}", it.ident, fields_text(&it.fields)));
                let text = format!(": {}", variants.collect::<Vec<_>>().join(" | "));
                return self.describe_encoded(&it.attrs, &it.ident.to_string(), text);
            }
            Item::Enum(it) if is_abi && self.emitted.insert(it.ident.to_string()) => {
                let (name, mut kinds, mut union) = (it.ident.to_string(), String::new(), String::new());
                for (index, variant) in it.variants.iter().enumerate() {
                    kinds += &format!("#define {} {index}\n", constant(&[&name, &variant.ident.to_string()]));
                    if let Some(field) = variant.fields.iter().next() {
                        let count = if variant.fields.len() > 1 {
                            format!("[{}]", variant.fields.len())
                        } else {
                            String::new()
                        };
                        let member = self.declare(&field.ty, &(snake_case(&variant.ident.to_string(), "") + &count));
                        union += &format!("{}        {member};\n", doc(&variant.attrs, "        "));
                    }
                }
                self.structure(&it.attrs, &name, format!("    uint32_t kind;\n    union {{\n{union}    }} to;\n"))
                    + &kinds
            }
            _ => return,
        };
        self.body +=
            &format!("{}{text}\n", if self.body.ends_with("\n\n") || self.body.is_empty() { "" } else { "\n" });
    }

    fn structure(&mut self, attributes: &[Attribute], name: &str, members: String) -> String {
        let name = c_name(name);
        self.forward += &format!("typedef struct {name} {name};\n");
        let definition = if members.contains("[0]") { String::new() } else { format!(" {{\n{members}}}") };
        format!("{}struct {name}{definition};\n", doc(attributes, ""))
    }

    fn members(&mut self, fields: &Fields, unnamed: &str) -> String {
        let real = fields.iter().filter(|field| !field.ty.to_token_stream().to_string().starts_with("PhantomData"));
        let member = |field: &syn::Field| {
            let name = field.ident.as_ref().map_or(unnamed.to_owned(), |it| identifier(&it.to_string()));
            format!("{}    {};\n", doc(&field.attrs, "    "), self.declare(&field.ty, &name))
        };
        real.map(member).collect()
    }

    fn describe_encoded(&mut self, attributes: &[Attribute], name: &str, contents: String) {
        if attributes
            .iter()
            .any(|it| it.path().is_ident("derive") && it.to_token_stream().to_string().contains("Field"))
        {
            self.encoded += &format!("{}//     {name}{contents}\n", doc(attributes, ""));
        }
    }

    /// Returns C's declaration of `name` with this type.
    fn declare(&mut self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Reference(it) => {
                // These are written through a shared reference.
                let is_cell = ["RawContext", "Binding", "AtomicU32"].contains(&&*it.elem.to_token_stream().to_string());
                self.pointer(&it.elem, it.mutability.is_none() && !is_cell, name)
            }
            Type::Ptr(it) => self.pointer(&it.elem, ty.to_token_stream().to_string().starts_with("* const"), name),
            Type::Array(it) => self.declare(&it.elem, &format!("{name}[{}]", it.len.to_token_stream())),
            Type::FnPtr(it) => {
                let parameters =
                    Vec::from_iter(it.inputs.iter().map(|input| {
                        self.declare(&input.ty, &identifier(&input.name.as_ref().unwrap().0.to_string()))
                    }));
                let function = format!("(*{name})({})", parameters.join(", "));
                if let ReturnType::Type(_, result) = &it.output {
                    self.declare(result, &function)
                } else {
                    format!("void {function}")
                }
            }
            Type::Path(it) => {
                let last = it.path.segments.last().unwrap();
                let PathArguments::AngleBracketed(all) = &last.arguments else {
                    return format!("{} {name}", self.named(&last.ident.to_string()));
                };
                let argument =
                    all.args.iter().find_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None });
                match (&*last.ident.to_string(), argument) {
                    ("Cell" | "Option" | "MaybeUninit" | "Pointer", Some(inner)) => self.declare(inner, name),
                    ("AtomicPtr" | "NonNull", Some(inner)) => self.pointer(inner, false, name),
                    ("Slice", Some(item)) => format!("{} {name}", self.slice(item)),
                    (other, _) => format!("{} {name}", self.named(other)),
                }
            }
            _ => panic!("no C type for {}", ty.to_token_stream()),
        }
    }

    fn pointer(&mut self, target: &Type, is_const: bool, name: &str) -> String {
        let qualifier = if is_const { "const " } else { "" };
        match target {
            // Only parameters point at arrays.
            Type::Array(_) => format!("{qualifier}{}", self.declare(target, name)),
            Type::Ptr(_) => self.declare(target, &format!("{qualifier}*{name}")),
            _ => format!("{qualifier}{}", self.declare(target, &format!("*{name}"))),
        }
    }

    fn slice(&mut self, item: &Type) -> String {
        let item = self.declare(item, "").trim_end().to_owned();
        let name = match &*item {
            "uint8_t" => return "KumikiBytes".to_owned(),
            "uint32_t" => "KumikiIndexSlice".to_owned(),
            _ => format!("{item}Slice"),
        };
        if self.emitted.insert(name.clone()) {
            self.body += &format!("\ntypedef struct {{ const {item} *start; size_t len; }} {name};\n");
        }
        name
    }

    fn named(&mut self, name: &str) -> String {
        let is_it = |(.., item): &&(String, bool, Item)| match item {
            Item::Struct(syn::ItemStruct { ident, attrs, .. }) | Item::Enum(syn::ItemEnum { ident, attrs, .. }) => {
                ident == name && repr(attrs).is_some()
            }
            Item::Type(it) => it.ident == name,
            _ => false,
        };
        if let Some((module, is_abi, item)) = self.items.iter().find(is_it).cloned() {
            self.emit(&module, is_abi, &item);
        }
        c_name(name)
    }

    /// Repeats what `pin!` asserts in Rust, and the sizes of the tables.
    fn assertions(&self) -> String {
        let mut text = String::from("#if UINTPTR_MAX == UINT64_MAX\n");
        let pins =
            self.items.iter().filter_map(|(.., item)| if let Item::Macro(it) = item { Some(&it.mac) } else { None });
        let pins: String = pins
            .filter(|it| it.path.is_ident("pin"))
            .map(|it| it.tokens.to_string().replace([' ', '\n'], ""))
            .collect();
        for (name, pinned) in
            pins.split(';').filter_map(|pin| pin.split_once('=')).filter(|it| !it.0.starts_with("Option"))
        {
            let name = if name.starts_with("Slice") {
                "KumikiBytes".to_owned()
            } else {
                c_name(name.split('<').next().unwrap())
            };
            let (size, offsets) = pinned.trim_end_matches('}').split_once('{').unwrap_or((pinned, ""));
            text += &format!("static_assert(sizeof({name}) == {size}, \"layout\");\n");
            for (field, offset) in offsets.split(',').filter_map(|it| it.split_once(':')) {
                text += &format!("static_assert(offsetof({name}, {field}) == {offset}, \"layout\");\n");
            }
        }
        text + "#endif\n"
    }
}

fn c_name(rust: &str) -> String {
    match rust {
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &rust[1..]),
        "AtomicU32" => "uint32_t".to_owned(),
        "usize" => "size_t".to_owned(),
        "f32" => "float".to_owned(),
        "f64" => "double".to_owned(),
        "c_void" => "void".to_owned(),
        "bool" => "bool".to_owned(),
        // The built-in component has the name.
        "Text" => "KumikiStr".to_owned(),
        "RawAsset" => "KumikiRawAsset".to_owned(),
        _ => format!("Kumiki{}", rust.trim_start_matches("Raw")),
    }
}

fn constant(parts: &[&str]) -> String {
    format!("KUMIKI_{}", snake_case(&parts.join(" "), "").to_uppercase())
}

fn define(attributes: &[Attribute], name: &[&str], value: &Expr) -> String {
    let text = value.to_token_stream().to_string();
    let value = match value {
        Expr::Lit(_) if text.starts_with('"') => text,
        Expr::Lit(_) => text.replace('_', ""),
        Expr::Call(_) if text == "Object :: from_parts (0 , 1)" => format!("UINT64_C({})", 1_u64 << 32),
        Expr::Call(call) if text.starts_with("Self (") => format!("UINT32_C({})", call.args.to_token_stream()),
        Expr::Binary(_) if !text.contains(char::is_alphabetic) => format!("({text})"),
        // These are for Rust's side alone.
        _ if matches!(name, [_, "NULL" | "COUNT"]) => return String::new(),
        _ => panic!("no C constant for {text}"),
    };
    format!("{}#define {} {value}\n", doc(attributes, ""), constant(name))
}

fn repr(attributes: &[Attribute]) -> Option<String> {
    Some(attributes.iter().find(|it| it.path().is_ident("repr"))?.meta.require_list().ok()?.tokens.to_string())
}

fn fields_text(fields: &Fields) -> String {
    let field = |(index, field): (usize, &syn::Field)| {
        let renamed =
            field.attrs.iter().find(|it| it.path().is_ident("field")).map(|it| it.to_token_stream().to_string());
        let name = renamed
            .and_then(|it| Some(it.split('"').nth(1)?.to_owned()))
            .or(field.ident.as_ref().map(ToString::to_string));
        let ty = field.ty.to_token_stream().to_string().replace(' ', "").replace("crate::", "");
        format!("{}: {ty}", name.unwrap_or(index.to_string()))
    };
    if fields.is_empty() {
        String::new()
    } else {
        format!(" {{ {} }}", fields.iter().enumerate().map(field).collect::<Vec<_>>().join(", "))
    }
}

/// Rust's links become plain names.
fn doc(attributes: &[Attribute], indent: &str) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
            Some(text.value().strip_prefix(' ').unwrap_or("").to_owned() + "\n")
        }
        _ => None,
    };
    let text: String = attributes.iter().filter(|it| it.path().is_ident("doc")).filter_map(line).collect();
    let plain = text.replace("[`", "`").replace("`]", "`").replace("super::", "").replace("crate::", "");
    comment(&plain.replace("Object::NONE", "0").replace("Layer::NONE", "0").replace("`None`", "null"), indent)
}
