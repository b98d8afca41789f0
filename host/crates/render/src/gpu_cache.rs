//! Caches an asset's GPU resources for as long as the asset's data is alive.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

/// Keyed by address. A reloaded asset is a new `Arc`, so it is uploaded again. The entry of an asset that the asset
/// cache has freed is removed by the next eviction.
pub(crate) struct GpuCache<Content, Uploaded>(HashMap<usize, (Weak<Content>, Uploaded)>);

impl<Content, Uploaded> GpuCache<Content, Uploaded> {
    pub fn get_or_upload(&mut self, content: &Arc<Content>, upload: impl FnOnce() -> Uploaded) -> &mut Uploaded {
        // The weak pointer keeps the address from being reused.
        &mut self.0.entry(Arc::as_ptr(content).addr()).or_insert_with(|| (Arc::downgrade(content), upload())).1
    }

    pub fn get(&self, content: &Arc<Content>) -> Option<&Uploaded> {
        self.0.get(&Arc::as_ptr(content).addr()).map(|(_, uploaded)| uploaded)
    }

    /// Frees the entries whose content has been dropped, and returns the number that remain.
    pub fn evict_unused(&mut self) -> usize {
        self.take_unused().for_each(drop);
        self.0.len()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Removes the entries whose content has been dropped.
    pub fn take_unused(&mut self) -> impl Iterator<Item = Uploaded> {
        self.0.extract_if(|_, (content, _)| content.strong_count() == 0).map(|(_, (_, uploaded))| uploaded)
    }
}

impl<Content, Uploaded> Default for GpuCache<Content, Uploaded> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}
