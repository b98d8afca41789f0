//! Lists of instance offsets into the frame data.

use crate::Instance;

/// Run-length encoded, so that a long list is fast to build and to compare with the previous one.
#[derive(Clone, Default, PartialEq)]
pub struct InstanceOffsets {
    runs: Vec<Run>,
    len: u32,
}

#[derive(Clone, Copy, PartialEq)]
struct Run {
    start: u32,
    count: u32,
}

impl InstanceOffsets {
    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.len = 0;
    }

    /// Adds `count` consecutive instances, beginning at `start`.
    #[inline]
    pub fn add(&mut self, start: u32, count: u32) {
        self.len += count;
        match self.runs.last_mut() {
            Some(last) if last.start + last.count * Instance::ROWS == start => last.count += count,
            _ => self.runs.push(Run { start, count }),
        }
    }

    /// Leaves `other` empty.
    pub fn append(&mut self, other: &mut Self) {
        self.runs.append(&mut other.runs);
        self.len += std::mem::take(&mut other.len);
    }

    pub fn expand(&self, offsets: &mut Vec<u32>) {
        offsets.clear();
        for &Run { start, count } in &self.runs {
            offsets.extend((0..count).map(|index| start + index * Instance::ROWS));
        }
    }
}
