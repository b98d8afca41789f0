//! The tags in a [`Text`](super::Text) that has `markup`.

use crate::Color;

/// The style from one byte of the plain text up to the next run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Run {
    pub start: usize,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub color: Option<Color>,
}

/// Returns the text without its tags, and its runs. Anything in brackets that is not a tag stays as text.
pub fn parse(mut rest: &str) -> (String, Vec<Run>) {
    let (mut text, mut runs, mut run, mut colors) = (String::new(), Vec::new(), Run::default(), Vec::new());
    while let Some((before, after)) = rest.split_once('[') {
        text += before;
        let tag =
            after.bytes().take("color=#rrggbbaa]".len()).position(|it| it == b']').map_or("", |end| &after[..end]);
        match (tag, tag.strip_prefix("color=#").and_then(hex_color)) {
            ("b" | "/b", _) => run.bold = tag == "b",
            ("i" | "/i", _) => run.italic = tag == "i",
            ("u" | "/u", _) => run.underline = tag == "u",
            ("/color", _) => _ = colors.pop(),
            (_, Some(color)) => colors.push(color),
            _ => {
                text.push('[');
                rest = after.strip_prefix('[').unwrap_or(after);
                continue;
            }
        }
        runs.push(Run { start: text.len(), color: colors.last().copied(), ..run });
        rest = &after[tag.len() + 1..];
    }
    (text + rest, runs)
}

fn hex_color(digits: &str) -> Option<Color> {
    let digits: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let width = [3, 4, 6, 8].contains(&digits.len()).then_some(digits.len().div_ceil(4))?;
    let part =
        |index: usize| digits.chunks(width).nth(index).map_or(1.0, |it| (it[0] * 16 + it[width - 1]) as f32 / 255.0);
    Some(Color::rgba(part(0), part(1), part(2), part(3)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_nest_and_all_else_stays_text() {
        let (text, runs) = parse("[[b] [x] é[color=#f00][b]a[color=#0000ff]b[/color]c[/b][/color][color=#ff] [");
        assert_eq!(text, "[b] [x] éabc[color=#ff] [");
        let style_at =
            |letter: usize| runs.iter().rfind(|run| run.start <= 10 + letter).map(|run| (run.bold, run.color));
        let expected = [(true, Some(Color::RED)), (true, Some(Color::BLUE)), (true, Some(Color::RED)), (false, None)];
        assert_eq!([0, 1, 2, 3].map(style_at), expected.map(Some));
    }
}
