//! Browsers refuse some WGSL that naga accepts, such as `a | b << c`, or `textureSample` in a branch.

use naga::back::wgsl::{WriterFlags, write_string};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// The same shader as naga writes it, so that what works natively works in a browser.
pub fn rewrite(source: &str) -> Option<String> {
    let module = naga::front::wgsl::parse_str(source).ok()?;
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module).ok()?;
    let written = write_string(&module, &info, WriterFlags::empty()).ok()?;
    Some(format!("diagnostic(off, derivative_uniformity);\n{written}"))
}
