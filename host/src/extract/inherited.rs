//! What objects take over from their ancestors.

use foldhash::HashMap;
use kumiki::Object;

use crate::world::World;

/// Works each ancestor out once for all below it, so that a deep chain costs in step with its length.
#[derive(Default)]
pub struct Inherited<T> {
    known: HashMap<Object, T>,
    /// The ancestors that are yet to be worked out, the highest last.
    due: Vec<Object>,
}

impl<T: Copy> Inherited<T> {
    /// `derive` gives an object's value from its parent's, and must mean the same until [`Self::forget`].
    #[inline]
    pub fn of(&mut self, world: &World, object: Object, derive: impl Fn(Option<T>, Object) -> T) -> T {
        let mut above = None;
        for ancestor in world.lineage(object).skip(1) {
            above = self.known.get(&ancestor).copied();
            if above.is_some() {
                break;
            }
            self.due.push(ancestor);
        }
        while let Some(ancestor) = self.due.pop() {
            let value = derive(above, ancestor);
            self.known.insert(ancestor, value);
            above = Some(value);
        }
        derive(above, object)
    }

    pub fn forget(&mut self) {
        self.known.clear();
    }
}
