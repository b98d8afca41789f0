//! The game's sound on the default device, which is opened when the first sound plays.

use std::time::Duration;

use crossbeam_channel::Receiver;
use kumiki_base::{Code, diagnostic};
use kumiki_builtins::sounds::Sounds;
use kumiki_sim::Simulation;

use super::device::{self, News};
use super::mixer::Mixer;

/// How long the end of a game waits to hear whether there was a device.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Speakers {
    news: Option<Receiver<News>>,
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

impl Speakers {
    /// After each frame.
    pub fn follow(&mut self, simulation: &mut Simulation) {
        if self.news.is_none() && !simulation.subsystem::<Sounds>().playbacks().is_empty() {
            self.news = Some(device::watch(simulation.settings().sound.voices));
        }
        while let Some(news) = self.news.as_ref().and_then(|news| news.try_recv().ok()) {
            self.take(news, simulation);
        }
        if self.state != State::Silent {
            self.mixer.follow(simulation);
        }
    }

    /// Even the shortest game says that it had no device.
    pub fn close(mut self, simulation: &mut Simulation) {
        let awaited = self.news.take().filter(|_| self.state == State::Opening);
        if let Some(news) = awaited.and_then(|news| news.recv_timeout(PATIENCE).ok()) {
            self.take(news, simulation);
        }
    }

    fn take(&mut self, news: News, simulation: &mut Simulation) {
        match news {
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
