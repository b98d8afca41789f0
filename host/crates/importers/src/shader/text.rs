//! Works on the text of a shader, before and after naga has seen it.

use kumiki_base::{Result, diagnostic};

/// In characters, not counting whitespace and comments.
pub const STATEMENT_LIMIT: usize = 2000;
const ELSE_LIMIT: usize = 200;
const UNMANGLED_NAMES: [&str; 3] = ["Surface", "material", "image"];

/// A name that the file declares at its top level.
pub struct Declaration<'a> {
    /// `fn`, `struct`, `const`, `alias`, `var`, or a variable's address space.
    pub keyword: &'a str,
    pub keyword_offset: usize,
    pub name: &'a str,
}

pub fn declarations(code: &str) -> Vec<Declaration<'_>> {
    let (mut found, mut depth, mut end, mut previous) = (Vec::new(), 0_usize, 0, (0, ""));
    for (start, word) in words(code) {
        let gap = &code[end..start];
        depth = (depth + gap.matches('{').count()).saturating_sub(gap.matches('}').count());
        let (keyword_offset, keyword) = std::mem::replace(&mut previous, (start, word));
        if depth == 0
            && ["fn", "struct", "const", "alias", "var", "private", "uniform"].contains(&keyword)
            && !gap.contains('<')
        {
            found.push(Declaration { keyword, keyword_offset, name: word });
        }
        end = start + word.len();
    }
    found
}

/// naga recurses on chains of operators or of `else if`, and a stack overflow would abort the game.
pub fn check_complexity(code: &str) -> Result<()> {
    let dense: String = code.split_whitespace().collect();
    let is_long = dense.split([';', '{', '}']).any(|statement| statement.len() > STATEMENT_LIMIT);
    if is_long || words(code).filter(|&(_, word)| word == "else").count() > ELSE_LIMIT {
        let limits = format!("{STATEMENT_LIMIT} characters in a statement and {ELSE_LIMIT} uses of `else`");
        return Err(diagnostic!("it is too complex: a shader has at most {limits}").help("simplify it"));
    }
    Ok(())
}

/// Replaces comments with spaces, and preserves line numbers. WGSL's block comments nest.
pub fn without_comments(text: &str) -> String {
    const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let (mut code, mut rest, mut depth) = (String::new(), text, 0_usize);
    while let Some(character) = rest.chars().next() {
        let (length, kept) = match rest.get(..2) {
            Some("//") if depth == 0 => (rest.find(LINE_BREAKS).unwrap_or(rest.len()), ' '),
            Some("/*") => {
                depth += 1;
                (2, ' ')
            }
            Some("*/") if depth > 0 => {
                depth -= 1;
                (2, ' ')
            }
            _ => (character.len_utf8(), if depth == 0 || character == '\n' { character } else { ' ' }),
        };
        code.push(kept);
        rest = &rest[length..];
    }
    code
}

/// The identifiers, keywords and numbers in the code, each with its byte offset.
pub fn words(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty()).map(move |word| (word.as_ptr().addr() - code.as_ptr().addr(), word))
}

/// Puts a suffix on each name that the file declares at its top level, except where it names a field or attribute.
pub fn mangle_names(code: &str) -> String {
    let declared = declarations(code).into_iter().map(|it| it.name).filter(|name| !UNMANGLED_NAMES.contains(name));
    let (declared, mut is_field) = (declared.collect::<foldhash::HashSet<_>>(), Vec::new());
    let (mut depth, mut end, mut keyword, mut in_struct) = (0_usize, 0, "", false);
    for (start, word) in words(code) {
        let gap = &code[end..start];
        depth = (depth + gap.matches('{').count()).saturating_sub(gap.matches('}').count());
        end = start + word.len();
        if depth == 0 {
            in_struct = keyword == "struct";
        }
        let is_declared_field = in_struct && depth > 0 && code[end..].trim_start().starts_with(':');
        is_field.push(is_declared_field || gap.trim_end().ends_with(['.', '@']));
        keyword = word;
    }
    let renamed = words(code).zip(is_field).filter(|&((_, word), is_field)| !is_field && declared.contains(word));
    with_suffix(code, renamed.map(|(word, _)| word), "_own") + "\n"
}

/// Adds a suffix to some of the [`words`] of the code.
pub fn with_suffix<'a>(code: &str, words: impl Iterator<Item = (usize, &'a str)>, suffix: &str) -> String {
    let (mut renamed, mut copied) = (String::new(), 0);
    for (start, word) in words {
        renamed.extend([&code[copied..start], word, suffix]);
        copied = start + word.len();
    }
    renamed + &code[copied..]
}
