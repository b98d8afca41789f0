//! Safe handles to the futures that plugins hold.
//!
//! A task's library stays loaded as long as its routine refers to that build, and tasks are dropped first.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::mem::ManuallyDrop;
use std::sync::Arc;

use kumiki::Draw;
use kumiki::abi::routines::{
    Canvas, CoroutineCode, CoroutineTasks, EffectCode, RawTask, Restart, Resume, RoutineCode, Waiting,
};
use kumiki::abi::{RawContext, Sink, Slice, Status};
use kumiki::value::from_bytes;
use kumiki_base::Failure;
use kumiki_base::activity::{self, Label};

/// Creates the tasks of one routine.
#[derive(Clone, Copy)]
pub struct TaskFactory {
    pub code: RoutineCode,
    pub tasks: Option<CoroutineTasks>,
    pub label: Label,
}

/// A coroutine's saved progress, in its plugin's own format.
#[derive(Clone)]
pub struct Progress {
    pub journal: Vec<u8>,
    /// The outlines of the code that the journal refers to, which many coroutines share.
    pub outlines: Arc<[u8]>,
}

macro_rules! task {
    ($name:ident, $code:ty) => {
        pub struct $name(RawTask, Label);

        impl $name {
            /// The factory must belong to a routine of this kind.
            pub(super) fn new(TaskFactory { code, label, .. }: TaskFactory, arguments: &[u8]) -> Result<Self, Failure> {
                let mut task = None;
                Failure::check(activity::during(label, || (code.create)(Slice::new(arguments), &mut task)))?;
                task.map(|task| Self(task, label)).ok_or_else(Failure::take)
            }

            /// Drops the locals. Fails if one of their drops panics.
            pub fn end(self) -> Result<(), Failure> {
                Failure::check(ManuallyDrop::new(self).drop_state())
            }

            #[inline]
            fn code(&self) -> &$code {
                // SAFETY: a routine of this kind makes tasks with this table.
                unsafe { &*self.0.code.cast() }
            }

            fn drop_state(&mut self) -> Status {
                // SAFETY: neither caller uses the task again.
                activity::during(self.1, || unsafe { (self.code().drop)(self.0.state.as_ptr()) })
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                _ = self.drop_state();
            }
        }
    };
}

task!(CoroutineTask, CoroutineCode);
task!(EffectTask, EffectCode);

// SAFETY: the plugin API accepts only effects whose futures are `Send`.
unsafe impl Send for EffectTask {}

impl CoroutineTask {
    #[inline]
    pub fn resume(&mut self, context: &RawContext, resume: &mut Resume<'_>) -> Status {
        // SAFETY: the task is valid, and borrowed mutably.
        unsafe { (self.code().resume)(self.0.state.as_ptr(), context, resume) }
    }

    /// `factory` made the task. If the plugin fails, the progress is empty and fits no code.
    pub fn progress(&mut self, factory: TaskFactory) -> Progress {
        let (mut journal, mut outlines, state) = (Vec::new(), Vec::new(), self.0.state.as_ptr());
        // SAFETY: the task is valid and borrowed mutably, and the factory's table is its plugin's.
        activity::during(self.1, || unsafe {
            _ = (self.code().save)(state, Sink::new(&mut journal));
            factory.tasks.map(|tasks| (tasks.save_outlines)(state, Sink::new(&mut outlines)))
        });
        Progress { journal, outlines: outlines.into() }
    }

    pub fn waiting(&mut self) -> Waiting {
        let mut encoded = Vec::new();
        // SAFETY: the task is valid, and borrowed mutably. If it fails, it has written nothing.
        _ = activity::during(self.1, || unsafe {
            (self.code().describe)(self.0.state.as_ptr(), Sink::new(&mut encoded))
        });
        from_bytes(&encoded).unwrap_or_default()
    }

    /// `factory` made the task.
    pub fn catch_up(
        &mut self,
        factory: TaskFactory,
        cx: &RawContext,
        resume: &Resume<'_>,
        progress: &Progress,
    ) -> Status {
        let (state, journal) = (self.0.state.as_ptr(), Slice::new(&progress.journal));
        // SAFETY: the task is valid and borrowed mutably, and the factory's table is its plugin's.
        unsafe {
            match factory.tasks {
                Some(tasks) => (tasks.catch_up)(state, cx, resume, journal, Slice::new(&progress.outlines)),
                None => (self.code().catch_up)(state, resume.me, journal),
            }
        }
    }
}

/// Lends a list of draws to effects, and rebuilds the `Vec` on drop, whatever the effects did.
pub struct EffectRunner<'a> {
    canvas: Canvas<'a>,
    draws: &'a mut Vec<Draw>,
}

impl<'a> EffectRunner<'a> {
    /// The arguments of a restart go into `restart_arguments`.
    pub fn new(draws: &'a mut Vec<Draw>, restart_arguments: &'a mut Vec<u8>) -> Self {
        let mut lent = ManuallyDrop::new(std::mem::take(draws));
        let restart = Restart { routine: 0, arguments: Sink::new(restart_arguments) };
        Self {
            canvas: Canvas { draws: lent.as_mut_ptr(), len: lent.len(), capacity: lent.capacity(), grow, restart },
            draws,
        }
    }

    #[inline]
    pub fn advance(&mut self, task: &mut EffectTask) -> Status {
        // SAFETY: the task is valid and borrowed mutably, and the canvas is a vector's parts.
        activity::ThisThread::get()
            .outermost(task.1, || unsafe { (task.code().advance)(task.0.state.as_ptr(), &mut self.canvas) })
    }

    pub fn restart_routine(&self) -> u32 {
        self.canvas.restart.routine
    }
}

impl Drop for EffectRunner<'_> {
    fn drop(&mut self) {
        let Canvas { draws, len, capacity, .. } = self.canvas;
        // SAFETY: the parts are a vector's, and effects count only the draws that they have written.
        *self.draws = unsafe { Vec::from_raw_parts(draws, len.min(capacity), capacity) };
    }
}

unsafe extern "C" fn grow(canvas: &mut Canvas<'_>) {
    // SAFETY: the parts are a vector's, and are put back below.
    let mut draws = ManuallyDrop::new(unsafe { Vec::from_raw_parts(canvas.draws, canvas.len, canvas.capacity) });
    draws.reserve(1);
    (canvas.draws, canvas.capacity) = (draws.as_mut_ptr(), draws.capacity());
}
