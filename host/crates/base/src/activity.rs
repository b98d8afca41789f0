//! Tracks which plugin code each thread is running, in a form that the crash handler and the watchdog can read.
#![expect(unsafe_code, reason = "labels are passed through atomics, and a watchdog reads other threads' state")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Mutex, PoisonError};

use kumiki::abi::batch::UpdateBatch;

/// A plugin, and a description of a piece of its code for messages.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CallSite {
    pub plugin: String,
    pub what: String,
    /// The name of the callback or type, without the role that `what` adds.
    pub name: String,
}

/// An interned [`CallSite`]. It is never freed, and equal ones are shared, so reloads do not leak more.
#[derive(Clone, Copy)]
pub struct Label(&'static CallSite);

impl Label {
    /// `role` is the text before the name, such as `"a patch of "`.
    pub fn new(plugin: &str, role: &str, name: &str) -> Self {
        static ALL: Mutex<BTreeSet<&CallSite>> = Mutex::new(BTreeSet::new());
        let what = if name.is_empty() { role.to_owned() } else { format!("{role}`{name}`") };
        let call_site = CallSite { plugin: plugin.to_owned(), what, name: name.to_owned() };
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let known = all.get(&call_site).copied().unwrap_or_else(|| Box::leak(Box::new(call_site)));
        all.insert(known);
        Self(known)
    }

    pub fn call_site(self) -> &'static CallSite {
        self.0
    }

    #[inline(always)]
    fn pointer(self) -> *mut CallSite {
        ptr::from_ref(self.0).cast_mut()
    }
}

/// A tag bit that the watchdog sets in a label pointer. If it is still set at the next tick, the call has not returned.
const SEEN: usize = 1;

struct Activity {
    /// The outermost call, or null.
    outer: AtomicPtr<CallSite>,
    /// A call within that, such as a service or a `Drop`, or null.
    inner: AtomicPtr<CallSite>,
    /// The update batch that the outermost call runs, if any. Each behavior in it is timed separately.
    batch: UpdateBatch,
    /// The engine is doing its own work within the call, which the watchdog does not time.
    is_untimed: AtomicBool,
}

impl Activity {
    fn label(&self) -> Option<Label> {
        let label =
            [&self.inner, &self.outer].into_iter().map(|label| label.load(Relaxed)).find(|label| !label.is_null())?;
        // SAFETY: only pointers from a `Label` are stored here, and labels are never freed.
        Some(Label(unsafe { &*label.map_addr(|address| address & !SEEN) }))
    }
}

thread_local! {
    static ACTIVITY: Activity = const {
        Activity {
            outer: AtomicPtr::new(ptr::null_mut()),
            inner: AtomicPtr::new(ptr::null_mut()),
            is_untimed: AtomicBool::new(false),
            batch: UpdateBatch { next: AtomicPtr::new(ptr::null_mut()), end: AtomicPtr::new(ptr::null_mut()) },
        }
    };
}

/// A handle to this thread's activity record, so that a loop can skip the thread-local lookup. It is not `Send`.
#[derive(Clone, Copy)]
pub struct ThisThread(*const Activity);

impl ThisThread {
    #[inline]
    pub fn get() -> Self {
        Self(ACTIVITY.with(ptr::from_ref))
    }

    /// Runs a call into a plugin. The caller must know that it is not nested in another such call.
    #[inline(always)]
    pub fn outermost<R>(self, label: Label, call: impl FnOnce() -> R) -> R {
        self.activity().outer.store(label.pointer(), Relaxed);
        let result = call();
        self.activity().outer.store(ptr::null_mut(), Relaxed);
        result
    }

    #[inline(always)]
    pub fn batch(&self) -> &UpdateBatch {
        &self.activity().batch
    }

    #[inline(always)]
    fn activity(&self) -> &Activity {
        // SAFETY: the record has no destructor, so it lasts as long as its thread, and `self` cannot leave that thread.
        unsafe { &*self.0 }
    }
}

/// Runs a call into a plugin, which may be nested in another.
#[inline]
pub fn during<R>(label: Label, call: impl FnOnce() -> R) -> R {
    ACTIVITY.with(|activity| {
        let slot = if activity.outer.load(Relaxed).is_null() { &activity.outer } else { &activity.inner };
        let before = slot.load(Relaxed);
        slot.store(label.pointer(), Relaxed);
        let result = call();
        slot.store(before, Relaxed);
        result
    })
}

/// Runs the engine's own slow work within a call into a plugin, without the watchdog timing it.
pub fn untimed<R>(work: impl FnOnce() -> R) -> R {
    let was_untimed = ACTIVITY.with(|activity| activity.is_untimed.swap(true, Relaxed));
    let result = work();
    ACTIVITY.with(|activity| activity.is_untimed.store(was_untimed, Relaxed));
    result
}

/// The plugin code that this thread is running, if any. Safe to call from a signal handler.
pub fn current() -> Option<Label> {
    ACTIVITY.with(Activity::label)
}

/// A thread that the watchdog monitors.
struct WatchedThread {
    activity: &'static Activity,
    /// The position in its update batch at the last tick.
    progress: usize,
    /// How many ticks it has spent in the same callback.
    ticks: u32,
}

static WATCHED: Mutex<Vec<WatchedThread>> = Mutex::new(Vec::new());

/// Registers this thread with the watchdog until the thread exits.
pub fn register_thread() {
    struct Registration(&'static Activity);
    impl Drop for Registration {
        fn drop(&mut self) {
            WATCHED.lock().unwrap_or_else(PoisonError::into_inner).retain(|it| !ptr::eq(it.activity, self.0));
        }
    }
    thread_local! {
        static REGISTRATION: Registration = {
            // SAFETY: a thread's locals stay in place until its destructors have run, and this one's destructor removes
            // the reference from `WATCHED`.
            let activity: &'static Activity = ACTIVITY.with(|activity| unsafe { &*ptr::from_ref(activity) });
            WATCHED.lock().unwrap_or_else(PoisonError::into_inner).push(WatchedThread { activity, progress: 0, ticks: 0 });
            Registration(activity)
        };
    }
    REGISTRATION.with(|_| {});
}

/// Samples the registered threads, which counts as one tick. Returns the longest-running call and its tick count.
pub fn longest_call() -> Option<(Label, u32)> {
    let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
    for WatchedThread { activity, progress, ticks } in watched.iter_mut() {
        let (label, position) = (activity.outer.load(Relaxed), activity.batch.next.load(Relaxed).addr());
        let has_progressed = std::mem::replace(progress, position) != position || label.addr() & SEEN == 0;
        *ticks = if has_progressed { 0 } else { *ticks + u32::from(!activity.is_untimed.load(Relaxed)) };
        if !label.is_null() {
            _ = activity.outer.compare_exchange(label, label.map_addr(|address| address | SEEN), Relaxed, Relaxed);
        }
    }
    watched.iter().max_by_key(|it| it.ticks).and_then(|it| Some((it.activity.label()?, it.ticks)))
}

/// For each plugin, the hash and the file of the build that its crashes are attributed to.
static BUILDS: Mutex<BTreeMap<String, (u64, PathBuf)>> = Mutex::new(BTreeMap::new());

/// Records a plugin's current build. Call it once no more code of the previous build will run.
pub fn note_build(plugin: &str, hash: u64, file: &Path) {
    BUILDS.lock().unwrap_or_else(PoisonError::into_inner).insert(plugin.to_owned(), (hash, file.to_owned()));
}

/// The hash of a plugin's current build. Safe to call from a signal handler.
pub fn build_of(plugin: &str) -> Option<u64> {
    BUILDS.try_lock().ok()?.get(plugin).map(|&(hash, _)| hash)
}

pub fn file_of(plugin: &str) -> Option<PathBuf> {
    BUILDS.try_lock().ok()?.get(plugin).map(|(_, file)| file.clone())
}
