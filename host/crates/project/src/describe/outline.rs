//! Formats a library's JSON summary as text for people.

use serde_json::Value as Json;

use super::names::{doc_lines, printable};

/// The keys that an entry shows in its heading or on lines of their own. All others become remarks in parentheses.
const LAID_OUT: [&str; 7] = ["name", "type", "doc", "fields", "variants", "arguments", "answer"];

pub fn outline(summary: &Json) -> String {
    let mut shown = format!("{} {}\n", text(&summary["name"]), text(&summary["version"]));
    for (section, entries) in summary.as_object().into_iter().flatten().filter(|(_, list)| !items(list).is_empty()) {
        if section == "needs" {
            shown += &format!("needs {}\n", text(entries));
        } else {
            shown += &format!("\n{section}\n");
            shown.extend(items(entries).iter().map(|it| entry(it, "  ")));
        }
    }
    shown
}

fn entry(summary: &Json, indent: &str) -> String {
    let mut shown = doc_lines(&format!("{indent}/// "), summary["doc"].as_str().unwrap_or_default());
    shown += &format!("{indent}{}", typed(summary));
    if let Some(arguments) = summary.get("arguments") {
        shown += &format!("({})", items(arguments).iter().map(typed).collect::<Vec<_>>().join(", "));
    }
    shown.extend(summary.get("answer").map(|answer| format!(" -> {}", text(answer))));
    let others = summary.as_object().into_iter().flatten().filter(|(key, _)| !LAID_OUT.contains(&key.as_str()));
    let remarks: Vec<String> = others.filter_map(|(key, value)| remark(key, value)).collect();
    shown += &if remarks.is_empty() { "\n".to_owned() } else { format!("  ({})\n", remarks.join("; ")) };
    let members = items(&summary["fields"]).iter().chain(items(&summary["variants"]));
    shown.extend(members.map(|member| entry(member, &format!("{indent}    "))));
    shown
}

fn remark(key: &str, value: &Json) -> Option<String> {
    match value {
        Json::Bool(applies) => applies.then(|| key.to_owned()),
        Json::Array(items) if items.is_empty() => None,
        _ if key == "kind" => Some(text(value)),
        _ => Some(format!("{key} {}", text(value))),
    }
}

/// The name, and the type if there is one.
fn typed(summary: &Json) -> String {
    text(&summary["name"]) + &summary.get("type").map(|ty| format!(": {}", text(ty))).unwrap_or_default()
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| items(value).iter().map(text).collect::<Vec<_>>().join(", "), printable)
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}
