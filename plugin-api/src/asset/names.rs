//! The names of the assets that code makes. A game can make new ones in every frame, so unused ones are freed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Asset;

/// Nothing is freed while the names take less memory than this, so most games never pay for a search.
const FREE_ABOVE_BYTES: usize = 1 << 20;
/// Roughly what one name takes in the two maps.
const ENTRY_BYTES: usize = 128;

/// Every plugin uses the engine's copy.
pub static NAMES: Names = Names(Mutex::new(Table {
    by_number: BTreeMap::new(),
    by_text: BTreeMap::new(),
    last_number: 0,
    bytes: 0,
    bytes_after_freeing: 0,
}));

pub struct Names(Mutex<Table>);

struct Table {
    by_number: BTreeMap<u32, Name>,
    by_text: BTreeMap<Arc<[u8]>, Asset>,
    last_number: u32,
    bytes: usize,
    bytes_after_freeing: usize,
}

struct Name {
    text: Arc<[u8]>,
    forever: Option<&'static str>,
    holds: u32,
}

/// The generator's full name, if the path is that name followed by arguments in braces.
pub fn generator_of(path: &str) -> Option<&str> {
    let (name, arguments) = path.split_once('{')?;
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || it == '_');
    let (plugin, function) = name.split_once('.')?;
    let is_call = arguments.starts_with('"') || arguments.ends_with('}') || arguments.contains("}#");
    (is_word(plugin) && is_word(function) && is_call).then_some(name)
}

impl Names {
    pub(super) fn intern(&self, text: &str) -> Asset {
        let table = &mut *self.table();
        if let Some(&known) = table.by_text.get(text.as_bytes()) {
            return known;
        }
        // Numbers are not reused until they run out, so a stale handle does not come to mean another asset.
        let numbers = (1..=u32::MAX).map(|step| table.last_number.wrapping_add(step) | Asset::MADE_IN_CODE);
        let number = numbers.into_iter().find(|it| !table.by_number.contains_key(it)).expect("memory runs out first");
        let text: Arc<[u8]> = text.as_bytes().into();
        (table.last_number, table.bytes) = (number, table.bytes + ENTRY_BYTES + text.len());
        table.by_text.insert(Arc::clone(&text), Asset(number));
        table.by_number.insert(number, Name { text, forever: None, holds: 0 });
        Asset(number)
    }

    pub(super) fn name(&self, asset: Asset) -> Vec<u8> {
        self.table().by_number.get(&asset.0).map(|name| name.text.to_vec()).unwrap_or_default()
    }

    pub(super) fn keep_forever(&self, asset: Asset) -> &'static str {
        self.table().by_number.get_mut(&asset.0).map_or("", |Name { text, forever, .. }| {
            *forever.get_or_insert_with(|| String::from_utf8_lossy(text).into_owned().leak())
        })
    }

    pub fn begins_with(&self, asset: Asset, byte: u8) -> bool {
        self.table().by_number.get(&asset.0).is_some_and(|name| name.text[0] == byte)
    }

    pub fn hold(&self, asset: Asset, is_held: bool) {
        if let Some(name) = self.table().by_number.get_mut(&asset.0) {
            name.holds = name.holds.saturating_add_signed(if is_held { 1 } else { -1 });
        }
    }

    pub fn count(&self) -> usize {
        self.table().by_number.len()
    }

    pub fn is_freeing_due(&self) -> bool {
        let table = self.table();
        table.bytes > FREE_ABOVE_BYTES.max(2 * table.bytes_after_freeing)
    }

    /// Frees each name that is not held, not in `used`, and nowhere in the encoded `state` of the game. The state is
    /// searched as bytes, because parts of it, such as coroutines' journals, are opaque.
    pub fn free_unused(&self, used: impl IntoIterator<Item = Asset>, state: &[u8]) {
        let Table { by_number, by_text, bytes, bytes_after_freeing, .. } = &mut *self.table();
        let mut used: Vec<u32> = used.into_iter().map(|asset| asset.0).collect();
        let (mut can_begin, mut longest) = ([false; 256], 0);
        for text in by_text.keys() {
            (can_begin[usize::from(text[0])], longest) = (true, longest.max(text.len()));
        }
        for start in (0..state.len()).filter(|&start| can_begin[usize::from(state[start])]) {
            let mut rest = &state[start..state.len().min(start + longest)];
            // The greatest name up to `rest` shares with it at least as much as any name that `rest` begins with.
            while let Some((text, asset)) =
                by_text.range::<[u8], _>((Bound::Unbounded, Bound::Included(rest))).next_back()
            {
                let shared = text.iter().zip(rest).take_while(|(left, right)| left == right).count();
                used.extend((shared == text.len()).then_some(asset.0));
                rest = &rest[..shared.min(text.len() - 1)];
            }
        }
        used.sort_unstable();
        by_number.retain(|number, name| name.holds > 0 || name.forever.is_some() || used.binary_search(number).is_ok());
        by_text.retain(|_, asset| by_number.contains_key(&asset.0));
        *bytes = by_text.keys().map(|text| ENTRY_BYTES + text.len()).sum();
        *bytes_after_freeing = *bytes;
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
