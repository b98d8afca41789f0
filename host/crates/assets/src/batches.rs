//! Splits a large scene into batches of objects, because a parsed TOML document takes 100 times the memory of its text.

use std::ops::Range;

use toml_parser::lexer::TokenKind;

/// A smaller scene is parsed once and whole, which is faster.
const SPLIT_ABOVE: usize = 1 << 20;
const BATCH_BYTES: usize = 16 << 10;

/// Consecutive `[[object]]`s.
pub struct Batch {
    pub range: Range<usize>,
    /// The tables between them that belong to no object, such as a `[[layer]]`.
    pub others: Vec<Range<usize>>,
}

impl Batch {
    /// The objects as a document of their own, whose offsets count from the start of the range.
    pub fn text(&self, whole: &str) -> String {
        let mut text = whole[self.range.clone()].to_owned();
        for other in &self.others {
            let within = other.start - self.range.start..other.end - self.range.start;
            text.replace_range(within, &"\n".repeat(other.len()));
        }
        text
    }
}

/// The file without its objects. Everything else keeps its offset.
pub fn without_objects(whole: &str, batches: &[Batch]) -> String {
    let Some(first) = batches.first() else { return whole.to_owned() };
    let mut text = whole[..first.range.start].to_owned();
    for other in batches.iter().flat_map(|batch| &batch.others) {
        // One token, where a line each would take memory again.
        text.extend(std::iter::repeat_n(' ', other.start - text.len()));
        text.push_str(&whole[other.clone()]);
    }
    text
}

pub fn split(text: &str) -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    let sections = if text.len() > SPLIT_ABOVE { sections(text) } else { Vec::new() };
    let mut headers = sections.iter().skip(1).map(|section| section.start).peekable();
    while let Some(start) = headers.next() {
        let end = headers.peek().copied().unwrap_or(text.len());
        let line = text[start..end].lines().next().unwrap_or_default();
        let header =
            toml_edit::Document::parse(line).ok().and_then(|it| it.get("object").map(|it| it.is_array_of_tables()));
        match (batches.last_mut(), header) {
            (last, Some(true)) if last.as_ref().is_none_or(|it| it.range.len() >= BATCH_BYTES) => {
                batches.push(Batch { range: start..end, others: Vec::new() });
            }
            (Some(batch), _) => {
                batch.range.end = end;
                batch.others.extend(header.is_none().then_some(start..end));
            }
            (None, _) => {}
        }
    }
    batches
}

/// The keys at the top of a TOML text, and then each table from its header on. A range ends with its last value, and
/// leaves out the comments after that.
pub fn sections(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut current, mut depth, mut starts_line) = (Vec::new(), 0..0, 0_usize, true);
    for token in toml_parser::Source::new(text).lex().filter(|token| token.kind() != TokenKind::Whitespace) {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                if starts_line && depth == 0 {
                    found.push(std::mem::replace(&mut current, token.span().start()..0));
                }
                depth += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
        if !matches!(token.kind(), TokenKind::Newline | TokenKind::Comment | TokenKind::Eof) {
            current.end = token.span().end();
        }
        starts_line = token.kind() == TokenKind::Newline;
    }
    found.push(current);
    found
}
