//! Lets a crash handler see a plugin's aborts.
//!
//! Rust aborts with a *fast fail*, an instruction on which Windows ends the process without calling any handler in it.
//! So in a loaded plugin that instruction is replaced with `hlt`, which raises an ordinary exception on the same
//! thread. No file is changed, so a code signature stays valid.

use std::ffi::c_void;
use std::io;

use object::{Architecture, Object, ObjectSection, SectionKind};
use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
use windows_sys::Win32::System::Memory::{PAGE_EXECUTE_READWRITE, VirtualProtect};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::crash::library_of;

/// `mov ecx, FAST_FAIL_FATAL_APP_EXIT`, and then `int 0x29`.
const FAST_FAIL: [u8; 7] = [0xB9, 7, 0, 0, 0, 0xCD, 0x29];
const INTERRUPT_AT: usize = 5;
const HLT: u8 = 0xF4;

/// The aborts in a library that `on_crash` would miss, as offsets from its base address.
#[derive(Clone, Debug)]
pub struct AbortSites(Vec<usize>);

impl AbortSites {
    pub fn find(library: &object::File<'_>) -> Self {
        let is_x86 = matches!(library.architecture(), Architecture::X86_64 | Architecture::I386);
        let mut offsets = Vec::new();
        for section in library.sections().filter(|section| is_x86 && section.kind() == SectionKind::Text) {
            let start = section.address().wrapping_sub(library.relative_address_base()) as usize;
            let code = section.data().unwrap_or_default().array_windows().enumerate();
            offsets.extend(code.filter(|&(_, bytes)| *bytes == FAST_FAIL).map(|(at, _)| start + at + INTERRUPT_AT));
        }
        Self(offsets)
    }

    /// # Safety
    /// `code` must point into a loaded copy of the library that these sites were found in.
    pub unsafe fn patch(&self, code: *const c_void) {
        let Some(image) = library_of(code) else { return };
        for offset in &self.0 {
            let (address, mut protection) = (code.cast_mut().with_addr(image + offset), 0);
            // SAFETY: the address is in the library's code, and is written only after its page was made writable. With
            // either the old byte or the new one, the instruction never returns.
            unsafe {
                if VirtualProtect(address, 1, PAGE_EXECUTE_READWRITE, &mut protection) == 0 {
                    return tracing::debug!("an abort will not name its plugin: {}", io::Error::last_os_error());
                }
                address.cast::<u8>().write_volatile(HLT);
                VirtualProtect(address, 1, protection, &mut protection);
                FlushInstructionCache(GetCurrentProcess(), address, 1);
            }
        }
    }
}
