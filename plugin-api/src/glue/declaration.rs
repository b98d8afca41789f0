//! The declarations that the attributes register, and the manifest that is built from them.

use std::sync::{PoisonError, RwLock};

use super::Signature;
use crate::abi::access::WRITE;
use crate::abi::extensions::ExtensionCode;
use crate::abi::manifest::{
    CallbackInfo, Class, ExtensionInfo, ExtensionKind, Lifecycle, Manifest, RoutineInfo, ServiceInfo, ServiceRole,
    Trigger, TypeInfo,
};
use crate::abi::plugin::{Binding, CallbackCode, TypeCode};
use crate::abi::routines::RoutineCode;
use crate::abi::services::ServiceCode;
use crate::value::{Bytes, Schema};

/// File, line, column and module. The linker decides the order of registration, so this is needed to sort by source
/// order.
type SourceLocation = (&'static str, u32, u32, &'static str);

/// A declaration that an attribute generated. Safe code cannot create one, because the engine calls its functions on
/// memory that is laid out as its other fields describe.
pub struct Trusted<T>(T);

impl<T> Trusted<T> {
    /// # Safety
    /// All parts of the declaration describe the same type or function.
    pub const unsafe fn new(declaration: T) -> Self {
        Self(declaration)
    }
}

pub struct PluginDeclaration {
    pub crate_name: &'static str,
    pub module: &'static str,
    /// The last one that is `Some` is used.
    pub versions: &'static [Option<&'static str>],
    pub needs: &'static [&'static str],
    pub assets: &'static [(&'static str, &'static [u8])],
    pub runs_in_editor: bool,
    pub has_own_allocator: bool,
}

pub struct ExtensionDeclaration {
    pub name: &'static str,
    pub kind: ExtensionKind,
    pub was: &'static [&'static str],
    pub doc: &'static str,
    pub endings: &'static [&'static str],
    pub location: SourceLocation,
    pub arguments: fn() -> Schema,
    pub output: u32,
    pub code: ExtensionCode,
}

pub struct ServiceDeclaration {
    pub name: &'static str,
    pub doc: &'static str,
    pub location: SourceLocation,
    pub arguments: fn() -> Schema,
    pub answer: fn() -> Schema,
    pub role: fn() -> ServiceRole,
    pub code: ServiceCode,
}

pub struct TypeDeclaration {
    pub name: &'static str,
    pub class: Class,
    pub is_view: bool,
    pub is_profile: bool,
    pub has_no_interior_mutability: bool,
    pub was: &'static [&'static str],
    pub doc: &'static str,
    pub location: SourceLocation,
    pub schema: fn() -> Schema,
    pub code: TypeCode,
    pub behavior: &'static [(Lifecycle, &'static str, CallbackCode)],
}

#[derive(Clone, Copy)]
pub enum CallbackKind {
    Processor { late: bool, apply_patches: bool },
    Handler,
    Added,
    Removed,
    Restored,
}

pub struct CallbackDeclaration {
    pub name: &'static str,
    pub kind: CallbackKind,
    pub before: &'static [&'static str],
    pub after: &'static [&'static str],
    pub doc: &'static str,
    pub location: SourceLocation,
    pub describe: fn(&mut Signature),
    pub code: CallbackCode,
}

pub struct RoutineDeclaration {
    pub name: &'static str,
    pub is_effect: bool,
    pub was: &'static [&'static str],
    pub doc: &'static str,
    pub location: SourceLocation,
    pub schema: fn() -> Schema,
    pub code: RoutineCode,
}

inventory::collect!(PluginDeclaration);
inventory::collect!(Trusted<ExtensionDeclaration>);
inventory::collect!(Trusted<RoutineDeclaration>);
inventory::collect!(Trusted<ServiceDeclaration>);
inventory::collect!(Trusted<TypeDeclaration>);
inventory::collect!(Trusted<CallbackDeclaration>);

/// The plugin that is being connected, among those that are linked into an executable. `None` in a library.
static SELECTED: RwLock<Option<&PluginDeclaration>> = RwLock::new(None);

fn selected() -> Option<&'static PluginDeclaration> {
    *SELECTED.read().unwrap_or_else(PoisonError::into_inner)
}

/// Selects the linked plugin in this module, and returns whether there is one.
pub(super) fn select(module: &str) -> bool {
    let found = inventory::iter::<PluginDeclaration>().find(|plugin| plugin.module == module);
    found.inspect(|&plugin| *SELECTED.write().unwrap_or_else(PoisonError::into_inner) = Some(plugin)).is_some()
}

pub(super) fn is_linked() -> bool {
    selected().is_some()
}

fn is_within(module: &str, outer: &str) -> bool {
    module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// Returns the name of the plugin that a module belongs to. A library has one plugin, named after its crate. A linked
/// plugin is named after its module.
pub(super) fn plugin_of(module: &str) -> &'static str {
    let mut plugins = inventory::iter::<PluginDeclaration>();
    let name = match is_linked() {
        true => plugins.find(|it| is_within(module, it.module)).and_then(|it| it.module.rsplit("::").next()),
        false => plugins.next().map(|plugin| plugin.crate_name),
    };
    name.unwrap_or_default()
}

fn plugin_name() -> &'static str {
    plugin_of(selected().map_or("", |plugin| plugin.module))
}

fn in_source_order<T>(key: fn(&T) -> (SourceLocation, &'static str)) -> Vec<&'static T>
where
    Trusted<T>: inventory::Collect,
{
    // Every plugin has this crate's views of the built-in types.
    let is_own = |module: &str| selected().is_none_or(|it| is_within(module, it.module) || is_within(module, "kumiki"));
    let mut all: Vec<&T> = inventory::iter::<Trusted<T>>().map(|it| &it.0).filter(|it| is_own(key(it).0.3)).collect();
    all.sort_by_key(|&declared| key(declared));
    all
}

pub(super) fn types() -> Vec<&'static TypeDeclaration> {
    in_source_order(|declared| (declared.location, declared.name))
}

pub(super) fn routines() -> Vec<&'static RoutineDeclaration> {
    in_source_order(|declared| (declared.location, declared.name))
}

pub(super) fn services() -> Vec<&'static ServiceDeclaration> {
    in_source_order(|declared| (declared.location, declared.name))
}

pub(super) fn extensions() -> Vec<&'static ExtensionDeclaration> {
    in_source_order(|declared| (declared.location, declared.name))
}

/// The name of a type or a function that is declared in `module`, with its plugin's prefix.
pub fn full_name(module: &str, name: &str) -> String {
    qualified(plugin_of(module), name)
}

pub(super) fn manifest() -> Manifest {
    let plugin = plugin_name();
    let declared_plugin = selected().or(inventory::iter::<PluginDeclaration>().next());
    let is_shared = |declared: &TypeDeclaration| {
        !declared.is_view && declared_plugin.is_some_and(|it| !is_within(declared.location.3, it.crate_name))
    };
    let types = types().into_iter().map(|declared| TypeInfo {
        name: if declared.is_view { declared.name.to_owned() } else { qualified(plugin, declared.name) },
        class: declared.class,
        is_view: declared.is_view,
        is_profile: declared.is_profile,
        heap: declared_plugin.is_some_and(|it| !it.has_own_allocator).then(crate::abi::manifest::system_heap),
        has_no_interior_mutability: declared.has_no_interior_mutability,
        was: all_qualified(plugin, declared.was),
        doc: declared.doc.to_owned(),
        schema: (declared.schema)(),
        shared_path: if is_shared(declared) { [declared.location.3, declared.name].join("::") } else { String::new() },
    });
    let callbacks = callbacks().into_iter().map(|(info, _)| match info.trigger {
        trigger @ (Trigger::Restored | Trigger::Behavior { lifecycle: Lifecycle::Restored, .. }) => {
            CallbackInfo { trigger: Trigger::Never, optional_trigger: Some(trigger), ..info }
        }
        _ => info,
    });
    let extensions = extensions().into_iter().map(|declared| ExtensionInfo {
        name: qualified(plugin, declared.name),
        kind: declared.kind,
        was: all_qualified(plugin, declared.was),
        doc: declared.doc.to_owned(),
        endings: declared.endings.iter().map(|ending| ending.trim_start_matches(['*', '.']).to_lowercase()).collect(),
        arguments: (declared.arguments)(),
        output: declared.output,
    });
    let routines = routines().into_iter().map(|declared| RoutineInfo {
        name: qualified(plugin, declared.name),
        is_effect: declared.is_effect,
        was: all_qualified(plugin, declared.was),
        doc: declared.doc.to_owned(),
        arguments: (declared.schema)(),
    });
    let services = services().into_iter().map(|declared| ServiceInfo {
        name: qualified(plugin, declared.name),
        is_view: declared.code.serve.is_none(),
        doc: declared.doc.to_owned(),
        arguments: (declared.arguments)(),
        answer: (declared.answer)(),
        role: (declared.role)(),
    });
    let (versions, needs, assets) = declared_plugin.map(|it| (it.versions, it.needs, it.assets)).unwrap_or_default();
    Manifest {
        name: plugin.to_owned(),
        version: versions.iter().flatten().next_back().map_or("0.0.0", |version| version).to_owned(),
        needs: needs.iter().map(|&need| need.to_owned()).collect(),
        types: types.collect(),
        callbacks: callbacks.collect(),
        routines: routines.collect(),
        services: services.collect(),
        extensions: extensions.collect(),
        assets: assets.iter().map(|&(path, bytes)| (path.to_owned(), Bytes(bytes.to_vec()))).collect(),
        runs_in_editor: declared_plugin.is_some_and(|it| it.runs_in_editor),
    }
}

pub(super) fn callbacks() -> Vec<(CallbackInfo, CallbackCode)> {
    let (plugin, types) = (plugin_name(), types());
    let functions = in_source_order(|declared: &CallbackDeclaration| (declared.location, declared.name));
    let mut callbacks: Vec<_> =
        functions.into_iter().map(|declared| (describe(plugin, declared, &types), declared.code)).collect();
    for (component, declared) in (0..).zip(&types) {
        callbacks.extend(declared.behavior.iter().map(|&(lifecycle, method, code)| {
            let name = format!("{plugin}.{}::{method}", declared.name);
            (
                CallbackInfo { name, trigger: Trigger::Behavior { component, lifecycle }, ..CallbackInfo::default() },
                code,
            )
        }));
    }
    callbacks
}

fn describe(plugin: &str, declared: &CallbackDeclaration, types: &[&TypeDeclaration]) -> CallbackInfo {
    let index = |binding: &'static Binding| {
        let found = types.iter().position(|known| std::ptr::eq(known.code.binding, binding));
        found.expect("every `Data` type is registered") as u32
    };
    let mut signature = Signature::default();
    (declared.describe)(&mut signature);
    let trigger = match (declared.kind, signature.message, signature.requires.first()) {
        (CallbackKind::Processor { late, apply_patches }, ..) => {
            Trigger::Processor { late, per_layer: signature.has_query, apply_patches }
        }
        (CallbackKind::Handler, Some((message, mode)), _) => {
            Trigger::Handler { message: index(message), alters: mode == WRITE, per_object: signature.has_object }
        }
        (CallbackKind::Added, _, Some(component)) => Trigger::Added { component: index(component) },
        (CallbackKind::Removed, _, Some(component)) => Trigger::Removed { component: index(component) },
        (CallbackKind::Restored, ..) => Trigger::Restored,
        _ => Trigger::Never,
    };
    CallbackInfo {
        name: qualified(plugin, declared.name),
        doc: declared.doc.to_owned(),
        trigger,
        optional_trigger: None,
        before: all_qualified(plugin, declared.before),
        after: all_qualified(plugin, declared.after),
        uses: signature.uses.into_iter().map(index).collect(),
        requires: signature.requires.into_iter().map(index).collect(),
    }
}

/// Adds this plugin's prefix to a name that has none.
fn qualified(plugin: &str, name: &str) -> String {
    if name.contains('.') { name.to_owned() } else { format!("{plugin}.{name}") }
}

fn all_qualified(plugin: &str, names: &[&str]) -> Vec<String> {
    names.iter().map(|name| qualified(plugin, name)).collect()
}
