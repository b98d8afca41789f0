//! The symbol that a library exports.

use abi_stable::library::{CheckTypeLayout, LibHeader, RootModuleResult};
use abi_stable::prefix_type::WithMetadata;
use abi_stable::std_types::ROk;

use super::entry::find;
use crate::abi::root::{Root, RootRef};

pub const fn header() -> LibHeader {
    extern "C" fn root() -> RootModuleResult {
        const ROOT: &WithMetadata<Root> = &WithMetadata::new(Root { find });
        // SAFETY: `header` tells the loader which type to cast this back to.
        ROk(unsafe { ROOT.static_as_prefix().cast() })
    }
    // SAFETY: the constructor returns the erased form of a `RootRef`.
    unsafe { LibHeader::from_constructor::<RootRef>(root, CheckTypeLayout::Yes) }
}
