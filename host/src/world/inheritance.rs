//! What objects get from their ancestors: flags, and a place in the world.
//!
//! Both are worked out from the root down when they are asked for. Every few levels the result is kept, so asking
//! about every link of a long chain takes time in step with its length.

use std::cell::RefCell;
use std::convert::Infallible;

use foldhash::HashMap;
use kumiki::Object;

use super::{Builtins, Flag, Pose, World};

/// Hierarchies that are not this deep never keep anything.
const LEVELS_BETWEEN_WAYPOINTS: u32 = 16;

#[derive(Default)]
pub(super) struct Inheritance {
    flags: RefCell<Waypoints<u32>>,
    /// There is no pose above the first `Transform`.
    poses: RefCell<Waypoints<Option<Pose>>>,
}

#[derive(Default)]
struct Waypoints<T> {
    /// What some ancestors pass down, as of `revision`.
    known: HashMap<Object, T>,
    revision: u64,
    /// Kept to spare an allocation.
    path: Vec<Object>,
}

impl<T: Copy + Default> Waypoints<T> {
    /// Folds `step` over the object's ancestors from the root down, and then over the object.
    fn descend<E>(
        &mut self,
        world: &World,
        object: Object,
        has_changed: bool,
        step: impl Fn(T, Object) -> Result<T, E>,
    ) -> Result<T, E> {
        let revision = world.objects.lineage_revision;
        if (std::mem::replace(&mut self.revision, revision) != revision || has_changed) && !self.known.is_empty() {
            self.known.clear();
        }
        let mut passed_down = T::default();
        self.path.clear();
        for ancestor in world.lineage(object).skip(1) {
            if let Some(&known) = self.known.get(&ancestor) {
                passed_down = known;
                break;
            }
            self.path.push(ancestor);
        }
        for (levels, &ancestor) in (1..).zip(self.path.iter().rev()) {
            passed_down = step(passed_down, ancestor)?;
            if levels % LEVELS_BETWEEN_WAYPOINTS == 0 {
                self.known.insert(ancestor, passed_down);
            }
        }
        step(passed_down, object)
    }
}

impl World {
    /// Whether the object or one of its ancestors has the flag.
    #[inline]
    pub fn inherits(&self, object: Object, flag: Flag) -> bool {
        let flags = if self.parent(object).is_some() { self.lineage_flags(object) } else { self.objects.flags(object) };
        flags & flag as u32 != 0
    }

    /// Where a live object is in the world. One without a `Transform` is where its parent is.
    /// Not for use while a callback may be writing the `Transform` of the object or of an ancestor.
    pub fn current_pose(&self, object: Object) -> Pose {
        let Ok(pose) = self.checked_pose(object, |_| Ok::<_, Infallible>(()));
        pose
    }

    /// The same at any time. `may_read` is asked about each `Transform`, but for those that it has agreed to since
    /// any was last borrowed mutably.
    pub fn checked_pose<E>(&self, object: Object, may_read: impl Fn(Object) -> Result<(), E>) -> Result<Pose, E> {
        let step = |outer: Option<Pose>, object: Object| {
            may_read(object)?;
            Ok(match (outer, self.builtin_ref(object, Builtins::TRANSFORM).map(Pose::of)) {
                (Some(outer), Some(inner)) => Some(outer.then(&inner)),
                (outer, inner) => outer.or(inner),
            })
        };
        let has_moved = self.types[Builtins::TRANSFORM].access().written.take();
        Ok(self.inheritance.poses.borrow_mut().descend(self, object, has_moved, step)?.unwrap_or_default())
    }

    fn lineage_flags(&self, object: Object) -> u32 {
        let step = |above: u32, object: Object| Ok::<_, Infallible>(above | self.objects.flags(object));
        let Ok(flags) = self.inheritance.flags.borrow_mut().descend(self, object, false, step);
        flags
    }
}
