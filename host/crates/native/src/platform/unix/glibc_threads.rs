//! Gives every thread an alternate signal stack, on which the crash handler can run after a stack overflow.
//!
//! The standard library does that only in an executable, so a plugin's threads would die without a report. The dynamic
//! loader prefers the executable's `pthread_create` to the C library's, which lets this module intercept it.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

const ALT_STACK_BYTES: usize = 64 << 10;

/// A thread's start routine. It unwinds when the thread calls `pthread_exit`.
type Routine = unsafe extern "C-unwind" fn(*mut c_void) -> *mut c_void;
type Create = unsafe extern "C" fn(*mut libc::pthread_t, *const libc::pthread_attr_t, Routine, *mut c_void) -> c_int;

/// # Safety
/// The same as for the C library's `pthread_create`.
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_create(
    thread: *mut libc::pthread_t,
    attributes: *const libc::pthread_attr_t,
    routine: Routine,
    argument: *mut c_void,
) -> c_int {
    static CREATE: OnceLock<Option<Create>> = OnceLock::new();
    // SAFETY: the next function of this name is the C library's, which has this type. Null becomes `None`.
    let find = || unsafe {
        std::mem::transmute::<*mut c_void, Option<Create>>(libc::dlsym(libc::RTLD_NEXT, c"pthread_create".as_ptr()))
    };
    let Some(create) = CREATE.get_or_init(find) else { return libc::ENOSYS };
    let work = Box::into_raw(Box::new((routine, argument)));
    // SAFETY: the caller guarantees the other arguments. `thread_start` owns the box, unless no thread was started.
    unsafe {
        let error = create(thread, attributes, thread_start, work.cast());
        if error != 0 {
            drop(Box::from_raw(work));
        }
        error
    }
}

unsafe extern "C-unwind" fn thread_start(work: *mut c_void) -> *mut c_void {
    thread_local!(static ALT_STACK: AltStack = AltStack::install());
    ALT_STACK.with(|_| {});
    // SAFETY: `pthread_create` gave up this box, and its caller guarantees the routine and the argument in it.
    unsafe {
        let (routine, argument) = *Box::from_raw(work.cast::<(Routine, *mut c_void)>());
        routine(argument)
    }
}

struct AltStack {
    _memory: Vec<u8>,
}

impl AltStack {
    fn install() -> Self {
        let mut memory = Vec::<u8>::with_capacity(ALT_STACK_BYTES);
        let stack = libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: ALT_STACK_BYTES };
        // SAFETY: the memory stays allocated until `drop` has disabled the stack.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
        Self { _memory: memory }
    }
}

impl Drop for AltStack {
    fn drop(&mut self) {
        let none = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: ALT_STACK_BYTES };
        // SAFETY: the call only reads `none`.
        unsafe { libc::sigaltstack(&none, ptr::null_mut()) };
    }
}
