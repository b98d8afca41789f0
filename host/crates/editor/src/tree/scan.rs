//! Finds the objects that the tree lists, one batch per rendered frame, so that a large world causes no stall.

use foldhash::HashSet;
use kumiki::Object;
use kumiki_world::{TableId, World};

/// The number of object slots scanned per rendered frame.
const BATCH_SIZE: usize = 4096;

/// An object that the tree lists. The sort order is that of the tree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Found {
    /// The layer's index in the layer order, and the object's sequence number.
    pub rank: (usize, u64),
    pub object: Object,
    /// The expanded object under which it is listed, if any.
    pub parent: Option<Object>,
}

#[derive(Default)]
pub struct Scan {
    /// The result of the last complete pass, sorted.
    pub found: Vec<Found>,
    next: usize,
    /// The results of the current and the previous pass, in slot order.
    passes: [Vec<Found>; 2],
}

impl Scan {
    pub fn restart(&mut self) {
        self.next = 0;
        self.passes[0].clear();
    }

    /// Scans the next batch, or the whole world if `needs_full_scan`. Returns whether [`Self::found`] has changed.
    pub fn advance(&mut self, world: &World, search: &Search, open: &HashSet<Object>, needs_full_scan: bool) -> bool {
        if needs_full_scan {
            self.restart();
        }
        let limit = world.objects.index_limit();
        let end = if needs_full_scan { limit } else { limit.min(self.next + BATCH_SIZE) };
        let mut matcher = Matcher::new(world, search);
        for object in (self.next..end).filter_map(|index| world.objects.at(index as u32)) {
            let parent = world.parent(object).filter(|_| search.is_empty());
            if parent.map_or_else(|| matcher.matches(object), |parent| open.contains(&parent)) {
                self.passes[0].push(Found { rank: world.update_rank(object), object, parent });
            }
        }
        self.next = end;
        if end < limit {
            return false;
        }
        let has_changed = self.passes[0] != self.passes[1];
        if has_changed {
            self.found.clone_from(&self.passes[0]);
            // The slots are mostly in order already, which the stable sort exploits.
            self.found.sort_by_key(|found| found.rank);
        }
        self.passes.swap(0, 1);
        self.restart();
        has_changed
    }
}

/// A case-insensitive substring search.
#[derive(Default)]
pub struct Search(String);

impl Search {
    pub fn new(text: &str) -> Self {
        Self(text.trim().to_lowercase())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, text: &str) -> bool {
        let part = self.0.as_bytes();
        match text.is_ascii() && !part.is_empty() {
            true => text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part)),
            false => text.to_lowercase().contains(&self.0),
        }
    }
}

/// Matches a search against the names of objects and of their components.
struct Matcher<'a> {
    world: &'a World,
    search: &'a Search,
    /// The last table checked, and whether one of its types matches. Adjacent objects tend to share a table.
    last: Option<(TableId, bool)>,
}

impl<'a> Matcher<'a> {
    fn new(world: &'a World, search: &'a Search) -> Self {
        Self { world, search, last: None }
    }

    fn matches(&mut self, object: Object) -> bool {
        let Self { world, search, .. } = *self;
        if search.is_empty() || world.name(object).is_some_and(|name| search.matches(name)) {
            return true;
        }
        let Some((table, _)) = world.objects.place(object) else { return false };
        self.last.take_if(|(known, _)| *known != table);
        let has_type = || world.tables[table].key.types().any(|ty| search.matches(&world.types[ty].name));
        self.last.get_or_insert_with(|| (table, has_type())).1
    }
}
