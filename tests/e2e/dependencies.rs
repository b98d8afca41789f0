//! The host's modules depend on each other in the order that `docs/architecture.md` gives.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::workspace;

/// The inspector steers the `Game` that is defined in `app`, whose main loop shows the inspector.
const EXCEPTION: (&str, &str) = ("inspector", "app");

/// Each module's place in the chain, from the top.
fn ranks() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(workspace().join("docs/architecture.md")).unwrap();
    let chain = page.split("```").find_map(|block| block.strip_prefix("text").filter(|it| it.contains("cli ->")));
    let tiers = chain.expect("the page has the chain").split("->").enumerate();
    tiers.flat_map(|(rank, tier)| tier.split(',').map(move |module| (module.trim().to_owned(), rank))).collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then(|| path.to_owned())),
    }
}

/// What follows each `crate::` outside comments.
fn used_modules(source: &str) -> Vec<String> {
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_word =
        |path: &str| path.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect::<String>();
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split('}').next().unwrap().split_terminator(',').collect(),
        None => vec![rest],
    });
    paths.map(first_word).collect()
}

#[test]
fn paths_are_found_alone_and_in_lists_but_not_in_comments() {
    let source = "use crate::world::World;\n/// See [`crate::main`].\nuse crate::{activity, files::Seal};";
    assert_eq!(used_modules(source), ["world", "activity", "files"]);
}

#[test]
fn each_module_of_the_host_uses_only_those_after_it() {
    let (ranks, root) = (ranks(), workspace().join("host/src"));
    let mut wrong = Vec::new();
    for file in sources(&root) {
        let file = file.strip_prefix(&root).unwrap();
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if matches!(module, "lib" | "main") {
            continue;
        }
        let rank = ranks.get(module).unwrap_or_else(|| panic!("docs/architecture.md gives `{module}` no place"));
        for used in used_modules(&fs::read_to_string(root.join(file)).unwrap()) {
            if used != module && (module, used.as_str()) != EXCEPTION && ranks.get(&used).is_none_or(|it| it <= rank) {
                wrong.push(format!("{} uses `{used}`", file.display()));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
