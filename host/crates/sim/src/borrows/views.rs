//! Passing a value to a patch or a handler in the layout that its plugin declares.
#![expect(unsafe_code, reason = "a view is made in raw memory")]

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::rc::Rc;

use kumiki_world::Route;

use crate::Simulation;
use crate::plugins::registry::{Link, LinkId};

/// A stack buffer that is large enough for most views.
type Room = MaybeUninit<[u128; 16]>;

impl Simulation {
    /// Calls `body` with the value as the link's plugin declares it, if the link is bound.
    ///
    /// # Safety
    /// `value` is a valid value of the link's type that nobody else is using, and does not move during `body`.
    #[inline(always)]
    pub(crate) unsafe fn through_view<R>(
        &mut self,
        link: LinkId,
        value: NonNull<u8>,
        writes: bool,
        body: impl FnOnce(&mut Self, NonNull<u8>) -> R,
    ) -> Option<R> {
        let (ty, plan) = match &self.registry[link] {
            Link { route: Route::Direct, .. } => return Some(body(self, value)),
            // SAFETY: links last until the next relink, and a plan has an allocation of its own.
            Link { ty, route: Route::Copy(plan), .. } => (*ty, unsafe { &*Rc::as_ptr(plan) }),
            Link { route: Route::Unbound(_), .. } => return None,
        };
        let (mut room, layout) = (Room::uninit(), plan.view().layout());
        let view = match layout.size() <= size_of::<Room>() && layout.align() <= align_of::<Room>() {
            true => NonNull::from(&mut room).cast(),
            false => {
                // No other view is in this memory, because patches and handlers do not nest.
                self.scratch.view_memory.reset();
                self.scratch.view_memory.alloc_layout(layout)
            }
        };
        // SAFETY: as the caller promises; `view` has the view's layout, and holds one after `load`.
        unsafe {
            let copy = self.world.note_view_error(ty, plan.load(view, value))?;
            let result = body(self, view);
            self.world.note_view_error(ty, plan.finish(view, writes.then_some(value), copy.as_deref()));
            Some(result)
        }
    }
}
