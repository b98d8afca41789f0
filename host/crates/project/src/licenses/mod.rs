//! The licenses of the crates in the engine and in a game's plugins.
//!
//! The executable's build script compiles the modules below too, since an installed engine has no sources to read.

mod files;
mod linked;
mod notice;

pub use files::is_license_file;
pub use linked::{Crate, linked_crates};
pub use notice::{MISSING_TEXT, notice};

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    fn crate_in(root: &Path, name: &str, license: &str, files: &[(&str, &str)]) -> Crate {
        for (file, text) in files {
            let path = root.join(name).join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let (folder, license) = (root.join(name), license.to_owned());
        Crate { name: name.to_owned(), version: "1.0.0".to_owned(), license, folder, ..Crate::default() }
    }

    #[test]
    fn a_text_is_given_once_and_a_crate_without_one_gets_the_standard_terms_or_is_named() {
        let root = tempfile::tempdir().unwrap();
        let files = [("LICENSE", "shared  terms"), ("fonts/OFL.txt", "font terms"), ("tests/LICENSE", "test terms")];
        let crates = [
            crate_in(root.path(), "one", "ISC", &files),
            crate_in(root.path(), "two", "ISC", &[("MIT_license", "shared terms\n"), ("src/license.rs", "fn code")]),
            crate_in(root.path(), "bare", "Zlib/Other", &[]),
            crate_in(root.path(), "odd", "MIT-0", &[]),
        ];
        let (text, missing) = notice("Preface", &crates.into());
        assert_eq!(missing, ["odd"]);
        assert_eq!(text.matches("shared").count(), 1);
        assert!(text.contains("font terms") && text.contains("Altered source versions must be plainly marked"));
        assert!(!text.contains("test terms") && !text.contains("fn code"));
    }
}
