use super::*;
use crate::support::assert_mentions;

fn reading(file: &str, files: &[(&str, &str)]) -> Stage {
    Stage::new("importers", &[object("it", &[&format!("game.Reader.file = '{file}'")])], files)
}

impl Stage {
    #[track_caller]
    fn expect_total(&mut self, total: u32) {
        self.expect("it", "game.Reader.total", total);
    }
}

#[test]
fn an_import_follows_its_file_the_files_that_it_reads_a_mod_and_its_code() {
    let mut stage = reading("in/a.TALLY", &[("in/a.TALLY", "\u{feff}1\r\nb.tally.txt\r\n"), ("in/b.tally.txt", "10")]);
    stage.expect_total(11);
    stage.expect("it", "game.Reader.size", 19);
    let version = stage.get("it", "game.Reader.version");
    stage.save("in/b.tally.txt", "20");
    stage.expect_total(21);
    assert_ne!(stage.get("it", "game.Reader.version"), version);

    stage.game.write("mods/more/assets/in/b.tally.txt", "30");
    stage.game.write("mods/more/mod.toml", "name = 'more'");
    stage.rescan();
    stage.step(1);
    stage.expect_total(31);

    stage.reload_changed();
    stage.step(1);
    stage.expect_total(62);
    stage.assert_no_problems();
}

#[test]
fn an_error_a_panic_or_a_cycle_names_the_place_and_keeps_the_last_good_version() {
    let mut stage = reading("a.tally", &[("a.tally", "5"), ("b.tally", "a.tally")]);
    for (text, words) in [
        ("1\nx", &["a.tally:2", "not a number", "game.tally"][..]),
        ("panic", &["a.tally", "told to", "importers.rs:"]),
        ("b.tally", &["a.tally", "b.tally", "cycle"]),
        ("later.tally", &["later.tally"]),
    ] {
        stage.save("a.tally", text);
        stage.expect_total(5);
        assert_mentions(&stage.last_problem("asset-error"), words);
    }
    stage.save("later.tally", "7");
    stage.expect_total(7);
}

#[test]
fn a_bad_mesh_is_refused_by_name_also_by_check() {
    let scene = [space(), object("it", &["Transform = {}", "Model.path = 'a.broken'"])];
    let mut stage = Stage::new("importers", &scene, &[("a.broken", "")]);
    stage.game.run("check", &[]).success();
    for (fault, word) in
        [("index", "99"), ("nan", "finite"), ("count", "three"), ("normals", "normals"), ("huge", "3000000")]
    {
        stage.save("a.broken", fault);
        assert_mentions(&stage.last_problem("asset-error"), &["a.broken", "game.broken", word]);
        stage.expect_colors(&[((5, 5), WHITE), ((15, 5), BLACK)]);
    }
    assert_mentions(&stage.game.run("check", &[]).exits_with(1).stderr, &["a.broken", "3000000"]);
}

#[test]
fn two_importers_of_one_ending_are_reported_and_neither_is_used() {
    let mut stage = reading("a.tally", &[("a.tally", "1")]);
    stage.game.install(&plugin("other", "importers", &[]));
    stage.save("a.tally", "2");
    stage.expect_total(1);
    assert!(
        stage
            .problems("duplicate-importer")
            .iter()
            .any(|it| it.message.contains("game.tally") && it.message.contains("other.tally"))
    );
    stage.game.remove("other");
    stage.rescan();
    stage.step(1);
    stage.expect_total(2);
}

#[test]
fn an_imported_prefab_has_parts_and_anyones_components_and_survives_edits_loads_and_reloads() {
    let other = plugin("other", "text_and_types", &[]);
    let own = plugin("game", "importers", &[]);
    let badge =
        object("badge", &["Transform.position = [-5, 0, 0]", "Sprite = { path = 'a.level#paint', size = [2, 2] }"]);
    let scene = [space(), object("it", &["prefab = 'a.level'"]), badge];
    let mut stage = Stage::with("importers", vec![&own, &other], &scene, &[("a.level", "orc other.Health points 30")]);
    stage.expect("orc", "other.Health.points", 30);
    stage.expect_colors(&[((0, 0), WHITE), ((8, 0), BLACK), ((-50, 0), BLUE)]);

    stage.set("orc", "other.Health.armor", 3);
    stage.save("a.level", "orc other.Health points 40\nelf other.Health points 5");
    let save = stage.save_game();
    stage.reload_changed();
    stage.load_game(&save);
    stage.expect("orc", "other.Health", serde_json::json!({ "points": 40, "armor": 3 }));
    stage.expect("elf", "other.Health.points", 5);
    stage.expect_colors(&[((0, 0), WHITE), ((-50, 0), BLUE)]);
    stage.assert_no_problems();

    stage.save("a.level", "orc other.Health pionts 50");
    assert_mentions(&stage.last_problem("asset-error"), &["a.level", "pionts", "points"]);
    stage.set("badge", "Sprite.path", "a.level#pain");
    stage.rescan();
    stage.screenshot();
    assert_mentions(&stage.last_problem("asset-error"), &["a.level", "pain", "paint"]);
}

#[test]
fn a_rewind_passes_through_imported_data() {
    let mut stage = reading("a.tally", &[("a.tally", "1")]);
    stage.step(20);
    let before = stage.dump();
    stage.step(20);
    stage.ok("rewind 20");
    assert_eq!(stage.dump(), before);
    stage.assert_no_problems();
}

#[test]
fn a_file_that_waits_for_its_importer_shows_when_the_plugin_arrives() {
    let mut stage =
        Stage::new("", &[space(), object("it", &["Transform = {}", "Model.path = 'a.broken'"])], &[("a.broken", "")]);
    stage.rescan();
    assert_mentions(&stage.last_problem("asset-error"), &["a.broken", "importer"]);
    stage.game.install(&plugin("game", "importers", &[]));
    stage.rescan();
    stage.expect_colors(&[((8, 8), WHITE)]);
}
