//! `kumiki info` and `kumiki bindings`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Game, Outcome, assert_mentions, kumiki, plugin, plugin_from_source, run};

const SCENE: &str = r#"
[[object]]
name = "crate"
depot.Crate = { items = [{ label = "awl" }, { label = "saw" }], "hit points" = 4, hitPoints = 5, context.2 = true }
depot.Plain.count = 3
depot.Scanner = {}
"#;

const CLIENT: &str = r#"
#[service]
fn rank(_: &ReadContext) -> Result<u8> { Ok(1) }

#[component]
#[derive(Default)]
struct Badge { number: u32 }

#[processor]
fn look(cx: &Context) -> Result {
    let it = cx.find("crate").unwrap();
    let seen = cx.get::<Crate>(it)?.clone();
    info!("{:p}", &*cx.get::<Plain>(it)?);
    info!("{:?} {:?} {} {} {}", seen.sum, seen.grade, seen.hit_points, seen.hit_points2, seen.context.field_2);
    info!("{:?} {:?} {}", search(cx, it, "s".into())?, *cx.resource::<Shift>()?, cx.get::<Scanner>(it)?.counts[99]);
    info!("{} {} {} {:?}", Grade::Poor as i16, Grade::Fine as i16, size_of::<Grade>(), Sum::default() == seen.sum);
    cx.patch(it, |target: &mut Crate| {
        (target.r#type, target.self_, target.tool.sharpness, target.field) = (1, 2, 0.5, "箱".into());
        target.by_item.insert(Item { label: "awl".into() }, [7].into());
        target.by_cell.insert(IVec2::new(1, 2), None);
        target.tree.children.push(Tree::default());
        target.engine.0 = Transform::default();
        target.math.1 = Vec3::ONE;
    });
    cx.patch_resource(|shift: &mut Shift| *shift = Shift::Open { until: 17 });
    cx.send(it, Delivery(Item { label: "axe".into() }, Grade::Poor));
    Ok(())
}
"#;

const PLUGIN: &str = "use kumiki::prelude::*;\nkumiki::plugin!();\n";

fn depot() -> PathBuf {
    plugin("depot", "all_declarations", &[])
}

fn describe(arguments: &[&str], library: &Path) -> Outcome {
    run(kumiki().args(arguments).arg(library))
}

fn bindings() -> String {
    describe(&["bindings"], &depot()).success().stdout
}

/// The member of `list` that has this name.
#[track_caller]
fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no `{name}` in {list}"))
}

#[test]
fn info_as_json_lists_all_that_a_library_offers_and_needs() {
    let info: Value = serde_json::from_str(&describe(&["info", "--json"], &depot()).success().stdout).unwrap();
    assert_eq!(json!([info["name"], info["version"], info["needs"]]), json!(["depot", "1.2.0", ["client"]]));
    for (section, name, doc) in [
        ("components", "depot.Crate", "Holds things.\n\nHandle with care."),
        ("behaviors", "depot.Scanner", "Counts what it sees."),
        ("resources", "depot.Shift", "What the depot does today."),
        ("messages", "depot.Delivery", "Something has come."),
        ("services", "depot.search", "Finds items by their first letters."),
        ("processors", "depot.tidy", "Keeps order."),
        ("handlers", "depot.store", "Puts it away."),
        ("hooks", "depot.greet", ""),
        ("coroutines", "depot.restock", "Waits a while."),
        ("effects", "depot.gleam", "Shines."),
    ] {
        assert_eq!(named(&info[section], name)["doc"], doc);
    }
    assert_eq!(info["components"].as_array().unwrap().len(), 3);
    assert_eq!(info["views"].as_array().unwrap().len(), 2);
    let items = named(&named(&info["components"], "depot.Crate")["fields"], "items");
    assert_eq!(json!([items["type"], items["doc"]]), json!(["Vec<Item>", "Oldest first."]));
    assert_eq!(named(&info["types"], "Item")["fields"][0]["doc"], "What it is called.");
    assert_eq!(named(&info["services"], "depot.search")["answer"], "Vec<Item>");
    assert_eq!(named(&info["views"], "client.Badge")["fields"][0]["name"], "number");
    assert_eq!(named(&info["views"], "client.rank")["kind"], "service");
    let (tidy, store) = (&info["processors"][0], &info["handlers"][0]);
    assert_eq!(json!([tidy["late"], tidy["before"], tidy["after"]]), json!([true, ["client.look"], ["other.first"]]));
    assert_eq!(json!([store["message"], store["after"]]), json!(["depot.Delivery", ["client.sign"]]));
}

#[test]
fn info_shows_types_with_their_docs_and_fields() {
    assert_mentions(
        &describe(&["info"], &depot()).success().stdout,
        &[
            "depot 1.2.0\nneeds client\n",
            "  /// Handle with care.\n  depot.Crate  (was depot.Box)\n      /// Oldest first.\n      items: Vec<Item>\n",
            "      Open\n          /// The hour.\n          until: u8\n",
            "depot.search(in: Object, cx: String) -> Vec<Item>\n",
            "client.Badge  (component)",
            "depot.tidy  (late; before client.look; after other.first; uses client.Badge)",
            "depot.restock(_amount: u32)",
        ],
    );
}

#[test]
fn a_librarys_text_cannot_steer_the_terminal() {
    for subcommand in ["info", "bindings"] {
        let shown = describe(&[subcommand], &depot()).success().stdout;
        assert!(!shown.contains(['\u{1b}', '\r', '\u{202e}']), "{shown}");
        assert_mentions(&shown, &[r"/// struct Broken; \u{1b}[2J \u{202e}"]);
    }
}

#[test]
fn bindings_compile_without_warnings_when_unused_both_pasted_and_as_a_module() {
    let bindings = bindings();
    assert_mentions(&bindings, &["/// Holds things.", "/// Oldest first.", "`age` is left out", "#[repr(i16)]"]);
    assert!(!bindings.contains("client."), "a library's own views are not on offer:\n{bindings}");
    let library = plugin_from_source("idle", &format!("kumiki::plugin!();\n{bindings}\nmod depot {{\n{bindings}}}"));
    let client = plugin_from_source("client", &format!("{PLUGIN}{bindings}{CLIENT}"));
    let mut session = Game::new(SCENE, &[&depot(), &client, &library]).start();
    assert_eq!(session.stats()["plugins"].as_array().unwrap().len(), 3);
    session.assert_no_problems();
}

#[test]
fn a_second_plugin_reads_patches_sends_and_calls_through_bindings() {
    let client = plugin_from_source("client", &format!("{PLUGIN}{}{CLIENT}", bindings()));
    let mut session = Game::new(SCENE, &[&depot(), &client]).start();
    let owners_address = session.take_log().remove(0).replace("[depot]", "[client]");
    session.step(1);
    let expected = [
        // A plain type is the owner's memory only if the enum in it kept its numbers.
        &owners_address,
        "[client] Add(Number(1.0), Number(2.0)) SoSo 4 5 true",
        r#"[client] [Item { label: "saw" }] Closed 1"#,
        "[client] -3 11 2 true",
    ];
    assert_eq!(session.take_log(), expected);
    let data = &session.object("crate")["data"]["depot.Crate"];
    assert_eq!(json!([data["type"], data["self"], data["名前"], data["grade"]]), json!([1, 2, "箱", "Poor"]));
    assert_eq!(json!([data["items"][2], data["tool"]]), json!([{"label": "axe"}, {"sharpness": 0.5}]));
    assert_eq!(json!([data["by_item"], data["by_cell"]]), json!([[[{"label": "awl"}, [7]]], [[[1, 2], null]]]));
    assert_eq!(data["tree"]["children"], json!([{"children": [], "next": null}]));
    session.expect("-", "depot.Shift", json!({"Open": {"until": 17}}));
    session.assert_no_problems();
}

#[test]
fn a_bad_library_is_refused_with_its_file_and_the_cause() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), fs::read(depot()).unwrap());
    let panicking = fs::read(plugin("game", "migration", &["second", "panicking_default"])).unwrap();
    let crashing = fs::read(plugin("game", "changed_roles", &["second", "aborting_default"])).unwrap();
    for (name, content, cause) in [
        ("missing", None, "no such file"),
        ("text", Some(&b"hello"[..]), "not a shared library"),
        ("cut", Some(&whole[..whole.len() / 2]), "truncated"),
        ("panicking", Some(&panicking), "no default today"),
        ("crashing", Some(&crashing), "crashed"),
    ] {
        let file = folder.path().join(name);
        content.inspect(|content| fs::write(&file, content).unwrap());
        for subcommand in ["info", "bindings"] {
            let outcome = describe(&[subcommand], &file).exits_with(1);
            assert_mentions(&outcome.stderr, &[file.to_str().unwrap(), cause]);
            assert_eq!(outcome.stdout, "");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn what_a_library_prints_while_it_loads_stays_out_of_the_answer() {
    let library = plugin("ticker", "fails_to_load", &["chatter"]);
    let outcome = run(kumiki().args(["info", "--json"]).arg(library)).success();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&outcome.stdout).unwrap()["name"], "ticker");
    assert_mentions(&outcome.stderr, &["hello from the library"]);
}

#[test]
fn bindings_have_the_owners_defaults() {
    let types = r#"
        #[derive(Field, Debug, Default)] enum Kind { Blunt, Fire(u8), #[default] Ice }
        #[derive(Field, Debug)] struct Item { count: u32 }
        impl Default for Item { fn default() -> Self { Self { count: 1 } } }
        #[message] #[derive(Debug)]
        struct Hit {
            scale: f32, reach: f64, name: String, sign: char, kind: Option<Kind>, items: Vec<Item>, at: Transform,
            tint: Color, sizes: [u8; 2], shape: (Shape, Vec2), sound: Asset, odds: IndexMap<u8, Box<bool>>,
        }
        impl Default for Hit {
            fn default() -> Self {
                Self {
                    scale: 1.0, reach: f64::INFINITY, name: "a \"hit\"".into(), sign: '\'', kind: Some(Kind::Fire(2)),
                    items: vec![Item { count: 3 }], at: Transform::at(Vec3::Y), tint: Color::RED, sizes: [1, 2],
                    shape: (Shape::Sphere, Vec2::ONE), sound: "hit.wav".into(), odds: [(2, Box::new(true))].into(),
                }
            }
        }"#;
    let show =
        r#"#[processor] fn show() { info!("{:?} {:?} {:?}", Hit::default(), Item::default(), Kind::default()); }"#;
    let owner = plugin_from_source("combat", &format!("{PLUGIN}{types}{show}"));
    let bindings = describe(&["bindings"], &owner).success().stdout;
    let viewer = plugin_from_source("viewer", &format!("{PLUGIN}{bindings}{show}"));
    let mut session = Game::new("", &[&owner, &viewer]).start();
    session.step(1);
    let log = session.take_log();
    assert_eq!(log[0].replace("[combat]", "[viewer]"), log[1], "{bindings}");
}
