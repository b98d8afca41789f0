//! The attributes of the `kumiki` crate. Use them through its prelude.

mod arguments;
mod callback;
mod data;
mod extension;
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

/// Makes a struct or enum a field type, for use in a component, resource or message. It must implement `Default` too.
///
/// On a field or a variant:
/// - `#[field(was = "old_name")]` migrates data from an earlier name, and `was = ["a", "b"]` from several.
/// - `#[field(name = "other")]` sets the name that files and other plugins use in place of the Rust name.
///
/// On a field:
/// - `#[field(skip)]` hides the field from the engine. It resets to its default at each reload and load.
/// - `#[field(serde)]` serializes the field with serde. This needs the `serde` feature of `kumiki`.
/// - `#[field(range = 0.0..=1.0)]` limits what the editor offers for a number, `#[field(unit = "m/s")]` is shown after
///   it, and `#[field(multiline)]` gives a text several lines.
/// - `#[field(runtime)]` marks state of the running game, which writing a whole component to a scene leaves out.
#[proc_macro_derive(Field, attributes(field))]
pub fn derive_field(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(field::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets `kumiki::floats` and `kumiki::floats_mut` treat slices of a struct as slices of `f32`.
///
/// Each field must be an `f32`, a `Vec2`, `Vec3`, `Vec4` or `Quat`, an array of these, or a type that derives this too.
/// A struct with several fields needs `#[repr(C)]`, which keeps them in order.
#[proc_macro_derive(Floats)]
pub fn derive_floats(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(floats::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares a component: data on an object. The type must implement `Default`, and each field must be a `Field`.
///
/// Scenes and other plugins refer to it as `plugin.Type`.
/// - `was = "OldName"` migrates data from an earlier name.
/// - `of = "other.Type"` makes it a view, which declares the fields that you need of another plugin's component.
#[proc_macro_attribute]
pub fn component(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Component, options.into(), item.into()))
}

/// Declares a behavior: a component with callbacks, which go in an `impl Behavior`. `was` works as for a component.
#[proc_macro_attribute]
pub fn behavior(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Behavior, options.into(), item.into()))
}

/// Declares a resource: global data that belongs to no object and survives scene changes. It starts as its `Default`.
///
/// `was` and `of` work as for a component. `profile` stores the resource in the player's profile instead of in saves,
/// so that it persists between runs, as settings and high scores should.
///
/// A checkpoint copies a type with a `#[field(serde)]` every time, because such a field may be an atomic or behind a
/// mutex. With `no_interior_mutability`, it copies the resource only if that has been borrowed mutably.
#[proc_macro_attribute]
pub fn resource(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Resource, options.into(), item.into()))
}

/// Declares a message: an event that is sent to handlers. `was` and `of` work as for a component.
#[proc_macro_attribute]
pub fn message(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), data::expand(data::Role::Message, options.into(), item.into()))
}

/// Declares a processor (a system): a function that runs every frame. With a `Query` it runs once for each layer that
/// is not paused, and otherwise once.
///
/// Its parameters can be `&Context`, queries, and references to resources.
/// - `before = "other.name"` and `after = ["a", "other.b"]` order it among processors. Names that are not loaded are
///   ignored.
/// - `late` runs it after the behaviors' `update` instead of before.
/// - `apply_patches` first applies the patches that earlier processors have queued for this plugin's data, which would
///   otherwise wait for the commit.
#[proc_macro_attribute]
pub fn processor(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Processor, options.into(), item.into()))
}

/// Declares a handler: a function that takes a reference to a message, and runs at the commit for each such message.
///
/// It can also take `&Context`, the receiving `Object`, references to that object's components, resources and queries.
/// It runs only if the object has those components, except for any in an `Option`. If it takes the message by `&mut`,
/// it can change the message for the next handler. `before` and `after` order it among handlers.
#[proc_macro_attribute]
pub fn handler(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Handler, options.into(), item.into()))
}

/// Declares a hook that runs when a component is added to an object, whichever plugin owns the component.
///
/// The function takes a reference to exactly one component, which selects the type. Its other parameters are as for a
/// handler. If the plugin is loaded later, the hook runs for the components that already exist.
#[proc_macro_attribute]
pub fn on_add(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Added, options.into(), item.into()))
}

/// Declares a hook that runs just before a component is removed from an object.
///
/// It pairs with the plugin's `on_add`: both run, or neither. Its parameters are as for `on_add`.
#[proc_macro_attribute]
pub fn on_remove(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Removed, options.into(), item.into()))
}

/// Declares a hook that runs once after a load, a rewind, a crash recovery, and each time the plugin is loaded, to
/// rebuild what is not saved.
///
/// Its parameters are as for a processor, and its queries match every layer. It must change only skipped fields, `@`
/// assets and drawings, because the run that a rewind repeats did not have this call.
#[proc_macro_attribute]
pub fn on_restore(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), callback::expand(callback::Role::Restored, options.into(), item.into()))
}

/// Declares a coroutine, for gameplay that spans frames: `async fn name(co: Co, ..) -> Result`. Start it with
/// `cx.start(me, name(..))`.
///
/// It resumes in the new code after a hot reload. Each argument must be a `Field`, and is migrated by name.
/// `was = "old_name"` takes over the running coroutines of an earlier name.
///
/// Write the attribute with its path, as `#[kumiki::coroutine]`, because the compiler reserves the bare name.
#[proc_macro_attribute]
pub fn coroutine(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand(routine::Role::Coroutine, options.into(), item.into()))
}

/// Marks a helper `async fn` that takes a `Co` and that coroutines await.
///
/// The function is then journaled like a coroutine's own code: it can be edited while coroutines wait in it, and the
/// journal can drop the past iterations of its loops.
#[proc_macro_attribute]
pub fn subroutine(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand_subroutine(options.into(), item.into()))
}

/// Declares an effect, a coroutine that only draws: `async fn name(fx: Fx, ..)`. Play it with `cx.play(name(..))`.
///
/// Effects run on all cores, and continue after a hot reload. Arguments and `was` work as for a coroutine.
#[proc_macro_attribute]
pub fn effect(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), routine::expand(routine::Role::Effect, options.into(), item.into()))
}

/// Declares a service: a read-only function that other plugins can call synchronously, written as
/// `fn name(cx: &ReadContext, ..) -> Result<T>`.
///
/// To call another plugin's service, declare it without a body and with `of = "other.name"`. The arguments and the
/// return value must be `Field`s, and are matched by name as the fields of a view are.
#[proc_macro_attribute]
pub fn service(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), service::expand(options.into(), item.into()))
}

/// Declares what the editor draws for a selected object that has a component:
/// `fn name(gizmo: &Gizmo, value: &MyComponent)`.
#[proc_macro_attribute]
pub fn gizmo(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), service::expand_gizmo(options.into(), item.into()))
}

/// Declares a command in the editor's Tools menu, with a form for its arguments:
/// `fn name(editor: &Editor, count: u32) -> Result`. With `#[tool(brush)]` it runs along a drag in the view.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), service::expand_tool(options.into(), item.into()))
}

/// Declares a panel of the editor, below a form for its arguments: `fn name(panel: &Panel, limit: u32) -> Result`.
#[proc_macro_attribute]
pub fn panel(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), service::expand_panel(options.into(), item.into()))
}

/// Declares an importer, which makes an asset from each file with one of its endings:
/// `#[importer(extensions = ["obj"])] fn name(file: &Import) -> Result<MeshData>`.
///
/// It runs on a background thread, and again whenever a file that it read or its own code changes. Its result is never
/// saved, so it must depend on nothing but those files.
#[proc_macro_attribute]
pub fn importer(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), extension::expand(extension::Role::Importer, options.into(), item.into()))
}

/// Declares a generator, which is an importer with arguments in place of a file: `fn name(..) -> Result<MeshData>`.
///
/// Calling it returns an `Asset` at once, which is saved as the generator's name and arguments. The body runs when the
/// asset is first used. To read files, take an `&Import` as the first parameter. Each argument must be a `Field`, and is
/// migrated by name; `was = "old_name"` takes over the assets of an earlier name.
#[proc_macro_attribute]
pub fn generator(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), extension::expand(extension::Role::Generator, options.into(), item.into()))
}

/// Declares a job, which runs on a background thread for as long as it takes: `fn name(job: &Job, ..) -> Result<T>`.
/// Start it with `co.job(name(..))` or `cx.start_job(me, name(..))`.
///
/// Its messages and its result enter the game between frames, and are recorded. After a load or a hot reload, an
/// unfinished job starts again. Arguments and `was` work as for a coroutine.
#[proc_macro_attribute]
pub fn job(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute(item.clone(), extension::expand(extension::Role::Job, options.into(), item.into()))
}
