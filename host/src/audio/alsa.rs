//! ALSA prints lines of its own for each device that it does not find.
#![expect(unsafe_code, reason = "calls the operating system directly")]

use std::ffi::{c_char, c_int};

type Handler = extern "C" fn(file: *const c_char, line: c_int, function: *const c_char, error: c_int, _: *const c_char);

// cpal links the library.
unsafe extern "C" {
    fn snd_lib_error_set_handler(handler: Handler) -> c_int;
}

pub(super) fn silence() {
    extern "C" fn ignore(_: *const c_char, _: c_int, _: *const c_char, _: c_int, _: *const c_char) {}
    // SAFETY: ALSA passes more arguments after these five. On Linux the caller removes them, so they can be ignored.
    unsafe { snd_lib_error_set_handler(ignore) };
}
