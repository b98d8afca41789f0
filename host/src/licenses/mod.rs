//! The licenses of the crates in the engine and in a game's plugins.
//!
//! The build script compiles the modules below too, since an installed engine has no sources to read.

mod files;
mod linked;
mod notice;

pub use files::is_license_file;
pub use linked::{Crate, linked_crates};
pub use notice::notice;

/// The notice for this executable, or why the build could not gather it.
const ENGINE: Result<&str, &str> = include!(concat!(env!("OUT_DIR"), "/engine_licenses.rs"));

/// The licenses of all that is in this executable.
pub fn engine_notice() -> Result<&'static str, String> {
    ENGINE.map_err(|cause| {
        format!("this kumiki lacks the license texts of its crates; mend the cause, and build it again: {cause}")
    })
}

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
        let (text, lacking) = notice("Preface", &crates.into());
        assert_eq!(lacking, ["odd"]);
        assert_eq!(text.matches("shared").count(), 1);
        assert!(text.contains("font terms") && text.contains("Altered source versions must be plainly marked"));
        assert!(!text.contains("test terms") && !text.contains("fn code"));
    }

    #[test]
    fn the_engines_notice_has_its_crates_and_fonts_and_not_those_of_tests_or_macros() {
        let text = engine_notice().unwrap();
        let has_crate = |name: &str| text.lines().any(|line| line.starts_with(&format!("{name} ")));
        assert!(["kumiki", "wgpu", "egui", "symphonia-core", "abi_stable"].into_iter().all(has_crate));
        assert!(!["proptest", "bevy_ecs", "rapier3d", "serde_derive"].into_iter().any(has_crate));
        for words in ["Bitstream Vera", "Mozilla Public License", "The Kumiki contributors"] {
            assert!(text.contains(words), "{words}");
        }
        assert_eq!(text.contains("Cantarell"), has_crate("sctk-adwaita"));
        assert!(!text.contains(notice::LACKING));
    }
}
