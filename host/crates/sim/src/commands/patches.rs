//! Patches: closures that one plugin runs on another's data at the commit.
#![expect(unsafe_code, reason = "closures cross the boundary as pointers")]

use std::alloc::Layout;
use std::ptr::NonNull;

use foldhash::HashSet;
use kumiki::Object;
use kumiki::abi::data::PatchCode;
use kumiki::abi::{InvalidArgument, Status};
use kumiki_base::{Failure, activity};
use kumiki_world::stash;

use crate::Simulation;
use crate::commands::command::Command;
use crate::commands::command::Patch;
use crate::plugins::registry::{LinkId, PluginId};

impl Simulation {
    /// # Safety
    /// The plugin transfers ownership of `closure`, `code` is its code, and it takes the type of `link` as the running
    /// plugin declares it.
    #[inline(always)]
    pub(crate) unsafe fn enqueue_patch(
        &mut self,
        link: LinkId,
        object: Object,
        closure: NonNull<u8>,
        code: &'static PatchCode,
    ) {
        let layout = Layout::from_size_align(code.size, code.align)
            .unwrap_or_else(|_| InvalidArgument("the layout of a patch's closure is impossible").raise());
        // SAFETY: that is the layout of the closure's type.
        let closure = unsafe { stash(&self.queue.closures, closure, layout) };
        self.enqueue_in_place(self.running.plugin(), move || Command::Patch(object, Patch { link, closure, code }));
    }

    #[inline(always)]
    pub(crate) fn apply_patch(&mut self, sender: PluginId, object: Object, patch: Patch) {
        let Patch { link, closure, code } = patch;
        let label = self.registry[link].patch_label;
        // SAFETY: the value is of the link's type and no callback runs. The closure is run just this once.
        let status = self.world.locate_to_write(object, self.registry[link].ty).and_then(|value| unsafe {
            self.through_view(link, value, true, move |sim, view| {
                sim.thread.outermost(label, || code.run.map_or(Status::OK, |run| run(closure.as_ptr(), view.as_ptr())))
            })
        });
        match status {
            Some(Status::OK) => {}
            Some(status) => self.report_patch(link, object, status),
            None => {
                self.report_unbound(link);
                self.drop_command(sender, Command::Patch(object, Patch { link, closure, code }));
            }
        }
    }

    /// Applies the patches to one plugin's data ahead of the commit. None overtakes another command for its object.
    pub(crate) fn apply_patches_to(&mut self, owner: PluginId) {
        let (registry, types, mut waiting) = (&self.registry, &self.world.types, HashSet::default());
        let is_owned = |patch: &Patch| {
            types[registry[patch.link].ty].name.split_once('.').is_some_and(|(name, _)| name == registry[owner].name)
        };
        let mut batch = self.queue.extract(|queued| match queued.command {
            Command::Patch(object, ref patch) => is_owned(patch) && !waiting.contains(&object),
            Command::Spawn(object)
            | Command::Destroy { object, .. }
            | Command::Add(object, _)
            | Command::Remove(object, _)
            | Command::Assign(object, ..)
            | Command::Send(object, _) => {
                waiting.insert(object);
                false
            }
            _ => false,
        });
        self.profiler.count(&batch);
        self.apply_all(&mut batch);
        self.queue.recycle(batch);
    }

    pub(crate) fn discard_patch(&mut self, patch: Patch) {
        // SAFETY: the patch owns its closure, which has not run.
        let status = activity::during(self.registry[patch.link].patch_label, || unsafe {
            patch.code.drop.map_or(Status::OK, |drop| drop(patch.closure.as_ptr()))
        });
        if status != Status::OK {
            self.report_patch(patch.link, Object::NONE, status);
        }
    }

    #[cold]
    fn report_patch(&mut self, link: LinkId, object: Object, status: Status) {
        let what = &self.registry[link].patch_label.call_site().what;
        self.report_failure(self.registry[link].plugin, what, object, status, Failure::take(), "");
    }
}
