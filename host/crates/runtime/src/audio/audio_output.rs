//! The game's sound on the default device, which is opened when the first sound plays.

use std::time::Duration;

use crossbeam_channel::Receiver;
use kumiki_audio::Mixer;
use kumiki_base::{Code, diagnostic};
use kumiki_builtins::sounds::Sounds;
use kumiki_sim::Simulation;

use super::device::{self, DeviceStatus};

/// How long shutdown waits to learn whether the device could be opened.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct AudioOutput {
    status: Option<Receiver<DeviceStatus>>,
    mixer: Mixer,
    state: State,
    has_warned: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Sounds wait for the device as they wait for their files.
    #[default]
    Opening,
    Playing,
    Silent,
}

impl AudioOutput {
    /// Call this after each frame.
    pub fn update(&mut self, simulation: &mut Simulation) {
        if self.status.is_none() && !simulation.subsystem::<Sounds>().playbacks().is_empty() {
            self.status = Some(device::watch(simulation.settings().sound.voices));
        }
        while let Some(status) = self.status.as_ref().and_then(|status| status.try_recv().ok()) {
            self.handle_status(status, simulation);
        }
        if self.state != State::Silent {
            self.mixer.update(simulation);
        }
    }

    /// Waits for a device that is still opening, so that even a very short run reports a missing one.
    pub fn close(mut self, simulation: &mut Simulation) {
        let awaited = self.status.take().filter(|_| self.state == State::Opening);
        if let Some(status) = awaited.and_then(|status| status.recv_timeout(CLOSE_TIMEOUT).ok()) {
            self.handle_status(status, simulation);
        }
    }

    fn handle_status(&mut self, status: DeviceStatus, simulation: &mut Simulation) {
        match status {
            Ok(manager) => {
                self.mixer.connect(manager);
                self.state = State::Playing;
            }
            Err(cause) => {
                if !std::mem::replace(&mut self.has_warned, true) {
                    let what = if self.state == State::Playing { "was lost" } else { "cannot be opened" };
                    let message =
                        diagnostic!("the sound device {what} ({cause})").help("the game is silent until there is one");
                    simulation.problems.report(Code::NoDevice, message);
                }
                (self.mixer, self.state) = (Mixer::default(), State::Silent);
            }
        }
    }
}
