//! The recovery journal, from which unsaved edits come back after a crash or a kill.
//!
//! Each document with unsaved edits has a file: its saved text and its blocks, followed by every later change. The
//! process that writes it holds a lock on it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Asset, Field};
use kumiki_base::{Code, diagnostic};
use kumiki_scene::Instances;
use kumiki_scene::documents::{Block, join};
use kumiki_scene::editing::recover;

use super::undo::UndoStep;
use crate::Game;

#[derive(Default, Field)]
struct Record {
    /// These two are in the first record only.
    file: String,
    saved: String,
    at: usize,
    removed: usize,
    inserted: Vec<String>,
}

pub(super) struct Journal {
    folder: PathBuf,
    open: BTreeMap<Asset, (PathBuf, File)>,
    has_recovered: bool,
}

impl Journal {
    fn start(&mut self, file: Asset, saved: &[Block], blocks: &[Block]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(".gitignore"), "*\n")?;
        let (mut out, path) =
            tempfile::Builder::new().prefix("").suffix(".journal").tempfile_in(&self.folder)?.keep()?;
        out.lock()?;
        append(&mut out, &Record { file: file.name().to_string(), saved: join(saved), ..splice(0, 0, blocks) })?;
        self.remove(file);
        self.open.insert(file, (path, out));
        Ok(())
    }

    fn remove(&mut self, file: Asset) {
        self.open.remove(&file).into_iter().for_each(|(path, _)| _ = fs::remove_file(path));
    }
}

fn splice(at: usize, removed: usize, inserted: &[Block]) -> Record {
    Record { at, removed, inserted: inserted.iter().map(|block| block.text.to_string()).collect(), ..Record::default() }
}

fn append(out: &mut File, record: &Record) -> io::Result<()> {
    let encoded = to_bytes(record);
    out.write_all(&[&(encoded.len() as u64).to_le_bytes(), &encoded[..]].concat())
}

/// The first record, and the text that all of them lead to. A last record that was cut short is ignored.
fn replay(mut bytes: &[u8]) -> Option<(Record, String)> {
    let mut records = std::iter::from_fn(|| {
        let (length, rest) = bytes.split_first_chunk()?;
        let (encoded, rest) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
        bytes = rest;
        from_bytes::<Record>(encoded)
    });
    let mut first = records.next()?;
    let mut blocks = std::mem::take(&mut first.inserted);
    for Record { at, removed, inserted, .. } in records {
        blocks.splice(at..at.checked_add(removed).filter(|&end| end <= blocks.len())?, inserted);
    }
    Some((first, blocks.concat()))
}

/// The journals that no running editor holds, oldest first. Each is locked.
fn abandoned(folder: &Path) -> Vec<(PathBuf, File)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let journals = paths.filter(|path| path.extension().is_some_and(|it| it == "journal"));
    let mut all: Vec<_> = journals
        .filter_map(|path| File::open(&path).ok().filter(|it| it.try_lock().is_ok()).map(|it| (path, it)))
        .collect();
    all.sort_by_key(|(_, file)| file.metadata().and_then(|it| it.modified()).ok());
    all
}

impl Game {
    /// Keeps a journal from here on. With `recovers`, first brings back the edits that an earlier process left unsaved.
    pub fn enable_journal(&mut self, recovers: bool) {
        let folder = self.simulation.assets().folders().game().join(".kumiki/unsaved");
        let left = abandoned(&folder);
        if !recovers && !left.is_empty() {
            tracing::info!("an earlier run left unsaved edits, which `kumiki edit` brings back");
        }
        self.workspace.journal =
            Some(Journal { folder, open: BTreeMap::new(), has_recovered: recovers && !left.is_empty() });
        for (path, mut lock) in left.into_iter().filter(|_| recovers) {
            let mut bytes = Vec::new();
            let Some((first, text)) = io::Read::read_to_end(&mut lock, &mut bytes).ok().and_then(|_| replay(&bytes))
            else {
                continue;
            };
            let file = Asset::new(&first.file);
            match recover(&mut self.simulation, file, &first.saved, &text) {
                Ok(revision) => {
                    tracing::info!("recovered the unsaved edits of {file}");
                    if let Some(journal) = &mut self.workspace.journal {
                        journal.open.insert(file, (path, lock));
                    }
                    self.rewrite_journal(file);
                    self.push_step(UndoStep { revision, ..self.new_step(&format!("recover {file}")) });
                    self.take_in(file);
                }
                Err(error) => {
                    let message = diagnostic!("cannot bring back the unsaved edits of {file}: {error}")
                        .help(format!("they stay in {}, and are tried again at the next start", path.display()));
                    self.simulation.problems.report(Code::SaveFailed, message);
                }
            }
        }
        self.workspace.begin_gesture();
        self.update_workspace();
    }

    /// Gives up the unsaved edits, so that they do not come back.
    pub fn discard_unsaved(&mut self) {
        let mut journal = self.workspace.journal.take();
        journal.iter_mut().for_each(|journal| {
            Vec::from_iter(journal.open.keys().copied()).into_iter().for_each(|file| journal.remove(file))
        });
    }

    /// A script that has run to its end has chosen not to save its own edits.
    pub(crate) fn end_script(&mut self) {
        if self.workspace.journal.as_ref().is_some_and(|journal| !journal.has_recovered) {
            self.documents()
                .unsaved()
                .for_each(|file| tracing::info!("the script ended without `write`, so {file} is unchanged"));
            self.discard_unsaved();
        }
    }

    pub(super) fn write_journal(&mut self) {
        let log = std::mem::take(&mut self.simulation.split::<Instances>().0.documents_mut().log);
        let Some(journal) = &mut self.workspace.journal else { return };
        let mut to_rewrite = Vec::new();
        for change in log {
            let out = journal.open.get_mut(&change.file).filter(|_| !to_rewrite.contains(&change.file));
            if out
                .is_none_or(|(_, out)| append(out, &splice(change.at, change.removed.len(), &change.inserted)).is_err())
            {
                to_rewrite.push(change.file);
                to_rewrite.dedup();
            }
        }
        let documents = self.simulation.subsystem::<Instances>().documents();
        to_rewrite.extend(journal.open.keys().filter(|&&file| documents.get(file).is_none_or(|it| !it.is_unsaved())));
        to_rewrite.into_iter().for_each(|file| self.rewrite_journal(file));
    }

    /// Begins the file's journal anew, or removes it if nothing is unsaved.
    pub(super) fn rewrite_journal(&mut self, file: Asset) {
        let documents = self.simulation.split::<Instances>().0.documents_mut();
        documents.log.retain(|change| change.file != file);
        let Some(journal) = &mut self.workspace.journal else { return };
        let Some(document) = documents.get(file).filter(|it| it.is_unsaved()) else { return journal.remove(file) };
        if let Err(cause) = journal.start(file, &document.saved, &document.blocks) {
            let error = diagnostic!("cannot write in {}: {cause}", journal.folder.display())
                .help("save often, since a crash would lose the unsaved edits");
            self.simulation.problems.report_distinct(Code::SaveFailed, &error);
        }
    }
}
