//! Handles to the files under `assets/`.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use crate::abi::Text;
use crate::glue::{engine, is_in_library};

/// A handle to a file, identified by its path under `assets/`, such as `"models/hat.glb"`. Scenes and saves store the
/// path.
///
/// Creating a handle loads nothing, and the handle stays valid when the file's data is freed or reloaded.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Asset(u32);

impl Asset {
    /// No file. It is the default, and its path is empty.
    pub const NONE: Self = Self(0);

    /// Returns the handle for a path. Backslashes count as slashes.
    pub fn new(path: &str) -> Self {
        if is_in_library() { (engine().assets.intern)(Text::new(path)) } else { PATHS.intern(path) }
    }

    /// Returns the path, with forward slashes.
    pub fn path(self) -> &'static str {
        if is_in_library() { (engine().assets.path)(self).get() } else { PATHS.path(self) }
    }

    /// The index of the interned path, which is valid until the process ends.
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

// The index depends on the order of interning, so comparison and hashing use the path.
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

/// The interned paths. Every plugin uses the engine's copy of this table; its own copy is used only in unit tests.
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
        // A save stores only the path, so every empty path must give the handle that it is loaded as.
        assert_eq!(["", ".", "./", "/"].map(Asset::new), [Asset::NONE; 4]);
    }
}
