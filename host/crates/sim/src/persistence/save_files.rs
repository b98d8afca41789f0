//! Save files: naming, listing, reading and writing them, and backing them up.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use kumiki::value::from_bytes;
use kumiki::{Field, SaveInfo};
use kumiki_base::files::{Envelope, EnvelopeError, FileStamp, back_up, fs, is_windows_device};
use kumiki_base::{Result, diagnostic};
use unicode_normalization::UnicodeNormalization;

use crate::SimulationOptions;
use crate::commands::command::SaveRequest;

const SAVE: Envelope = Envelope { magic: *b"KUMIKI:S", version: 2, noun: "save" };
const LONGEST_NAME: usize = 64;

/// The fields of a snapshot that are read without loading it.
#[derive(Default, Field)]
struct Heading {
    game: String,
    summary: String,
}

pub struct SaveFiles {
    /// The operations that plugins have requested in this frame.
    pub requests: Vec<SaveRequest>,
    folder: PathBuf,
    game: String,
    /// The summary of each file, if it can be loaded. Cached because a menu may ask in every frame.
    summaries: HashMap<PathBuf, (FileStamp, Option<String>)>,
    /// The file that was last loaded or saved.
    pub last: Option<PathBuf>,
    /// The backup made since the last load or reload, if any. Only those two set data aside.
    pub kept: Option<PathBuf>,
}

impl SaveFiles {
    pub fn new(options: &SimulationOptions) -> Self {
        let folder = options.profile.join("saves");
        Self {
            requests: Vec::new(),
            folder,
            game: options.settings.id.clone(),
            summaries: HashMap::default(),
            last: None,
            kept: None,
        }
    }

    /// The path for a save name from a plugin. Composed and decomposed accents name the same file.
    pub fn named(&self, name: &str) -> Result<PathBuf> {
        let composed: String = name.nfc().collect();
        let is_plain =
            |sign: char| sign.is_alphanumeric() || unicode_ident::is_xid_continue(sign) || " \u{3000}-".contains(sign);
        if !composed.chars().all(is_plain) || !(1..=LONGEST_NAME).contains(&composed.chars().count()) {
            return Err(diagnostic!("{name:?} cannot name a save")
                .help(format!("use 1 to {LONGEST_NAME} letters, digits, spaces, - and _")));
        }
        if is_windows_device(name) {
            return Err(
                diagnostic!("{name:?} cannot name a save, because on Windows it names a device").help("choose another")
            );
        }
        let [file, as_spelled] = [&composed, name].map(|name| self.folder.join(format!("{name}.save")));
        Ok(if composed != name && !fs::exists(&file) && fs::exists(&as_spelled) { as_spelled } else { file })
    }

    pub fn read(&self, file: &Path) -> Result<Vec<u8>> {
        self.read_with_summary(file).map(|(snapshot, _)| snapshot)
    }

    /// Backs up an existing file that cannot be loaded, because the game sees it as a free slot.
    pub fn write(&mut self, file: &Path, snapshot: &[u8]) -> Result<()> {
        let is_worth_keeping =
            fs::metadata(file).is_ok_and(|it| it.is_file() && it.len() > 0) && self.summary(file).is_none();
        let kept = if is_worth_keeping { back_up(file).map(drop) } else { Ok(()) };
        kept.and_then(|()| SAVE.write(file, snapshot))?;
        self.last = Some(file.to_owned());
        Ok(())
    }

    /// Returns `None` unless the file can be loaded.
    pub fn summary(&mut self, file: &Path) -> Option<String> {
        let stamp = FileStamp::of(file)?;
        if self.summaries.get(file).is_none_or(|(known, _)| *known != stamp) {
            let summary = self.read_with_summary(file).ok().map(|(_, summary)| summary);
            self.summaries.insert(file.to_owned(), (stamp, summary));
        }
        self.summaries.get(file)?.1.clone()
    }

    /// The saves that can be loaded, newest first.
    pub fn list(&mut self) -> Vec<SaveInfo> {
        let files = fs::entries(&self.folder);
        let describe = |file: &PathBuf| {
            let mut info = SaveInfo::default();
            info.name =
                file.file_name()?.to_str()?.strip_suffix(".save").filter(|it| self.named(it).is_ok())?.to_owned();
            let time =
                fs::metadata(file).and_then(|it| it.modified()).ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            (info.summary, info.time) = (self.summary(file)?, time.as_secs());
            Some((time, info))
        };
        let mut saves: Vec<_> = files.iter().filter_map(describe).collect();
        saves.sort_by(|left, right| right.0.cmp(&left.0).then_with(|| left.1.name.cmp(&right.1.name)));
        saves.into_iter().map(|(_, info)| info).collect()
    }

    fn read_with_summary(&self, file: &Path) -> Result<(Vec<u8>, String)> {
        let snapshot = SAVE.read(file)?;
        match from_bytes(&snapshot).ok_or(EnvelopeError::Damaged)? {
            Heading { game, .. } if game != self.game && !game.is_empty() && !self.game.is_empty() => {
                Err(diagnostic!("it belongs to another game, whose `id` in kumiki.toml is {game:?}"))
            }
            Heading { summary, .. } => Ok((snapshot, summary)),
        }
    }
}
