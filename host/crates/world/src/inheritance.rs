//! What objects inherit from their ancestors: flags and world transforms.
//!
//! Both are computed on demand, from the root down. The result is cached every few levels, so querying every object in
//! a long chain takes linear time.

use std::cell::RefCell;
use std::convert::Infallible;

use foldhash::HashMap;
use kumiki::Object;

use crate::{Builtins, Flag, Pose, World};

/// Hierarchies shallower than this cache nothing.
const LEVELS_BETWEEN_CACHED: u32 = 16;

#[derive(Default)]
pub(crate) struct Inheritance {
    flags: RefCell<AncestorCache<u32, LEVELS_BETWEEN_CACHED>>,
    /// The pose is `None` for ancestors above the topmost `Transform`.
    poses: RefCell<AncestorCache<Option<Pose>, LEVELS_BETWEEN_CACHED>>,
}

/// Caches the inherited value at one ancestor in every `LEVELS`, until the hierarchy changes.
#[derive(Default)]
pub struct AncestorCache<T, const LEVELS: u32> {
    /// The values that the cached ancestors pass down, valid for `revision`.
    known: HashMap<Object, T>,
    revision: u64,
    /// Reused to avoid an allocation.
    path: Vec<Object>,
}

impl<T: Copy + Default, const LEVELS: u32> AncestorCache<T, LEVELS> {
    /// Folds `step` over the object's ancestors from the root down, and then over the object.
    /// `step` must give the same results until [`Self::forget`] is called.
    #[inline]
    pub fn descend(&mut self, world: &World, object: Object, step: impl Fn(T, Object) -> T) -> T {
        let Ok(value) = self.try_descend(world, object, |above, object| Ok::<_, Infallible>(step(above, object)));
        value
    }

    pub fn forget(&mut self) {
        if !self.known.is_empty() {
            self.known.clear();
        }
    }

    #[inline]
    fn try_descend<E>(
        &mut self,
        world: &World,
        object: Object,
        step: impl Fn(T, Object) -> Result<T, E>,
    ) -> Result<T, E> {
        let revision = world.objects.hierarchy_revision;
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.forget();
        }
        let mut passed_down = T::default();
        self.path.clear();
        for ancestor in world.self_and_ancestors(object).skip(1) {
            if let Some(&known) = self.known.get(&ancestor) {
                passed_down = known;
                break;
            }
            self.path.push(ancestor);
        }
        for (levels, &ancestor) in (1..).zip(self.path.iter().rev()) {
            passed_down = step(passed_down, ancestor)?;
            if levels % LEVELS == 0 {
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
        let flags =
            if self.parent(object).is_some() { self.inherited_flags(object) } else { self.objects.flags(object) };
        flags & flag as u32 != 0
    }

    /// The world transform of a live object. An object without a `Transform` has its parent's.
    /// Do not call this while a callback may be writing the `Transform` of the object or of an ancestor.
    pub fn current_pose(&self, object: Object) -> Pose {
        let Ok(pose) = self.checked_pose(object, |_| Ok::<_, Infallible>(()));
        pose
    }

    /// Like [`Self::current_pose`], but usable at any time. Calls `may_read` before reading each `Transform`, except
    /// those that were approved and cached since a `Transform` was last borrowed mutably.
    pub fn checked_pose<E>(&self, object: Object, may_read: impl Fn(Object) -> Result<(), E>) -> Result<Pose, E> {
        let step = |outer: Option<Pose>, object: Object| {
            may_read(object)?;
            Ok(match (outer, self.builtin_ref(object, Builtins::TRANSFORM).map(Pose::of)) {
                (Some(outer), Some(inner)) => Some(outer.then(&inner)),
                (outer, inner) => outer.or(inner),
            })
        };
        let mut poses = self.inheritance.poses.borrow_mut();
        if self.types[Builtins::TRANSFORM].access().written.take() {
            poses.forget();
        }
        Ok(poses.try_descend(self, object, step)?.unwrap_or_default())
    }

    fn inherited_flags(&self, object: Object) -> u32 {
        self.inheritance.flags.borrow_mut().descend(self, object, |above, object| above | self.objects.flags(object))
    }
}
