//! Logging through the engine. The macros work anywhere in a plugin, on any thread.

/// Logs a line under the plugin's name. Takes the same arguments as `format!`.
#[macro_export]
macro_rules! info {
    ($($format:tt)+) => { $crate::glue::log(::std::module_path!(), $crate::abi::report::INFO, ::std::format_args!($($format)+)) };
}

/// Logs a warning under the plugin's name. Takes the same arguments as `format!`.
#[macro_export]
macro_rules! warn {
    ($($format:tt)+) => { $crate::glue::log(::std::module_path!(), $crate::abi::report::WARNING, ::std::format_args!($($format)+)) };
}

/// Logs an error under the plugin's name, and continues. Takes the same arguments as `format!`.
///
/// The error is listed among the game's problems, and fails a headless run.
#[macro_export]
macro_rules! error {
    ($($format:tt)+) => { $crate::glue::log(::std::module_path!(), $crate::abi::report::ERROR, ::std::format_args!($($format)+)) };
}
