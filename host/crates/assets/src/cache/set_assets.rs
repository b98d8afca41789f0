//! The assets whose names begin with `@`, which plugins set from code. They have no source to be loaded from again, so
//! each lasts as long as the object that owns it.

use std::cell::LazyCell;
use std::sync::Arc;

use kumiki::{Asset, Object};

use super::{AssetCache, AssetData};
use crate::AnyAsset;

pub(super) struct SetAsset {
    pub asset: Asset,
    owner: Object,
    pub content: AnyAsset,
    /// Most are only drawn, and need no hash.
    pub version: LazyCell<u64, Box<dyn FnOnce() -> u64>>,
}

pub fn is_set_by_code(asset: Asset) -> bool {
    !asset.is_file() && kumiki::NAMES.begins_with(asset, b'@')
}

impl AssetCache {
    pub fn set<T: AssetData>(&self, asset: Asset, owner: Object, content: T, hash: fn(&T) -> u64) {
        let content = Arc::new(content);
        let hashed = Arc::clone(&content);
        let version = LazyCell::new(Box::new(move || hash(&hashed)) as Box<dyn FnOnce() -> u64>);
        self.state.borrow_mut().set.insert(asset.index(), SetAsset { asset, owner, content, version });
    }

    pub fn is_set(&self, asset: Asset) -> bool {
        self.state.borrow().set.contains_key(&asset.index())
    }

    /// Frees the set assets whose owners `keeps` does not select.
    pub fn retain_set(&self, keeps: impl Fn(Object) -> bool) {
        self.state.borrow_mut().set.retain(|_, set| keeps(set.owner));
    }
}
