//! The command queue, and the channel that sends its batches to the commit.
#![expect(unsafe_code, reason = "commands are written in place")]

use bumpalo::Bump;
use crossbeam_channel::{Receiver, Sender, TrySendError};
use kumiki_base::{Code, diagnostic};
use kumiki_world::Flag;

use crate::Simulation;
use crate::commands::command::{Command, QueuedCommand};
use crate::plugins::registry::PluginId;

/// How many commands plugins may queue before a commit ends. The limit guarantees that the frame terminates.
const COMMAND_LIMIT: usize = 2_000_000;

/// How many objects the broadcasts of one commit may reach in total. One command can reach every object.
pub const DELIVERY_LIMIT: usize = 20_000_000;

/// Batches in flight. The channel is bounded because an unbounded one allocates as it goes.
const BATCHES: usize = 8;

/// The memory for a batch of at least this many commands is freed after it has been mostly unused for `QUIET_SECONDS`.
const BURST: usize = 16_384;
const QUIET_SECONDS: u32 = 5;

pub struct Queue {
    /// The batch being filled.
    open: Vec<QueuedCommand>,
    sender: Sender<Vec<QueuedCommand>>,
    receiver: Receiver<Vec<QueuedCommand>>,
    spare: Vec<Vec<QueuedCommand>>,
    /// The closures of patches.
    pub closures: Bump,
    queued: usize,
    /// The longest batch since the memory was last freed, and the longest in the current second.
    longest_ever: usize,
    longest_of_late: usize,
    quiet_seconds: u32,
    pub deliveries: usize,
    pub is_committing: bool,
    /// Whether any object has been muted in this commit.
    pub any_muted: bool,
}

impl Default for Queue {
    fn default() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(BATCHES);
        Self {
            open: Vec::new(),
            sender,
            receiver,
            spare: Vec::new(),
            closures: Bump::new(),
            queued: 0,
            longest_ever: 0,
            longest_of_late: 0,
            quiet_seconds: 0,
            deliveries: 0,
            is_committing: false,
            any_muted: false,
        }
    }
}

impl Queue {
    /// The index at which the next callback's commands will begin.
    #[inline]
    pub fn mark(&self) -> usize {
        self.open.len()
    }

    pub fn push(&mut self, sender: PluginId, command: Command) {
        self.open.push(QueuedCommand { sender, command });
    }

    /// Sends the open batch. Never called during a callback, whose commands may yet be discarded.
    pub fn flush(&mut self) {
        if self.open.is_empty() {
            return;
        }
        self.open = match self.sender.try_send(std::mem::take(&mut self.open)) {
            Ok(()) => self.spare.pop().unwrap_or_default(),
            Err(TrySendError::Full(batch) | TrySendError::Disconnected(batch)) => batch,
        };
    }

    pub fn next_batch(&mut self) -> Option<Vec<QueuedCommand>> {
        self.flush();
        // Trying an empty channel would cost every frame a memory fence.
        if self.receiver.is_empty() {
            return None;
        }
        self.receiver.try_recv().ok().inspect(|batch| self.longest_of_late = self.longest_of_late.max(batch.len()))
    }

    /// Takes the selected commands out of the open batch, as a batch to [`Self::recycle`].
    pub fn extract(&mut self, select: impl FnMut(&mut QueuedCommand) -> bool) -> Vec<QueuedCommand> {
        let mut batch = self.spare.pop().unwrap_or_default();
        batch.extend(self.open.extract_if(.., select));
        batch
    }

    pub fn recycle(&mut self, emptied: Vec<QueuedCommand>) {
        self.spare.push(emptied);
    }
}

impl Simulation {
    /// Queues a command. Past the command limit, drops it and returns false.
    pub fn enqueue(&mut self, sender: PluginId, command: Command) -> bool {
        self.context.ends_batch.set(true);
        // These cannot trigger anything within the commit, and a runaway plugin must not cost the player a save.
        let is_exempt = matches!(command, Command::Request(_) | Command::ChangeScene(_) | Command::Quit);
        if sender != PluginId::ENGINE && !self.count_request(sender) && !is_exempt {
            self.drop_command(sender, command);
            return false;
        }
        self.queue.push(sender, command);
        true
    }

    /// Like [`Self::enqueue`], for a plugin's high-volume commands. Constructs the command in place, because copying
    /// one that was just written stalls the CPU for longer than the rest of this function takes.
    #[inline(always)]
    pub(crate) fn enqueue_in_place(&mut self, sender: PluginId, command: impl FnOnce() -> Command) -> bool {
        let queue = &mut self.queue;
        match queue.open.spare_capacity_mut().first_mut() {
            Some(place) if queue.queued < COMMAND_LIMIT => {
                place.write(QueuedCommand { sender, command: command() });
                // SAFETY: the first element past the end has just been initialized.
                unsafe { queue.open.set_len(queue.open.len() + 1) };
                self.count_request(sender)
            }
            _ => {
                std::hint::cold_path();
                self.enqueue(sender, command())
            }
        }
    }

    /// Counts a request toward the command limit. Returns whether it is within the limit.
    #[inline(always)]
    pub fn count_request(&mut self, sender: PluginId) -> bool {
        self.context.ends_batch.set(true);
        self.registry[sender].queued += 1;
        self.queue.queued += 1;
        self.queue.queued <= COMMAND_LIMIT
    }

    #[cold]
    pub(crate) fn drop_command(&mut self, sender: PluginId, command: Command) {
        self.count_dropped(sender);
        self.undo(command);
    }

    pub fn count_dropped(&mut self, sender: PluginId) {
        self.registry[sender].dropped_commands += 1;
    }

    /// Discards every command since `mark`, as if it had never been queued.
    pub(crate) fn discard_since(&mut self, mark: usize) {
        while self.queue.open.len() > mark
            && let Some(command) = self.queue.open.pop()
        {
            self.undo(command.command);
        }
    }

    /// Ends a commit: reports an exceeded limit, and resets the counters.
    pub(crate) fn close_queue(&mut self) {
        let too_many_deliveries = std::mem::take(&mut self.queue.deliveries) > DELIVERY_LIMIT;
        if (self.queue.queued > COMMAND_LIMIT || too_many_deliveries)
            && let Some(plugin) = self.registry.plugins.iter().max_by_key(|plugin| plugin.queued)
        {
            self.problems.report_once(Code::CommandLimit, format!("plugin `{}`", plugin.name), || {
                diagnostic!(
                    "plugin `{}` queued {} commands in one frame, and all past the limit of {COMMAND_LIMIT} commands \
                     or {DELIVERY_LIMIT} deliveries of broadcasts were dropped",
                    plugin.name,
                    plugin.queued
                )
                .help("look for a handler, hook or `start` that triggers itself again")
            });
        }
        if std::mem::take(&mut self.queue.queued) > 0 {
            self.registry.plugins.iter_mut().for_each(|plugin| plugin.queued = 0);
        }
        self.queue.closures.reset();
        self.queue.any_muted = false;
    }

    /// Once a second, between frames: frees the memory that a burst of commands has left behind.
    pub(crate) fn free_idle_queue(&mut self) {
        let queue = &mut self.queue;
        let longest = std::mem::take(&mut queue.longest_of_late);
        queue.longest_ever = queue.longest_ever.max(longest);
        let is_quiet = queue.longest_ever >= BURST && longest < queue.longest_ever / 4;
        queue.quiet_seconds = if is_quiet { queue.quiet_seconds + 1 } else { 0 };
        if queue.quiet_seconds >= QUIET_SECONDS && queue.open.is_empty() && queue.receiver.is_empty() {
            *queue = Queue::default();
            self.world.free_staging();
        }
    }

    /// Frees what a command owns, and reverts the immediate effects of queueing it.
    fn undo(&mut self, command: Command) {
        match command {
            Command::Spawn(object) => {
                self.release_coroutines(object);
                self.world.abandon(object);
            }
            Command::StopCoroutine(key) => _ = self.set_stopped(key, false),
            Command::Destroy { object, made_dying, made_muted } => {
                for (flag, _) in
                    [(Flag::Dying, made_dying), (Flag::Muted, made_muted)].into_iter().filter(|&(_, made)| made)
                {
                    self.world.objects.set(object, flag, false);
                }
            }
            Command::Add(_, staged) | Command::Send(_, staged) | Command::Broadcast(staged) => {
                self.world.discard(staged)
            }
            Command::Patch(_, patch) => self.discard_patch(patch),
            Command::Subsystem { queue, .. } => self.discard_subsystem_command(queue),
            Command::AddLayer(layer) if self.world.layers.get(layer).is_some() => self.world.remove_layer(layer),
            _ => {}
        }
    }
}
