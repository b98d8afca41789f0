//! Breaks a paragraph into lines. cosmic-text would also break wherever the direction changes, keep spaces at the end
//! of a line, and draw no hyphen.

use unicode_bidi::{Direction, get_base_direction};
use unicode_linebreak::linebreaks;

const SOFT_HYPHEN: char = '\u{AD}';

/// `advances` has the byte offset and the width of each cluster, in the order of the text. Each line that is returned
/// can be shaped by itself, and comes with the offset in the paragraph at which it starts.
pub fn wrap(paragraph: &str, advances: &[(usize, f32)], hyphen: f32, width: f32) -> Vec<(usize, String)> {
    let mut sums = vec![0.0];
    advances.iter().for_each(|&(_, advance)| sums.push(sums[sums.len() - 1] + advance));
    let before = |offset: usize| sums[advances.partition_point(|&(start, _)| start < offset)];
    let fits = |start: usize, end: usize| {
        let visible = paragraph[start..end].trim_end();
        let hyphen = if visible.ends_with(SOFT_HYPHEN) && end < paragraph.len() { hyphen } else { 0.0 };
        before(start + visible.len()) - before(start) + hyphen <= width + 0.01
    };
    let breaks: Vec<usize> = linebreaks(paragraph).map(|(offset, _)| offset).collect();
    let mut clusters: Vec<usize> = advances.iter().map(|&(start, _)| start).chain([paragraph.len()]).collect();
    clusters.dedup();
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < paragraph.len() || lines.is_empty() {
        let after = |offsets: &[usize]| offsets.partition_point(|&offset| offset <= start);
        let last_to_fit = |all: &[usize]| all[after(all)..].iter().copied().take_while(|&end| fits(start, end)).last();
        // A word that is wider than the line breaks anywhere.
        let end = last_to_fit(&breaks).or_else(|| last_to_fit(&clusters));
        let end = end.or_else(|| clusters.get(after(&clusters)).copied()).unwrap_or(paragraph.len());
        lines.push(line(paragraph, start, end));
        start = end;
    }
    lines
}

fn line(paragraph: &str, start: usize, end: usize) -> (usize, String) {
    let text = &paragraph[start..end];
    let text = match text.strip_suffix(SOFT_HYPHEN) {
        _ if end == paragraph.len() => text.to_owned(),
        Some(word) => format!("{word}-"),
        None => text.trim_end().to_owned(),
    };
    // A line that starts with a word of the other direction keeps that of its paragraph.
    let text = match (get_base_direction(paragraph), get_base_direction(text.as_str())) {
        (Direction::Rtl, Direction::Ltr | Direction::Mixed) => format!("\u{200F}{text}"),
        (Direction::Ltr, Direction::Rtl) => format!("\u{200E}{text}"),
        _ => text,
    };
    (start, text)
}

#[cfg(test)]
mod tests {
    /// Every visible character is 1 wide.
    fn wrap(text: &str, width: f32) -> Vec<String> {
        let advances: Vec<_> = text.char_indices().map(|(at, it)| (at, f32::from(it != super::SOFT_HYPHEN))).collect();
        super::wrap(text, &advances, 1.0, width).into_iter().map(|(_, line)| line).collect()
    }

    #[test]
    fn lines_end_without_spaces_and_with_their_hyphens() {
        assert_eq!(wrap("ab cd   ef gh", 6.0), ["ab cd", "ef gh"]);
        assert_eq!(wrap("  ab  cd", 8.0), ["  ab  cd"]);
        assert_eq!(wrap("su\u{AD}per\u{AD}cali", 6.0), ["su\u{AD}per-", "cali"]);
        assert_eq!(wrap("su\u{AD}per\u{AD}cali", 5.0), ["su-", "per-", "cali"]);
        assert_eq!(wrap("a bcdefg", 4.0), ["a", "bcde", "fg"]);
        assert_eq!(wrap("ab", 0.5), ["a", "b"]);
        assert_eq!(wrap("", 1.0), [""]);
    }

    #[test]
    fn a_change_of_direction_is_no_place_to_break() {
        assert_eq!(wrap("שלום abc.", 8.0), ["שלום", "\u{200F}abc."]);
        assert_eq!(wrap("hello שלום!", 10.0), ["hello", "\u{200E}שלום!"]);
    }
}
