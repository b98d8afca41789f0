//! Size limits for one model. A small file can declare huge amounts, so each is counted before it is allocated.

use std::cell::Cell;

use kumiki_base::diagnostic;

use super::Result;

/// Applies to the model's file, and to each file that it refers to.
pub const FILE_BYTES: u64 = 256 << 20;
/// Per mesh.
pub const MORPH_TARGETS: usize = 256;
/// These fit in the largest buffer that every graphics device supports.
pub const VERTEX_LIMIT: u64 = 2_500_000;
pub const INDEX_LIMIT: u64 = 15_000_000;

pub struct Limit {
    of: &'static str,
    max: u64,
    used: Cell<u64>,
}

impl Limit {
    pub fn count(&self, amount: usize) -> Result<()> {
        self.used.set(self.used.get().saturating_add(amount as u64));
        match self.used.get() <= self.max {
            true => Ok(()),
            false => {
                Err(diagnostic!("the model is over the limit of {} {}", self.max, self.of)
                    .help("simplify it or split it"))
            }
        }
    }
}

pub struct Limits {
    pub json_objects: Limit,
    pub json_values: Limit,
    pub bytes: Limit,
    pub nodes: Limit,
    pub vertices: Limit,
    pub indices: Limit,
    pub morphs: Limit,
    pub sparse: Limit,
    pub drawn_primitives: Limit,
    pub drawn_indices: Limit,
    pub joints: Limit,
    pub keys: Limit,
    pub pixels: Limit,
}

impl Default for Limits {
    fn default() -> Self {
        let limit = |max, of| Limit { of, max, used: Cell::new(0) };
        Self {
            json_objects: limit(500_000, "JSON objects"),
            json_values: limit(4_000_000, "JSON values"),
            bytes: limit(1 << 30, "bytes of buffers and images"),
            nodes: limit(100_000, "nodes"),
            vertices: limit(VERTEX_LIMIT, "vertices"),
            indices: limit(INDEX_LIMIT, "indices"),
            morphs: limit(4_000_000, "vertices of morph targets"),
            sparse: limit(32_000_000, "sparse values"),
            drawn_primitives: limit(50_000, "primitives over all nodes"),
            drawn_indices: limit(30_000_000, "indices over all nodes"),
            joints: limit(100_000, "joints over all skinned nodes"),
            keys: limit(32_000_000, "numbers in clips"),
            pixels: limit(16 * 4096 * 4096, "pixels of textures"),
        }
    }
}
