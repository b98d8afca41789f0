//! What a person or a script can do to a running game.

use std::ops::RangeInclusive;

use kumiki::Object;

use super::Game;
use crate::frame::{Edit, InputEvent};

impl Game {
    /// The one way to change the world between frames. Gives the object that it spawned, or else `Object::NONE`.
    pub fn edit(&mut self, edit: Edit) -> Result<Object, String> {
        self.simulation.apply_edit(&edit)
    }

    /// The one way in for the player's input.
    pub fn push_input(&mut self, event: InputEvent) {
        self.simulation.push_input(event);
    }

    /// The frames that [`Self::seek`] can reach. There are none without a timeline.
    pub fn timeline_range(&self) -> Option<RangeInclusive<u64>> {
        None
    }

    /// Where the game is on the timeline. It counts the frames played, so a load does not make it jump.
    pub fn timeline_position(&self) -> u64 {
        self.simulation.frame()
    }

    /// Puts the world as it was at a place on the timeline.
    pub fn seek(&mut self, _position: u64) -> Result<(), String> {
        Err(NO_TIMELINE.to_owned())
    }

    pub fn loop_range(&self) -> Option<RangeInclusive<u64>> {
        None
    }

    /// Goes to the start of the stretch, and from then on plays it over and over with the recorded input.
    pub fn set_loop(&mut self, _stretch: RangeInclusive<u64>) -> Result<(), String> {
        Err(NO_TIMELINE.to_owned())
    }

    /// The player takes over where the loop is now.
    pub fn clear_loop(&mut self) {}
}

const NO_TIMELINE: &str = "only `kumiki dev` keeps a timeline";
