//! The plugin capability for starting and controlling jobs.

use kumiki::Object;
use kumiki::abi::jobs::Jobs as Table;
use kumiki::abi::{InvalidArgument, RawContext, Sink, Slice, Status, Text};
use kumiki::value::Bytes;
use kumiki_sim::{Core, SubsystemCommand, enter};

use super::{Jobs, Output, Record};

pub static TABLE: Table = Table { start, cancel, send, is_running, take_result };

enum JobCommand {
    /// The record exists already. This only lets a panic or the command limit take it back.
    Start(u64),
    Cancel(u64),
    Send(u64, Vec<u8>),
}

impl SubsystemCommand for JobCommand {
    type Target = Jobs;

    const KIND: &'static str = "job";

    fn apply(self, Jobs { saved, runs }: &mut Jobs, core: &mut Core<'_>) -> bool {
        match self {
            Self::Start(_) => true,
            Self::Cancel(id) => saved.records.remove(&id).is_some(),
            Self::Send(id, value) => {
                saved.records.get(&id).inspect(|record| runs.send(id, &record.name, value, core)).is_some()
            }
        }
    }

    fn discard(self, jobs: &mut Jobs) {
        if let Self::Start(id) = self {
            jobs.saved.records.remove(&id);
        }
    }
}

extern "C" fn start(cx: &RawContext, owner: Object, name: Text<'_>, arguments: Slice<'_, u8>, is_awaited: bool) -> u64 {
    enter(cx, |sim| {
        let (name, arguments) = (name.get().to_owned(), Bytes(arguments.get().to_vec()));
        if name.split_once('.').is_none_or(|(plugin, _)| plugin != sim.caller_name()) {
            InvalidArgument("a job is not one of this plugin's").raise();
        }
        let (coroutine, (Jobs { saved, .. }, _)) = (sim.calling_coroutine().filter(|_| is_awaited), sim.split());
        saved.last_id += 1;
        let id = saved.last_id;
        saved.records.insert(id, Record { name, arguments, owner, coroutine, ..Record::default() });
        sim.enqueue_for_subsystem(JobCommand::Start(id));
        id
    })
}

extern "C" fn cancel(cx: &RawContext, job: u64) {
    enter(cx, |sim| sim.enqueue_for_subsystem(JobCommand::Cancel(job)));
}

extern "C" fn send(cx: &RawContext, job: u64, value: Slice<'_, u8>) {
    enter(cx, |sim| sim.enqueue_for_subsystem(JobCommand::Send(job, value.get().to_vec())));
}

extern "C" fn is_running(cx: &RawContext, job: u64) -> bool {
    enter(cx, |sim| sim.subsystem::<Jobs>().saved.records.get(&job).is_some_and(|record| record.result.is_none()))
}

extern "C" fn take_result(cx: &RawContext, job: u64, mut out: Sink<'_>) -> Status {
    enter(cx, |sim| {
        let records = &mut sim.split::<Jobs>().0.saved.records;
        if records.get(&job).is_some_and(|record| record.result.is_none()) {
            return Status::OK;
        }
        let (status, answer) = match records.remove(&job).and_then(|record| record.result) {
            Some(Output::Finished(result)) => (Status::FINISHED, result.0),
            Some(Output::Failed(message)) => (Status::FAILED, message.into_bytes()),
            _ => (Status::FAILED, b"the job was cancelled".to_vec()),
        };
        out.append(&answer);
        status
    })
}
