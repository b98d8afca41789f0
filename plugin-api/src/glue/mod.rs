//! The plugin's side of the boundary, and what the attributes expand to. Plugin authors never use it.
#![expect(unsafe_code, reason = "this is the boundary")]

mod behavior;
mod declaration;
mod engine;
mod entry;
mod extension;
#[cfg(not(target_family = "wasm"))]
mod header;
mod panics;
mod param;
mod service;
mod type_code;
pub mod unwind;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub use std::alloc::System;

#[cfg(not(target_family = "wasm"))]
pub use abi_stable::library::LibHeader;
pub use behavior::behavior_callbacks;
pub use declaration::{
    CallbackDeclaration, CallbackKind, ExtensionDeclaration, PluginDeclaration, RoutineDeclaration, ServiceDeclaration,
    Trusted, TypeDeclaration, full_name,
};
pub use engine::{connect, log};
pub(crate) use engine::{engine, is_in_library};
pub use entry::{find, linked_plugin};
pub(crate) use extension::bytes_of;
pub use extension::{ImportBody, ImportResult, JobBody, generated_asset, run_import, run_job};
#[cfg(not(target_family = "wasm"))]
pub use header::header;
pub use inventory::submit;
pub use panics::{IntoResult, run_callback};
pub(crate) use panics::{catch_panic, catch_panic_status, report};
pub use param::{Call, Param, ParamKind, Signature};
pub use service::{ServiceBody, ServiceResult, call_service, serve};
pub use type_code::type_code;
#[cfg(target_family = "wasm")]
pub use wasm::System;

pub use crate::job::job_call;
pub use crate::routine::{
    ClosureCall, CoroutineBody, EffectBody, JOURNALS, Loop, Outline, Probe, Site, at, coroutine_call, create_coroutine,
    create_effect, effect_call, enter, record_condition,
};

/// Makes this crate a plugin, named after the crate. Call it once, in `src/lib.rs`.
///
/// The plugin's version is the crate's, unless `version = "1.2.0"` overrides it. With
/// `needs = ["physics", "shop 1.2"]`, the plugin waits until those plugins are running. A version requirement after a
/// name uses Cargo's syntax. With `assets = ["water/waves.wgsl"]`, the library carries those files of the crate's
/// `assets` folder, and they can be used as if they were in the game's. With `runs_in_editor = true`, its callbacks also
/// run in `kumiki edit`, for a plugin without which a scene would not look right.
///
/// It selects the system's allocator, so that the engine and other plugins can use the plugin's strings and lists in
/// place. A plugin with a `#[global_allocator]` of its own says `own_allocator = true`, and they are copied instead.
#[macro_export]
macro_rules! plugin {
    (
        $(version = $version:literal $(,)?)?
        $(needs = [$($need:literal),* $(,)?] $(,)?)?
        $(assets = [$($asset:literal),* $(,)?] $(,)?)?
        $(runs_in_editor = $runs_in_editor:literal $(,)?)?
        $(own_allocator = $own_allocator:tt $(,)?)?
    ) => {
        // Checked here because the plugin's crate decides the panic strategy, and its flags can differ from this
        // crate's.
        #[cfg(all(panic = "abort", not(target_family = "wasm")))]
        ::std::compile_error!(
            "a Kumiki plugin cannot be built with `panic = \"abort\"`, because a panic would end the whole game; \
             remove that setting from the profile in Cargo.toml"
        );

        const _: () = {
            $crate::glue::submit!($crate::glue::PluginDeclaration {
                crate_name: ::std::env!("CARGO_CRATE_NAME"),
                module: ::std::module_path!(),
                versions: &[::std::option_env!("CARGO_PKG_VERSION") $(, ::std::option::Option::Some($version))?],
                needs: &[$($($need),*)?],
                assets: &[$($(($asset, ::std::include_bytes!(::std::concat!("../assets/", $asset)))),*)?],
                runs_in_editor: [$($runs_in_editor,)? false][0],
                has_own_allocator: [$($own_allocator,)? false][0],
            });

            #[cfg(not(any(test, $($own_allocator)?)))]
            #[global_allocator] // To use another, write `kumiki::plugin!(own_allocator = true)`.
            static ALLOCATOR: $crate::glue::System = $crate::glue::System;

            // A test executable exports nothing, so it can contain several plugins.
            #[cfg(not(any(test, target_family = "wasm")))]
            #[unsafe(export_name = "_1as_0lib_1header_0root_bmodule_bloader")]
            static HEADER: $crate::glue::LibHeader = $crate::glue::header();

            #[cfg(not(test))]
            #[unsafe(no_mangle)]
            unsafe extern "C" fn kumiki_find(name: *const u8, name_len: usize) -> *const ::std::ffi::c_void {
                // SAFETY: the arguments are passed on as they are.
                unsafe { $crate::glue::find(name, name_len) }
            }
        };
    };
}

/// Declares a module for each named plugin, with views of its components, resources, messages and services.
///
/// `kumiki build` and `kumiki dev` generate the views from that plugin's library whenever it changes, so code that
/// uses a field which is gone does not compile. After `kumiki::bindings!(physics);` a crate can use `physics::Body`.
#[macro_export]
macro_rules! bindings {
    ($($plugin:ident),+ $(,)?) => {$(
        #[allow(dead_code, clippy::all, clippy::pedantic)]
        pub(crate) mod $plugin {
            ::std::include!(::std::concat!(
                ::std::env!("CARGO_MANIFEST_DIR"), "/.kumiki/bindings/", ::std::stringify!($plugin), ".rs"
            ));
        }
    )+};
}
