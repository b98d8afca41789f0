//! A library's entry points. Nothing here keeps an allocation, because statics are not dropped when a library closes.

use std::ffi::c_void;

use super::panics::{catch_panic, catch_panic_status, install_panic_hook};
use super::{declaration, engine};
use crate::abi::extensions::{ExtensionCode, Extensions};
use crate::abi::plugin::{CodeArrays, Plugin};
use crate::abi::root::FindCapability;
use crate::abi::routines::CoroutineTasks;
use crate::abi::{Capability, Sink, Status};
use crate::routine::COROUTINE_TASKS;
use crate::value::to_bytes;

/// Returns the lookup function of a plugin that is linked into the engine's own executable, as in tests. `module` is
/// the path of the module that calls [`plugin!`](crate::plugin). The function serves that plugin until the next call of
/// `linked_plugin`.
pub fn linked_plugin(module: &str) -> Option<FindCapability> {
    declaration::select(module).then_some(find)
}

/// The plugin's [`FindCapability`].
///
/// # Safety
/// `name` points at `name_len` bytes.
pub unsafe extern "C" fn find(name: *const u8, name_len: usize) -> *const c_void {
    static PLUGIN: Plugin = Plugin { connect, code };
    static EXTENSIONS: Extensions = Extensions { code: extension_code };
    // SAFETY: the engine keeps the name valid for the call.
    let name = unsafe { std::slice::from_raw_parts(name, name_len) };
    match std::str::from_utf8(name) {
        Ok(Plugin::ID) => (&raw const PLUGIN).cast(),
        Ok(CoroutineTasks::ID) => (&raw const COROUTINE_TASKS).cast(),
        Ok(Extensions::ID) => (&raw const EXTENSIONS).cast(),
        _ => std::ptr::null(),
    }
}

unsafe extern "C" fn connect(find: FindCapability, mut out: Sink<'_>) -> Status {
    catch_panic_status(|| {
        // SAFETY: the engine passes its own lookup function.
        unsafe { engine::connect(find, !declaration::is_linked()) };
        install_panic_hook();
        out.append(&to_bytes(&declaration::manifest()));
        Status::OK
    })
}

unsafe extern "C" fn code(out: &CodeArrays) -> Status {
    /// # Safety
    /// `array` has room for the items.
    unsafe fn fill<T>(array: *mut T, items: impl Iterator<Item = T>) {
        // SAFETY: as the caller promises.
        items.enumerate().for_each(|(index, item)| unsafe { array.add(index).write(item) });
    }
    // SAFETY: the engine sizes the arrays by the manifest, which lists these same declarations.
    catch_panic(|| unsafe {
        fill(out.types, declaration::types().iter().map(|declared| declared.code));
        fill(out.callbacks, declaration::callbacks().iter().map(|&(_, code)| code));
        fill(out.routines, declaration::routines().iter().map(|declared| declared.code));
        fill(out.services, declaration::services().iter().map(|declared| declared.code));
    })
}

extern "C" fn extension_code(index: u32) -> Option<ExtensionCode> {
    declaration::extensions().get(index as usize).map(|declared| declared.code)
}
