//! The game's side of supervision.

use std::fs::File;
use std::io;
use std::thread::JoinHandle;

use kumiki::value::{Bytes, from_bytes, to_bytes};
use kumiki_base::{Code, Diagnostic, Result, diagnostic};
use kumiki_builtins::input::{Input, WindowCommand};
use kumiki_native::platform;
use kumiki_sim::Simulation;

use super::wire::{self, ANSWER, CHECKPOINT, CLOSING, CheckpointMessage, PART};
use crate::Game;

/// A checkpoint is sent in parts of at least this size, one in each frame, and in at most this many.
const PART_SIZE: usize = 128 << 10;
const PARTS: usize = 40;

/// A checkpoint on its way. Only the game's own thread writes to the supervisor, so that a crash cuts no message short.
enum Transfer {
    Encoding(JoinHandle<Vec<u8>>),
    Sending { content: Vec<u8>, sent: usize },
}

pub struct SupervisedGame {
    supervisor: File,
    start: CheckpointMessage,
    /// The frame, the load count and the open file at the last checkpoint.
    last: Option<(u64, u64, Option<String>)>,
    transfer: Option<Transfer>,
}

impl SupervisedGame {
    /// From here on, whatever is printed goes to standard error.
    pub fn connect() -> io::Result<Self> {
        platform::name_process(c"kumiki-game");
        let (_, start) = wire::receive(io::stdin())?;
        let start = from_bytes(&start).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Self { supervisor: platform::take_standard_output()?, start, last: None, transfer: None })
    }

    pub fn crash_output(&self) -> io::Result<File> {
        self.supervisor.try_clone()
    }

    /// Whether this process replaces one that crashed.
    pub fn is_restart(&self) -> bool {
        !self.start.crash_records.is_empty()
    }

    /// What the crashed editor had open.
    pub fn opened(&self) -> Option<String> {
        self.start.opened.clone()
    }

    /// Restores the crashed process's crash records and problems. Call this before any plugin is loaded.
    pub fn restore_crash_state(&mut self, simulation: &mut Simulation) {
        simulation.restore_crash_records(&self.start.crash_records);
        for (name, message, count, is_expected) in self.start.problems.drain(..) {
            if let Some(code) = Code::named(&name) {
                simulation.problems.keep(code, Diagnostic::new(&message), count);
                if is_expected {
                    simulation.problems.expect(code, &message);
                }
            }
        }
    }

    /// Resumes from the checkpoint, if there is one, and returns the frame to end at. Held buttons are restored only
    /// for a script, because real devices report their own state.
    pub fn resume(&mut self, simulation: &mut Simulation, is_scripted: bool) -> Result<Option<u64>> {
        let Some(snapshot) = self.start.snapshot.take() else { return Ok(None) };
        simulation
            .restore(&snapshot.0)
            .map_err(|cause| diagnostic!("cannot resume after the crash, because {cause}"))?;
        if is_scripted {
            simulation.split::<Input>().0.set_devices(self.start.devices);
        }
        simulation.split::<Input>().0.change_window(WindowCommand::Fullscreen(self.start.is_fullscreen));
        tracing::info!("resuming from frame {}", simulation.frame());
        Ok(Some(self.start.last_frame))
    }

    /// Whether a second of game time has passed since the last checkpoint, or a load has replaced the world.
    pub fn is_due(&self, Game { simulation, workspace, .. }: &Game) -> bool {
        self.transfer.is_none()
            && self.last.as_ref().is_none_or(|(frame, loads, opened)| {
                (*loads, opened.as_deref()) != (simulation.loads(), workspace.opened())
                    || simulation.frame() >= frame + simulation.frames_per_second()
            })
    }

    /// Takes a checkpoint, and has another thread encode it. [`Self::send_part`] or [`Self::send_rest`] must follow.
    pub fn begin_checkpoint(&mut self, game: &mut Game, last_frame: u64) {
        self.send_rest();
        let opened = game.workspace.opened().map(str::to_owned);
        let snapshot =
            opened.is_none().then(|| game.keyframe().map(|checkpoint| checkpoint.snapshot.clone())).transpose();
        let simulation = &mut game.simulation;
        let is_first = self.last.replace((simulation.frame(), simulation.loads(), opened.clone())).is_none();
        let snapshot = snapshot.map_err(|cause| {
            let message = diagnostic!("cannot take the snapshot that a crash would be recovered from: {cause}");
            simulation.problems.report_once(Code::SaveFailed, cause.to_string(), || message);
        });
        // After a failure the older snapshot is kept, but the first checkpoint is always sent, as the ready signal.
        if snapshot.is_ok() || is_first {
            let problems = simulation
                .problems
                .all()
                .iter()
                .map(|it| (it.code.name().to_owned(), it.diagnostic.to_string(), it.count, it.is_expected));
            let checkpoint = CheckpointMessage {
                snapshot: None,
                opened,
                last_frame,
                devices: simulation.subsystem::<Input>().latest_devices(),
                is_fullscreen: simulation.input_state().is_fullscreen,
                crash_records: simulation.crash_records(),
                problems: problems.collect(),
            };
            let snapshot = snapshot.ok().flatten();
            let encode =
                move || to_bytes(&CheckpointMessage { snapshot: snapshot.map(|it| Bytes(it.encode())), ..checkpoint });
            self.transfer = Some(Transfer::Encoding(std::thread::spawn(encode)));
        }
    }

    /// Sends some more of the checkpoint, if it has been encoded.
    pub fn send_part(&mut self) {
        if !matches!(&self.transfer, Some(Transfer::Encoding(thread)) if !thread.is_finished()) {
            self.send_up_to(|size| PART_SIZE.max(size / PARTS));
        }
    }

    pub fn send_rest(&mut self) {
        self.send_up_to(|size| size);
    }

    fn send_up_to(&mut self, part_size: fn(usize) -> usize) {
        let (content, sent) = match self.transfer.take() {
            None => return,
            Some(Transfer::Encoding(thread)) => (thread.join().expect("encoding runs no plugin's code"), 0),
            Some(Transfer::Sending { content, sent }) => (content, sent),
        };
        let end = content.len().min(sent + part_size(content.len()));
        self.send(if end < content.len() { PART } else { CHECKPOINT }, &content[sent..end]);
        self.transfer = (end < content.len()).then_some(Transfer::Sending { content, sent: end });
    }

    pub fn send_answer(&self, answer: &str) {
        self.send(ANSWER, answer.as_bytes());
    }

    pub fn send_closing(&self) {
        self.send(CLOSING, &[]);
    }

    /// If the supervisor is gone, standard input ends too, and that ends the game.
    fn send(&self, kind: u8, content: &[u8]) {
        _ = wire::send(&self.supervisor, kind, content);
    }
}
