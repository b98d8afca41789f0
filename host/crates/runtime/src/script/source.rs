//! Where a script's lines come from: a file, or standard input.

use std::io::{BufRead, Read};
use std::path::Path;

use crossbeam_channel::Receiver;
use kumiki_base::Result;
use kumiki_base::files::read_text;

/// A larger script file is refused, and a longer line on standard input is cut into several.
const SIZE_LIMIT: u64 = 64 << 20;

/// The lines of a file, or with `-` those of standard input as they arrive.
pub fn read_lines(file: &Path) -> Result<Receiver<String>> {
    if file == Path::new("-") {
        return Ok(spawn_stdin_reader(|| {}));
    }
    let (sender, lines) = crossbeam_channel::unbounded();
    split(&read_text(file, SIZE_LIMIT)?).for_each(|line| _ = sender.send(line));
    Ok(lines)
}

pub(super) fn spawn_stdin_reader(at_end: fn()) -> Receiver<String> {
    let (sender, lines) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
        // Without a script the receiver is dropped, but the end of input must still be detected.
        while (&mut input).take(SIZE_LIMIT).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
            split(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}')).for_each(|it| _ = sender.send(it));
            line.clear();
        }
        at_end();
    });
    lines
}

/// A line can end with LF, CRLF or CR.
fn split(text: &str) -> impl Iterator<Item = String> {
    text.lines().flat_map(|line| line.split('\r')).map(str::to_owned)
}
