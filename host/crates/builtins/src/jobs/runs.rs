//! The runs of jobs. Each keeps its outputs for as long as a rewind can reach them, so that no job runs twice.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use kumiki::abi::manifest::ExtensionKind;
use kumiki::value::{Bytes, to_bytes};
use kumiki_base::{Code, diagnostic};
use kumiki_sim::{Core, Extension};

use super::thread::{Inbox, JobThread, OUTPUT_LIMIT};
use super::{JobEvent, Jobs, Output, Record, migrated};

/// Further jobs wait for their turn. Cancelled ones do not count.
const THREAD_LIMIT: usize = 256;
const INBOX_LIMIT: usize = 65_536;
/// How long [`Jobs::settle`] waits before it takes a job to be endless, unless the settings have `hang_seconds`.
const SETTLE_SECONDS: f64 = 10.0;

#[derive(Default)]
pub struct Runs {
    by_job: BTreeMap<u64, Run>,
    inboxes: BTreeMap<u64, Inbox>,
}

/// Times are positions on the timeline.
struct Run {
    /// After a rewind, another job may get the same id.
    name: String,
    arguments: Bytes,
    code: Weak<Extension>,
    /// `None` once it has been cancelled, or its last output is in the log.
    thread: Option<JobThread>,
    /// Each output, with the time at which it first entered the game.
    log: VecDeque<(u64, Output)>,
    /// The index of the log's first output.
    first: u64,
    started: u64,
    last_wanted: u64,
    is_endless: bool,
}

impl Run {
    /// Whether it has made, or will make, all that the record waits for. `code` is the job's current build.
    fn serves(&self, record: &Record, code: Option<&Arc<Extension>>) -> bool {
        let is_current = code.is_some_and(|code| self.code.as_ptr() == Arc::as_ptr(code));
        (&self.name, &self.arguments) == (&record.name, &record.arguments)
            && match (&self.thread, self.log.back()) {
                (Some(thread), _) => is_current || thread.has_returned(),
                (None, Some((_, Output::Finished(_)))) => true,
                (None, Some((_, Output::Failed(_)))) => is_current,
                (None, _) => false,
            }
    }

    fn is_running(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.has_returned())
    }
}

impl Runs {
    pub fn send(&mut self, id: u64, job: &str, value: Vec<u8>, core: &mut Core<'_>) {
        match self.inboxes.entry(id).or_default() {
            _ if core.is_repeat() => {}
            inbox if inbox.waiting() < INBOX_LIMIT => inbox.push(value),
            _ => core.problems.report_once(Code::InboxLimit, format!("the job `{job}`"), || {
                diagnostic!("{INBOX_LIMIT} values are waiting for the job `{job}`, and further ones are dropped")
                    .help("take them with `job.receive`")
            }),
        }
    }
}

impl Jobs {
    /// Whether [`Self::synchronize`] and [`Self::take_events`] have nothing to do.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.saved.records.is_empty() && self.runs.by_job.is_empty()
    }

    /// Starts and cancels threads to match the records. A rewind can reach back to `oldest`.
    pub fn synchronize(&mut self, core: &Core<'_>, now: u64, oldest: u64) {
        let (records, Runs { by_job, inboxes }) = (&self.saved.records, &mut self.runs);
        let waiting = |id: &u64| records.get(id).filter(|record| record.result.is_none());
        let code_of = |record: &Record| {
            let jobs = || core.extensions().filter(|it| it.info.kind == ExtensionKind::Job);
            jobs()
                .find(|it| it.info.name == record.name)
                .or_else(|| jobs().find(|it| it.info.was.contains(&record.name)))
        };
        by_job.retain(|id, run| {
            match waiting(id) {
                Some(record) if !run.serves(record, code_of(record)) => return false,
                Some(_) => run.last_wanted = now,
                // After a rewind to before its start, the game may start it again.
                None => _ = run.thread.take_if(|thread| now >= run.started && !thread.has_returned()),
            }
            while run.log.len() > 1 && run.log.pop_front_if(|(time, _)| *time < oldest).is_some() {
                run.first += 1;
            }
            run.last_wanted >= oldest
        });
        inboxes.retain(|id, _| waiting(id).is_some() || by_job.get(id).is_some_and(Run::is_running));
        let mut running = by_job.values().filter(|run| run.is_running()).count();
        for (&id, record) in records.iter().filter(|(_, record)| record.result.is_none()) {
            let Some(code) = (running < THREAD_LIMIT && !by_job.contains_key(&id)).then(|| code_of(record)).flatten()
            else {
                continue;
            };
            let arguments = to_bytes(&migrated(&record.arguments, &code.info.arguments));
            let run = Run {
                name: record.name.clone(),
                arguments: record.arguments.clone(),
                code: Arc::downgrade(code),
                thread: Some(JobThread::start(Arc::clone(code), arguments, inboxes.entry(id).or_default().clone())),
                log: VecDeque::new(),
                first: record.delivered,
                started: now,
                last_wanted: now,
                is_endless: false,
            };
            by_job.insert(id, run);
            running += 1;
        }
    }

    /// The outputs that are due before the next frame. After a rewind, each is due when it was the first time.
    pub fn take_events(&mut self, now: u64) -> Vec<JobEvent> {
        let mut events = Vec::new();
        for (&job, run) in &mut self.runs.by_job {
            let Some(record) = self.saved.records.get(&job).filter(|record| record.result.is_none()) else { continue };
            if let Some(thread) = run.thread.as_ref().filter(|_| run.log.back().is_none_or(|&(time, _)| time <= now)) {
                run.log.extend(thread.outputs.try_iter().take(OUTPUT_LIMIT).map(|output| (now, output)));
                run.thread.take_if(|_| run.log.back().is_some_and(|(_, last)| !matches!(last, Output::Message { .. })));
            }
            let delivered = record.delivered.saturating_sub(run.first).min(run.log.len() as u64);
            let due =
                (run.first + delivered..).zip(run.log.range(delivered as usize..)).take_while(|(_, it)| it.0 <= now);
            events.extend(due.map(|(index, (_, output))| JobEvent { job, index, output: output.clone() }));
        }
        events
    }

    /// Waits until each job has returned, or is waiting for the game.
    pub fn settle(&mut self, core: &Core<'_>, now: u64, oldest: u64) {
        let tick = Duration::from_millis(1);
        for _ in 0..(core.settings.hang_seconds.unwrap_or(SETTLE_SECONDS) / tick.as_secs_f64()) as u64 {
            let is_settled = |run: &Run| run.is_endless || run.thread.as_ref().is_none_or(JobThread::is_settled);
            // Checked first, because a job that returns can make room for another.
            let (was_settled, count) = (self.runs.by_job.values().all(is_settled), self.runs.by_job.len());
            self.synchronize(core, now, oldest);
            if was_settled && count == self.runs.by_job.len() && self.runs.by_job.values().all(is_settled) {
                return;
            }
            std::thread::sleep(tick);
        }
        self.runs.by_job.values_mut().for_each(|run| run.is_endless = true);
    }
}
