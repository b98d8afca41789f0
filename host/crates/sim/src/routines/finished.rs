//! The set of all coroutines that have ever finished, so that a `join` is correct however late it comes.

use std::collections::BTreeMap;

/// A run-length encoded bit set of ids, in 64-bit words. A word applies from its key up to the next key, so a long run
/// of coroutines that ended the same way takes no extra memory.
#[derive(Clone, Default)]
pub struct Finished(pub BTreeMap<u64, u64>);

impl Finished {
    pub fn contains(&self, id: u64) -> bool {
        self.word(id / 64) >> (id % 64) & 1 != 0
    }

    pub fn insert(&mut self, id: u64) {
        let (key, next) = (id / 64, self.word(id / 64 + 1));
        let (previous, word) = (key.checked_sub(1).map_or(0, |key| self.word(key)), self.word(key) | 1 << (id % 64));
        for (key, word, before) in [(key, word, previous), (key + 1, next, word)] {
            _ = if word == before { self.0.remove(&key) } else { self.0.insert(key, word) };
        }
    }

    fn word(&self, key: u64) -> u64 {
        self.0.range(..=key).next_back().map_or(0, |(_, &word)| word)
    }
}

#[cfg(test)]
mod tests {
    use super::Finished;

    #[test]
    fn it_is_exact_and_a_run_takes_no_room() {
        let mut finished = Finished::default();
        (1..100_000).rev().filter(|&id| id != 70_000).for_each(|id| finished.insert(id));
        assert_eq!((0..100_100).filter(|&id| !finished.contains(id)).count(), 102);
        assert!(!finished.contains(70_000) && finished.contains(99_999) && !finished.contains(100_000));
        assert!(finished.0.len() <= 6);
    }
}
