//! Generates the license notice, which lists crates and their license texts.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::files::{bundled_files, own_files};
use super::linked::Crate;

const APACHE: &str = include_str!("../../../../../LICENSE-APACHE");
const MIT: &str = include_str!("../../../../../LICENSE-MIT");
const ZLIB: &str = include_str!("texts/Zlib.txt");
/// Fonts that a crate embeds without their license file.
const FONTS: [(&str, &str); 1] = [("sctk-adwaita", include_str!("texts/Cantarell.txt"))];

const GUIDE: &str = "\
Each crate below has its license and the numbers of its texts, which follow the list. The source of a published crate,
including those under the Mozilla Public License, is in the crates.io registry under that name and version.";
pub const MISSING_TEXT: &str = "its source has no license text";

/// Returns the notice, and the names of the crates for which it has no license text.
pub fn notice(preface: &str, crates: &BTreeSet<Crate>) -> (String, Vec<String>) {
    let (mut texts, mut missing) = (Texts::default(), Vec::new());
    let rust = texts.numbers(standard_terms("MIT OR Apache-2.0"));
    let mut list = format!(
        "The Rust standard library\n    MIT OR Apache-2.0; texts {rust}\n    Copyright The Rust Project Developers\n"
    );
    let mut listed = BTreeSet::new();
    for it in crates.iter().filter(|it| listed.insert((&it.name, &it.version))) {
        let (mut terms, mut remark) = (read_all(own_files(it)), String::new());
        if terms.is_empty() {
            terms = standard_terms(&it.license);
            let holders = if it.authors.is_empty() { "its authors".to_owned() } else { it.authors.join(", ") };
            remark = format!("Copyright {holders}; it has no license file, so the standard terms are given");
        }
        if terms.is_empty() {
            missing.push(it.name.clone());
            MISSING_TEXT.clone_into(&mut remark);
        }
        terms.extend(read_all(bundled_files(&it.folder)));
        terms.extend(FONTS.iter().filter(|(name, _)| *name == it.name).map(|(_, text)| (*text).to_owned()));
        list += &format!("{} {}\n    {}; texts {}\n", it.name, it.version, it.license, texts.numbers(terms));
        list.extend([&remark, &it.repository].iter().filter(|it| !it.is_empty()).map(|it| format!("    {it}\n")));
    }
    let texts = texts.0.iter().zip(1..).map(|((_, text), number)| format!("\n==== Text {number} ====\n\n{text}\n"));
    (format!("{preface}\n\n{GUIDE}\n\n{list}{}", texts.collect::<String>()), missing)
}

/// The distinct license texts, as `(key, text)`. The key is the text without whitespace.
#[derive(Default)]
struct Texts(Vec<(String, String)>);

impl Texts {
    /// Adds the texts that are new, and returns the numbers of all of them, separated by commas.
    fn numbers(&mut self, texts: Vec<String>) -> String {
        let indices: BTreeSet<usize> = texts.iter().map(|text| self.intern(text)).collect();
        indices.iter().map(|index| (index + 1).to_string()).collect::<Vec<_>>().join(", ")
    }

    fn intern(&mut self, text: &str) -> usize {
        let words: String = text.split_whitespace().collect();
        self.0.iter().position(|(known, _)| *known == words).unwrap_or_else(|| {
            self.0.push((words, text.replace("\r\n", "\n").trim_end().to_owned()));
            self.0.len() - 1
        })
    }
}

fn read_all(files: Vec<PathBuf>) -> Vec<String> {
    let contents = files.iter().filter_map(|file| fs::read(file).ok());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

/// The standard texts of the common licenses in an SPDX expression, without a copyright line.
fn standard_terms(expression: &str) -> Vec<String> {
    let terms = expression.split([' ', '/', '(', ')']).filter_map(|name| match name {
        "Apache-2.0" => Some(APACHE),
        "MIT" => MIT.find("Permission is").map(|start| &MIT[start..]),
        "Zlib" => Some(ZLIB),
        _ => None,
    });
    terms.map(str::to_owned).collect()
}
