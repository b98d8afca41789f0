//! The licenses of the crates in this executable, which the build script gathers.

use kumiki_base::{Result, diagnostic};
/// The notice for this executable, or why the build could not gather it.
const ENGINE: Result<&str, &str> = include!(concat!(env!("OUT_DIR"), "/engine_licenses.rs"));

/// The licenses of everything in this executable.
pub fn engine_notice() -> Result<&'static str> {
    ENGINE.map_err(|cause| {
        diagnostic!("this kumiki lacks the license texts of its crates")
            .help(format!("fix the cause, and build it again: {cause}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!(!text.contains(kumiki_project::licenses::MISSING_TEXT));
    }
}
