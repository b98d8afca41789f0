//! Closing the console, logging out and shutting down. Windows ends the process as soon as the handler for one of
//! these returns, so each waits for the game to exit by itself.

use std::sync::OnceLock;
use std::time::Duration;
use std::{ptr, thread};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::Console::{CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, GetMessageW, MSG, RegisterClassW, WM_ENDSESSION, WNDCLASSW,
};
use windows_sys::core::BOOL;

/// Windows allows five seconds.
const GRACE: Duration = Duration::from_secs(5);

static REQUEST_EXIT: OnceLock<fn()> = OnceLock::new();

/// Call this after installing a Ctrl-C handler, because the last handler runs first.
pub fn on_session_end(request_exit: fn()) {
    if REQUEST_EXIT.set(request_exit).is_ok() {
        // SAFETY: the handler is a function of this executable.
        unsafe { SetConsoleCtrlHandler(Some(on_console_event), 1) };
        _ = thread::Builder::new().name("session watch".to_owned()).spawn(run_hidden_window);
    }
}

fn wait_for_exit() {
    REQUEST_EXIT.get().inspect(|request_exit| request_exit());
    thread::sleep(GRACE);
}

unsafe extern "system" fn on_console_event(event: u32) -> BOOL {
    (event >= CTRL_CLOSE_EVENT).then(wait_for_exit).is_some().into()
}

/// A program with windows learns of the end of the session only through one, and winit passes it no such event.
fn run_hidden_window() {
    let name = windows_sys::w!("Kumiki session watch");
    let class = WNDCLASSW { lpfnWndProc: Some(on_message), lpszClassName: name, ..WNDCLASSW::default() };
    let mut message = MSG::default();
    // SAFETY: the class and its name outlive the window, null selects the defaults, and `message` is writable.
    unsafe {
        RegisterClassW(&class);
        CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, ptr::null_mut(), ptr::null_mut(), ptr::null_mut(), ptr::null());
        while GetMessageW(&mut message, ptr::null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn on_message(window: HWND, message: u32, is_ending: WPARAM, details: LPARAM) -> LRESULT {
    if message == WM_ENDSESSION && is_ending != 0 {
        wait_for_exit();
    }
    // SAFETY: these are the arguments that the system passed.
    unsafe { DefWindowProcW(window, message, is_ending, details) }
}
