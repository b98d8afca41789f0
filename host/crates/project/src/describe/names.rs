//! Turns a library's names and docs, which can be any text, into identifiers and lines that are safe to print.

use std::collections::BTreeSet;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield";

/// Not even `r#` makes identifiers of these.
const PATH_KEYWORDS: [&str; 4] = ["crate", "self", "Self", "super"];

pub fn is_keyword(word: &str) -> bool {
    PATH_KEYWORDS.contains(&word) || KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// The identifiers that are in use in one scope.
#[derive(Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn without<'a>(reserved: impl IntoIterator<Item = &'a str>) -> Self {
        Self(reserved.into_iter().map(str::to_owned).collect())
    }

    /// Reserves and returns `wanted`, with a number appended if it is taken.
    pub fn unique(&mut self, wanted: &str) -> String {
        let wanted = if PATH_KEYWORDS.contains(&wanted) { format!("{wanted}_") } else { wanted.to_owned() };
        let free = self.unique_as_it_is(&wanted);
        if is_keyword(&free) { format!("r#{free}") } else { free }
    }

    /// The same for a language other than Rust.
    pub fn unique_as_it_is(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let free = [wanted.to_owned()].into_iter().chain(numbered).find(|name| !self.0.contains(name));
        let free = free.expect("numbers do not run out");
        self.0.insert(free.clone());
        free
    }
}

/// Only ASCII is kept, because some other letters trigger lints that can only be allowed crate-wide.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// `stem` goes before a name that does not begin with a letter.
pub fn snake_case(name: &str, stem: &str) -> String {
    let mut joined = String::new();
    for letter in words(name).collect::<Vec<_>>().join("_").chars() {
        if letter.is_ascii_uppercase() && joined.ends_with(|last: char| last.is_ascii_lowercase()) {
            joined.push('_');
        }
        joined.push(letter);
    }
    joined.make_ascii_lowercase();
    if starts_with_letter(&joined) { joined } else { format!("{stem}_{joined}").trim_end_matches('_').to_owned() }
}

/// `stem` goes before a name that does not begin with a letter.
pub fn camel_case(name: &str, stem: &str) -> String {
    let joined: String = words(name).map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if starts_with_letter(&joined) { joined } else { format!("{stem}{joined}") }
}

/// A name without its plugin's prefix.
pub fn unprefixed(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, rest)| rest)
}

/// Returns one line, with escapes for characters that would end a comment, control a terminal or reorder text.
pub fn printable(text: &str) -> String {
    let acts =
        |letter: char| letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |letter: char| if acts(letter) { letter.escape_default().to_string() } else { letter.to_string() };
    text.chars().map(shown).collect()
}

/// Puts `prefix` before each line of `doc`, and a line break after it.
pub fn doc_lines(prefix: &str, doc: &str) -> String {
    doc.lines().map(|line| format!("{prefix}{}", printable(line)).trim_end().to_owned() + "\n").collect()
}
