//! What a modder needs: the `kumiki` crate, views of each plugin, and a mod to start from.

use std::path::{Path, PathBuf};

use kumiki_native::platform::library_file_name;

use crate::api::EMBEDDED_API;
use crate::describe::{bindings, header, read_library};
use crate::disk::create;
use crate::scaffold::LOCK_FILE;
use crate::{Language, ProjectError};

const GUIDE: &str = include_str!("../../templates/mod/README.md");
const FIRST_MOD: [(&str, &str); 4] = [
    ("mod.toml", include_str!("../../templates/mod/mod.toml")),
    ("Cargo.toml", include_str!("../../templates/mod/crate.toml")),
    ("Cargo.lock", LOCK_FILE),
    ("src/lib.rs", include_str!("../../templates/mod/lib.rs")),
];

pub(super) fn write_kit(pack: &Path, libraries: &[PathBuf]) -> Result<(), ProjectError> {
    let kit = pack.join("modding");
    let guide = GUIDE.replace("{{library}}", &library_file_name("my_mod"));
    create(&kit.join("README.md"), guide.replace("{{rust}}", env!("CARGO_PKG_RUST_VERSION")))?;
    EMBEDDED_API.iter().try_for_each(|(name, content)| create(&kit.join("kumiki").join(name), content))?;
    FIRST_MOD.iter().try_for_each(|(name, text)| create(&kit.join("my-mod").join(name), text))?;
    for library in libraries {
        let library = read_library(library).map_err(ProjectError::NotPacked)?;
        // A library can declare any name, so it is sanitized for use as a file name.
        let module = library.name().replace(|letter: char| !letter.is_alphanumeric(), "_");
        create(&kit.join(format!("bindings/{module}.rs")), bindings(&library))?;
        for language in [Language::C, Language::Cpp] {
            create(
                &kit.join(format!("bindings/{module}.{}", language.header_extension())),
                header(&library, language),
            )?;
        }
    }
    Ok(())
}
