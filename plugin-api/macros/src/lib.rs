//! The attributes of the `kumiki` crate. Use them through its prelude.

mod arguments;
mod callback;
mod data;
mod field;
mod floats;
mod options;
mod outline;
mod routine;
mod service;

use proc_macro::TokenStream;

/// Emits the item even when the attribute is wrong, so that one mistake gives one error.
fn attribute(item: TokenStream, expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    match expansion {
        Ok(tokens) => tokens.into(),
        Err(error) => [error.into_compile_error().into(), item].into_iter().collect(),
    }
}

/// Lets a struct or enum be a field of a component, resource or message. It needs `Default` too.
///
/// On a field or a variant:
/// - `#[field(was = "old_name")]` carries data over from an earlier name; `was = ["a", "b"]` from several.
/// - `#[field(name = "other")]` gives it another name than in Rust.
///
/// On a field:
/// - `#[field(skip)]` hides it from the engine. It takes its default at each reload.
/// - `#[field(serde)]` carries it through serde. It needs the `serde` feature of `kumiki`.
#[proc_macro_derive(Field, attributes(field))]
pub fn derive_field(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(field::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets `kumiki::floats` and `kumiki::floats_mut` see slices of a struct as plain numbers.
///
/// Each field is an `f32`, a `Vec2`, `Vec3`, `Vec4` or `Quat`, an array of these, or derives this too. A struct with
/// several fields needs `#[repr(C)]`, which keeps them in order.
#[proc_macro_derive(Floats)]
pub fn derive_floats(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(floats::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares data that objects can have. The type needs `Default`, and each field must be a `Field`.
///
/// Scenes and other plugins know it as `plugin.Type`.
/// - `was = "OldName"` carries data over from an earlier name.
/// - `of = "other.Type"` makes it a view: the fields that this plugin needs of another plugin's component.
#[proc_macro_attribute]
pub fn component(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Component, options.into(), item.into()))
}

/// Declares a component with callbacks, which go in an `impl Behavior`. It takes `was` as a component does.
#[proc_macro_attribute]
pub fn behavior(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Behavior, options.into(), item.into()))
}

/// Declares data that belongs to no object and outlives scenes. It starts as its `Default`.
///
/// It takes `was` and `of` as a component does. `profile` keeps it in the player's data folder from one run to the
/// next, and out of saves: for settings and high scores.
#[proc_macro_attribute]
pub fn resource(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Resource, options.into(), item.into()))
}

/// Declares data that is sent to handlers. It takes `was` and `of` as a component does.
#[proc_macro_attribute]
pub fn message(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Message, options.into(), item.into()))
}

/// Runs a function every frame: once for each updating layer if it has a `Query`, and otherwise once.
///
/// Its parameters can be `&Context`, queries, and references to resources.
/// - `before = "other.name"` and `after = ["a", "other.b"]` order it among processors. Absent names are ignored.
/// - `late` runs it after the behaviors' `update` instead of before.
#[proc_macro_attribute]
pub fn processor(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Processor, options.into(), item.into()))
}

/// Runs a function at the commit for each message of the type that it takes a reference to.
///
/// It can also take `&Context`, the receiving `Object`, references to that object's components (it runs only if they
/// are there; `Option` makes one optional), resources and queries. With `&mut` it alters the message for the next
/// handler. `before` and `after` order it among handlers.
#[proc_macro_attribute]
pub fn handler(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Handler, options.into(), item.into()))
}

/// Runs a function when an object gains the one component that it takes a reference to, whoever owns that.
///
/// A plugin that arrives later is told of the objects already there. Other parameters are those of a handler.
#[proc_macro_attribute]
pub fn on_add(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Added, options.into(), item.into()))
}

/// Runs a function just before an object loses the one component that it takes a reference to.
///
/// It pairs with the plugin's `on_add`: both run, or neither. Other parameters are those of a handler.
#[proc_macro_attribute]
pub fn on_remove(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Removed, options.into(), item.into()))
}

/// Declares gameplay that spans frames: `async fn name(co: Co, ..) -> Result`. Start it with `cx.start(me, name(..))`.
///
/// It goes on in the new code after a reload. Each argument must be a `Field`, and is carried by its name.
/// `was = "old_name"` takes over the running coroutines of an earlier name.
///
/// Write it with its path, as `#[kumiki::coroutine]`: the compiler keeps the bare name for an attribute of its own.
#[proc_macro_attribute]
pub fn coroutine(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand(routine::Role::Coroutine, options.into(), item.into()))
}

/// Marks an `async fn` that takes a `Co` and that coroutines await, so that it is treated as their own code is: it can
/// be edited while they wait in it, and its loops keep no more than their current round.
#[proc_macro_attribute]
pub fn subroutine(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand_subroutine(options.into(), item.into()))
}

/// Declares a coroutine that only draws: `async fn name(fx: Fx, ..)`. Play it with `cx.play(name(..))`.
///
/// Effects run on all cores, and go on after a reload. Arguments and `was` are as for a coroutine.
#[proc_macro_attribute]
pub fn effect(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand(routine::Role::Effect, options.into(), item.into()))
}

/// Offers a read-only function that other plugins can call at once: `fn name(cx: &ReadContext, ..) -> Result<T>`.
///
/// To call another plugin's, declare it without a body and with `of = "other.name"`. Arguments and the answer must
/// be `Field`s, and are matched by name as the fields of a view are.
#[proc_macro_attribute]
pub fn service(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), service::expand(options.into(), item.into()))
}
