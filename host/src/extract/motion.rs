//! Where drawn objects were in the last two frames.

use kumiki::{Object, Transform};

use crate::world::{Builtins, Pose, TableId, World};

#[derive(Clone, Copy, Default)]
struct Motion {
    previous: Pose,
    current: Pose,
    /// Whose motion it is; none after a cut.
    object: Object,
    /// The capture that last set `current`.
    capture: u64,
    /// The step that `previous` and `current` span. In any later one the object stands at `current`.
    step: u64,
    /// It jumped in that step, so its children do too.
    jumped: bool,
}

#[derive(Default)]
pub struct Motions {
    /// Indexed like the objects.
    motions: Vec<Motion>,
    capture: u64,
    step: u64,
    /// Whether the frame before this one was captured.
    is_continuous: bool,
    ancestors: Vec<Object>,
}

impl Motions {
    /// `is_same` says that the world has changed between frames, without one running.
    pub fn begin(&mut self, world: &World, is_next: bool, is_same: bool) {
        self.motions.resize(world.objects.index_limit(), Motion::default());
        self.capture += 1;
        if !is_same {
            self.step += 1;
            self.is_continuous = is_next;
        }
        for cut in world.cuts.iter().filter(|&&cut| world.objects.is_alive(cut)) {
            let motion = &mut self.motions[cut.index() as usize];
            (motion.previous, motion.step, motion.jumped) = (motion.current, self.step, true);
        }
    }

    /// Takes note of the objects of one table.
    pub fn track(&mut self, world: &World, id: TableId) {
        let table = &world.tables[id];
        match world.builtin_column::<Transform>(id, Builtins::TRANSFORM).filter(|_| !table.key.parented) {
            Some(transforms) => {
                for (&object, transform) in table.objects().iter().zip(transforms) {
                    self.set(object, Pose::of(transform), false);
                }
            }
            None => table.objects().iter().for_each(|&object| self.track_with_ancestors(world, object)),
        }
    }

    pub fn knows(&self, object: Object) -> bool {
        self.motions.get(object.index() as usize).is_some_and(|motion| motion.object == object)
    }

    #[inline]
    pub fn pose(&self, object: Object, amount: f32) -> Pose {
        let motion = &self.motions[object.index() as usize];
        if motion.step == self.step && !motion.jumped && amount < 1.0 {
            motion.previous.lerp(&motion.current, amount)
        } else {
            motion.current
        }
    }

    /// Each ancestor is worked out once for all below it, so a deep chain costs in step with its length.
    fn track_with_ancestors(&mut self, world: &World, object: Object) {
        let is_due = |object: &Object| self.motions[object.index() as usize].capture != self.capture;
        let mut due = std::mem::take(&mut self.ancestors);
        due.extend(world.lineage(object).take_while(is_due));
        while let Some(object) = due.pop() {
            let local = world.builtin(object, Builtins::TRANSFORM).as_ref().map_or(Pose::IDENTITY, Pose::of);
            match world.parent(object).map(|parent| self.motions[parent.index() as usize]) {
                Some(parent) => self.set(object, parent.current.then(&local), parent.jumped),
                None => self.set(object, local, false),
            }
        }
        self.ancestors = due;
    }

    #[inline]
    fn set(&mut self, object: Object, pose: Pose, parent_jumped: bool) {
        let motion = &mut self.motions[object.index() as usize];
        if motion.step != self.step {
            (motion.previous, motion.step, motion.jumped) = (motion.current, self.step, false);
        }
        motion.jumped |= parent_jumped || motion.object != object || !self.is_continuous;
        (motion.current, motion.object, motion.capture) = (pose, object, self.capture);
    }
}
