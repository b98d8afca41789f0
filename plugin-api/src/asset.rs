//! Handles to the files under `assets/`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use crate::abi::Text;
use crate::glue::{engine, is_in_library};

/// A file by its path under `assets/`, such as `"models/hat.glb"`. Scenes and saves hold it as that text.
///
/// Making one loads nothing, and it stays valid when the file's data is freed or reloaded.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Asset(u32);

impl Asset {
    /// No file. It is the default, and its path is empty.
    pub const NONE: Self = Self(0);

    /// The handle for a path. Backslashes count as slashes.
    pub fn new(path: &str) -> Self {
        if is_in_library() { (engine().assets.intern)(Text::new(path)) } else { PATHS.intern(path) }
    }

    /// The path, with slashes.
    pub fn path(self) -> &'static str {
        if is_in_library() { (engine().assets.path)(self).get() } else { PATHS.path(self) }
    }

    /// A small number that stands for the path until the process ends.
    #[doc(hidden)]
    #[inline]
    pub const fn index(self) -> u32 {
        self.0
    }
}

impl From<&str> for Asset {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

impl From<&String> for Asset {
    fn from(path: &String) -> Self {
        Self::new(path)
    }
}

// The number depends on what was named first, so orders and hashes go by the path.
impl Ord for Asset {
    fn cmp(&self, other: &Self) -> Ordering {
        self.path().cmp(other.path())
    }
}

impl PartialOrd for Asset {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Asset {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path().hash(state);
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Asset({:?})", self.path())
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.path())
    }
}

/// The engine's own copy of this table serves every plugin. A plugin's copy serves only its unit tests.
static PATHS: Paths = Paths(RwLock::new((Vec::new(), BTreeMap::new())));

struct Paths(RwLock<(Vec<&'static str>, BTreeMap<&'static str, Asset>)>);

impl Paths {
    fn intern(&self, written: &str) -> Asset {
        if written.is_empty() {
            return Asset::NONE;
        }
        if let Some(&known) = self.0.read().unwrap_or_else(PoisonError::into_inner).1.get(written) {
            return known;
        }
        let is_needless = |&(place, part): &(usize, &str)| part == "." || (part.is_empty() && place > 0);
        let parts = written.split(['/', '\\']).enumerate().filter(|part| !is_needless(part));
        let path = parts.map(|(_, part)| part).collect::<Vec<_>>().join("/");
        if path.is_empty() {
            return Asset::NONE;
        }
        let (paths, handles) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        handles.get(path.as_str()).copied().unwrap_or_else(|| {
            let path: &str = path.leak();
            paths.push(path);
            *handles.entry(path).or_insert(Asset(paths.len() as u32))
        })
    }

    fn path(&self, asset: Asset) -> &'static str {
        let paths = &self.0.read().unwrap_or_else(PoisonError::into_inner).0;
        (asset.0 as usize).checked_sub(1).and_then(|index| paths.get(index).copied()).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::Asset;

    #[test]
    fn spellings_of_one_path_give_one_handle() {
        assert_eq!(["./a/b.png", "a\\b.png", "a//b.png"].map(Asset::new), [Asset::new("a/b.png"); 3]);
        // A save holds only the path, so every handle without one must be the one that it loads as.
        assert_eq!(["", ".", "./", "/"].map(Asset::new), [Asset::NONE; 4]);
    }
}
