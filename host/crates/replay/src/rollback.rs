//! Checks that a game can go back and run its last frames again with the same results, as rollback play needs.

use std::collections::VecDeque;

use kumiki_base::{Code, Result, diagnostic, suppress_repeats};
use kumiki_builtins::input::Input;
use kumiki_sim::{Digest, DigestFields, Simulation};

use crate::recording::differences;
use crate::timeline::Entry;
use crate::{Checkpoint, ReplayEvent};

/// How many frames it goes back.
pub const ROLLBACK_FRAMES: usize = 8;

struct Frame {
    /// The state before it.
    checkpoint: Checkpoint,
    /// The frame, and then the events before the next one.
    entries: Vec<Entry>,
    /// The state right after it, with the names of its parts.
    digest: Option<(Digest, Vec<String>)>,
}

pub struct RollbackCheck {
    frames: VecDeque<Frame>,
    fields: DigestFields,
    has_differed: bool,
}

impl RollbackCheck {
    pub fn new(sim: &Simulation) -> Self {
        Self { frames: VecDeque::new(), fields: sim.digest_fields(), has_differed: false }
    }

    /// Call this after a change that no event reproduces.
    pub fn forget(&mut self) {
        self.frames.clear();
    }

    pub fn before(&mut self, event: &ReplayEvent, sim: &mut Simulation) -> Result<()> {
        if matches!(event, ReplayEvent::Frame(_)) && !self.has_differed {
            self.frames.drain(..self.frames.len().saturating_sub(ROLLBACK_FRAMES - 1));
            self.frames.push_back(Frame { checkpoint: Checkpoint::take(sim)?, entries: Vec::new(), digest: None });
        }
        Ok(())
    }

    /// After a frame, goes back and runs the last ones again. The game goes on from the result of that.
    pub fn after(&mut self, entry: Entry, sim: &mut Simulation) -> Result<()> {
        let (Some(last), is_frame) = (self.frames.back_mut(), entry.is_frame()) else { return Ok(()) };
        last.entries.push(entry);
        // A repeated frame never quits.
        if !is_frame || sim.wants_to_quit() {
            return Ok(());
        }
        last.digest = Some(sim.digest(&self.fields));
        let waiting = sim.split::<Input>().0.take_pending();
        // Digests take longer than most frames do, so the earlier frames are compared only to find the first that differs.
        if let Some(last) = self.repeat(sim, self.frames.len() - 1)? {
            let (frame, names) = self.repeat(sim, 0)?.unwrap_or(last);
            let message =
                diagnostic!("after going back {} frames, frame {frame} differs in {names}", self.frames.len())
                    .help("keep all that gameplay depends on in fields, and not in statics or `#[field(skip)]`");
            sim.problems.report(Code::ReplayDiffers, message);
            (self.has_differed, self.frames) = (true, VecDeque::new());
        }
        waiting.into_iter().for_each(|event| sim.split::<Input>().0.push(event));
        Ok(())
    }

    /// Returns the first frame that differs, from the one with the index `compared` on, and what it differs in.
    fn repeat(&self, sim: &mut Simulation, compared: usize) -> Result<Option<(u64, String)>> {
        suppress_repeats(true, || {
            self.frames[0].checkpoint.restore(sim)?;
            let mut first = None;
            for (index, frame) in self.frames.iter().enumerate() {
                for entry in &frame.entries {
                    _ = entry.event.perform(sim, Some(&entry.reads));
                    if let Some((then, then_names)) =
                        frame.digest.as_ref().filter(|_| entry.is_frame() && index >= compared && first.is_none())
                    {
                        let (now, names) = sim.digest(&self.fields);
                        let [then_parts, parts] = [(then, then_names), (&now, &names)]
                            .map(|(it, names)| names.iter().cloned().zip(it.parts.0.chunks(2)));
                        first = (now != *then).then(|| {
                            (sim.frame(), differences(then_parts, parts).unwrap_or_else(|| "some part".to_owned()))
                        });
                    }
                }
            }
            Ok(first)
        })
    }
}
