//! Whose code each thread is in, kept where a crash handler and a watchdog can read it.
#![expect(unsafe_code, reason = "labels are passed through atomics, and a watchdog reads other threads' state")]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Mutex, PoisonError};

use kumiki::abi::batch::UpdateBatch;

/// A plugin, and a piece of its code in words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CallSite {
    pub plugin: String,
    pub what: String,
    /// The name of the callback or type, without what `what` says of its role.
    pub name: String,
}

/// Equal labels are one and the same and live for ever, so reloads add none.
#[derive(Clone, Copy)]
pub struct Label(&'static CallSite);

impl Label {
    /// `role` is the words before the name, such as `"a patch of "`.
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

/// Set on a label by the watchdog. If it is still there the next time, the same call is still running.
const SEEN: usize = 1;

struct Activity {
    /// The outermost call, or null.
    outer: AtomicPtr<CallSite>,
    /// A call within that, such as a service or a `Drop`, or null.
    inner: AtomicPtr<CallSite>,
    /// The behaviors that the outermost call runs, if it does. Each is timed by itself.
    batch: UpdateBatch,
    /// The engine is doing work of its own within the call.
    is_untimed: AtomicBool,
}

impl Activity {
    fn label(&self) -> Option<Label> {
        let label =
            [&self.inner, &self.outer].into_iter().map(|label| label.load(Relaxed)).find(|label| !label.is_null())?;
        // SAFETY: only labels are stored here, and those live for ever.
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

/// This thread's record, for a loop that would rather not look it up each time. It cannot leave the thread.
#[derive(Clone, Copy)]
pub struct ThisThread(*const Activity);

impl ThisThread {
    #[inline]
    pub fn get() -> Self {
        Self(ACTIVITY.with(ptr::from_ref))
    }

    /// Runs a call into a plugin that is known not to be within another.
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
        // SAFETY: the record has no destructor, so it lasts as long as its thread, which this is.
        unsafe { &*self.0 }
    }
}

/// Runs any call into a plugin.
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

/// The plugin code that this thread is in. A signal handler may ask.
pub fn current() -> Option<Label> {
    ACTIVITY.with(Activity::label)
}

/// A thread that the watchdog looks at.
struct WatchedThread {
    activity: &'static Activity,
    /// Where its round stood at the last look.
    progress: usize,
    /// For how many looks it has been in the same callback.
    ticks: u32,
}

static WATCHED: Mutex<Vec<WatchedThread>> = Mutex::new(Vec::new());

/// Has the watchdog look at this thread for as long as it lives.
pub fn register_thread() {
    struct Registration(&'static Activity);
    impl Drop for Registration {
        fn drop(&mut self) {
            WATCHED.lock().unwrap_or_else(PoisonError::into_inner).retain(|it| !ptr::eq(it.activity, self.0));
        }
    }
    thread_local! {
        static REGISTRATION: Registration = {
            // SAFETY: a thread's locals stay put until its destructors have run, and this one strikes it off.
            let activity: &'static Activity = ACTIVITY.with(|activity| unsafe { &*ptr::from_ref(activity) });
            WATCHED.lock().unwrap_or_else(PoisonError::into_inner).push(WatchedThread { activity, progress: 0, ticks: 0 });
            Registration(activity)
        };
    }
    REGISTRATION.with(|_| {});
}

/// Takes one look at the threads, and gives the call that has been running for the most looks, with their number.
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

/// The hash of the build that answers for each plugin's crashes, and its file.
static BUILDS: Mutex<BTreeMap<String, (u64, PathBuf)>> = Mutex::new(BTreeMap::new());

/// Call it when the last of the plugin's earlier build has run.
pub fn note_build(plugin: &str, hash: u64, file: &Path) {
    BUILDS.lock().unwrap_or_else(PoisonError::into_inner).insert(plugin.to_owned(), (hash, file.to_owned()));
}

/// A signal handler may ask.
pub fn build_of(plugin: &str) -> Option<u64> {
    BUILDS.try_lock().ok()?.get(plugin).map(|&(hash, _)| hash)
}

pub fn file_of(plugin: &str) -> Option<PathBuf> {
    BUILDS.try_lock().ok()?.get(plugin).map(|(_, file)| file.clone())
}
