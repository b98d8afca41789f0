//! Adding and updating, with real repositories. Nothing here compiles a plugin.

use std::process::Command;

use super::*;
use crate::{new_game, new_plugin};

/// A game, and beside it the repository of a plugin `terrain`.
struct Folders {
    root: TempDir,
    game: PathBuf,
    plugin: PathBuf,
}

impl Folders {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let (game, plugin) = (root.path().join("game"), root.path().join("it's $(x) \u{7d44}/terrain"));
        new_game(&game).unwrap();
        new_plugin(&plugin).unwrap();
        let folders = Self { root, game, plugin };
        folders.git(&["init", "--quiet"]);
        folders
    }

    fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        let output = Command::new("git").args(identity).args(arguments).current_dir(&self.plugin).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn commit(&self, files: &[(&str, &str)]) -> String {
        let files = files.iter().map(|&(path, text)| (self.plugin.join(path), text.into()));
        write_files(&files.collect::<Vec<_>>()).unwrap();
        self.git(&["add", "."]);
        self.git(&["commit", "--quiet", "--message=change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn add(&self, name: &str, rev: Option<&str>) -> Result<(), ProjectError> {
        let url = self.plugin.to_str().unwrap().to_owned();
        add_plugin(name, &self.game, Some(Origin::Git { url, rev: rev.map(String::from) }))
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.game.join(path)).unwrap()
    }

    fn plugins(&self) -> Vec<std::ffi::OsString> {
        crate::disk::entries(&self.game.join(PLUGINS)).unwrap()
    }
}

#[test]
fn a_plugin_is_pinned_and_an_update_keeps_the_edits_of_both_sides() {
    let it = Folders::new();
    let first = it.commit(&[("src/a.rs", "a\nb\nc\nd\n"), ("src/gone.rs", "")]);
    it.add("terrain", None).unwrap();
    assert!(it.read("kumiki.lock").contains(&first));
    assert!(!it.read("plugins/terrain/Cargo.toml").contains("[workspace"));
    assert!(!it.game.join("plugins/terrain/kumiki.toml").exists());

    fs::write(it.game.join("plugins/terrain/src/a.rs"), "mine\nb\nc\nd\n").unwrap();
    fs::write(it.game.join("plugins/terrain/src/own.rs"), "own").unwrap();
    fs::remove_file(it.plugin.join("src/gone.rs")).unwrap();
    let second = it.commit(&[("src/a.rs", "a\nb\nc\nnew\n")]);
    for _ in 0..2 {
        assert!(update_plugins(&it.game, None).unwrap());
        assert_eq!(
            [it.read("plugins/terrain/src/a.rs"), it.read("plugins/terrain/src/own.rs")],
            ["mine\nb\nc\nnew\n", "own"]
        );
        assert!(!it.game.join("plugins/terrain/src/gone.rs").exists() && it.read("kumiki.lock").contains(&second));
    }

    it.commit(&[("src/a.rs", "theirs\nb\nc\nnew\n")]);
    assert!(!update_plugins(&it.game, Some("terrain")).unwrap());
    assert!(["<<<<<<<", "mine", "theirs"].iter().all(|part| it.read("plugins/terrain/src/a.rs").contains(part)));
    assert!(update_plugins(&it.game, Some("terain")).unwrap_err().to_string().ends_with("plugins: terrain"));
}

#[test]
fn a_tag_stays_where_it_is() {
    let it = Folders::new();
    it.commit(&[("src/a.rs", "1")]);
    it.git(&["tag", "v1"]);
    it.commit(&[("src/a.rs", "2")]);
    assert!(it.add("terrain", Some("--help")).unwrap_err().to_string().contains("no branch, tag or commit"));
    it.add("terrain", Some("v1")).unwrap();
    assert!(update_plugins(&it.game, None).unwrap());
    assert_eq!(it.read("plugins/terrain/src/a.rs"), "1");
}

#[test]
fn what_a_plugin_needs_comes_with_it() {
    let it = Folders::new();
    add_plugin("water", &it.plugin, None).unwrap();
    add_plugin("unrelated", &it.plugin, None).unwrap();
    let manifest = fs::read_to_string(it.plugin.join(MANIFEST)).unwrap();
    let manifest = manifest.replace(
        "kumiki.workspace = true\n",
        "kumiki.workspace = true\nnoise = { workspace = true, features = [\"a\"] }\n",
    );
    let manifest = manifest.replace(
        "[workspace.dependencies]\n",
        "[workspace.dependencies]\nnoise = { path = \"plugins/noise\", features = [\"b\"] }\n",
    );
    it.commit(&[
        (MANIFEST, &manifest),
        ("plugins/noise/Cargo.toml", "[package]\nname = \"noise\"\n"),
        ("src/lib.rs", "kumiki::plugin!(needs = [\"water 0.1\", \"game\", \"elsewhere\"]);"),
        ("plugins/water/src/lib.rs", "kumiki::plugin!(needs = [\"terrain\"]); kumiki::bindings!(post);"),
    ]);
    it.add("terrain", None).unwrap();
    assert_eq!(it.plugins(), ["game", "noise", "post", "terrain", "water"]);
    let manifest = read_toml(&it.game.join("plugins/terrain/Cargo.toml")).unwrap();
    let noise = &manifest["dependencies"]["noise"];
    assert_eq!((noise["path"].as_str(), noise["features"].as_array().unwrap().len()), (Some("../noise"), 2));
}

#[test]
fn a_url_is_never_an_option_or_a_command_and_a_failure_changes_nothing() {
    let it = Folders::new();
    let marker = it.root.path().join("marker");
    let touch = format!("touch {}", marker.display());
    for url in [format!("--upload-pack={touch}"), format!("ext::{touch}"), format!("x; {touch}"), String::new()] {
        let error = add_plugin("terrain", &it.game, Some(Origin::Git { url, rev: None })).unwrap_err();
        assert!(error.to_string().contains("git says"), "{error}");
    }
    assert!(it.add("terrain", None).unwrap_err().to_string().contains("no commit"));
    it.commit(&[]);
    assert!(it.add("terra", None).unwrap_err().to_string().ends_with("name one of these: terrain"));
    it.commit(&[("src/lib.rs", "kumiki::plugin!(needs = [\"../../up\"]);")]);
    assert!(matches!(it.add("terrain", None), Err(ProjectError::InvalidName { .. })));
    assert!(!marker.exists() && !it.game.join("kumiki.lock").exists());
    assert_eq!(it.plugins(), ["game"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_plugin_is_refused() {
    let it = Folders::new();
    std::os::unix::fs::symlink(it.game.join("kumiki.toml"), it.plugin.join("assets/secret")).unwrap();
    it.commit(&[]);
    assert!(it.add("terrain", None).unwrap_err().to_string().contains("assets/secret is a link"));
}

#[test]
fn a_folder_is_found_again_after_both_have_moved() {
    let it = Folders::new();
    add_plugin("terrain", &it.game, Some(Origin::Path(it.plugin.clone()))).unwrap();
    fs::write(it.plugin.join("src/lib.rs"), "new").unwrap();
    assert_ne!(it.read("plugins/terrain/src/lib.rs"), "new");
    let moved = tempfile::tempdir().unwrap();
    fs::rename(it.root.path(), moved.path().join("all")).unwrap();
    assert!(update_plugins(&moved.path().join("all/game"), None).unwrap());
    assert_eq!(fs::read_to_string(moved.path().join("all/game/plugins/terrain/src/lib.rs")).unwrap(), "new");
}

#[test]
fn a_bundled_plugin_is_updated_and_a_new_crate_of_its_name_is_not() {
    let it = Folders::new();
    add_plugin("post", &it.game, Some(Origin::Bundled)).unwrap();
    add_plugin("physics", &it.game, None).unwrap();
    let (post, physics) = (it.read("plugins/post/src/lib.rs"), it.read("plugins/physics/src/lib.rs"));
    for folder in [PLUGINS, PRISTINE_FOLDER] {
        fs::write(it.game.join(folder).join("post/src/lib.rs"), "older").unwrap();
    }
    assert!(update_plugins(&it.game, None).unwrap());
    assert_eq!([it.read("plugins/post/src/lib.rs"), it.read("plugins/physics/src/lib.rs")], [post, physics]);
}
