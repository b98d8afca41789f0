//! Handles to the files under `assets/`, and to the assets that code makes.

mod arguments;
mod names;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{PoisonError, RwLock};

pub(crate) use arguments::arguments_text;
pub use names::{NAMES, generator_of};

use crate::Object;
use crate::abi::{InvalidArgument, Sink, Text};
use crate::glue::{engine, is_in_library};

/// A handle to a file, identified by its path under `assets/`, such as `"models/hat.glb"`. Scenes and saves store the
/// path. A [generator](macro@crate::generator)'s asset has the generator's name and arguments for a path, and a path
/// that begins with `@` names a camera's target or [a mesh or image that code sets](crate::Context::set_mesh).
///
/// Creating a handle loads nothing, and the handle stays valid when the file's data is freed or reloaded.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Asset(u32);

impl Asset {
    /// No file. It is the default, and its path is empty.
    pub const NONE: Self = Self(0);

    /// Marks the number of an asset that is not a file. Its name is freed once nothing uses it.
    const MADE_IN_CODE: u32 = 1 << 31;

    /// Returns the handle for a path. Backslashes count as slashes.
    pub fn new(path: &str) -> Self {
        match is_in_library() {
            true => (engine().assets.intern)(Text::new(path)),
            false if path.starts_with('@') || generator_of(path).is_some() => NAMES.intern(path),
            false => PATHS.intern(path),
        }
    }

    /// Returns an `@` asset that is one object's own, such as its trail.
    pub fn of(object: Object, name: &str) -> Self {
        Self::new(&format!("@{name} {}v{}", object.index(), object.generation()))
    }

    /// Returns the path, with forward slashes.
    ///
    /// The text lasts as long as the process, so the name of an asset that code makes can then never be freed.
    /// [`Self::name`] has no such effect.
    pub fn path(self) -> &'static str {
        match is_in_library() {
            true => (engine().assets.path)(self).get(),
            false if self.is_file() => PATHS.path(self),
            false => NAMES.keep_forever(self),
        }
    }

    /// Returns the same text as [`Self::path`].
    pub fn name(self) -> Cow<'static, str> {
        if self.is_file() {
            return self.path().into();
        }
        let mut name = Vec::new();
        match is_in_library() {
            true => (engine().asset_contents.name)(self, Sink::new(&mut name)),
            false => name = NAMES.name(self),
        }
        String::from_utf8(name).unwrap_or_default().into()
    }

    /// Returns false for a generator's asset and for an `@` asset.
    #[inline]
    pub const fn is_file(self) -> bool {
        self.0 & Self::MADE_IN_CODE == 0
    }

    /// Whether the number is one that the engine has given out, which a plugin in another language can get wrong.
    #[doc(hidden)]
    pub fn is_valid(bits: u32) -> bool {
        bits == 0 || !Self(bits).is_file() || !Self(bits).path().is_empty()
    }

    /// Raises an [`InvalidArgument`] unless the handle is valid.
    #[doc(hidden)]
    #[must_use]
    pub fn checked(self) -> Self {
        if Self::is_valid(self.0) {
            self
        } else {
            InvalidArgument("an asset's id did not come from the engine").raise()
        }
    }

    /// The number of the interned path.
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

impl From<String> for Asset {
    fn from(path: String) -> Self {
        Self::new(&path)
    }
}

// The index depends on the order of interning, so comparison and hashing use the path.
impl Ord for Asset {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(&other.name())
    }
}

impl PartialOrd for Asset {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Asset {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Asset({:?})", self.name())
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name())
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
