//! Mixes the game's sound for the page, which asks for samples ahead of time.

use kumiki_audio::backend;
use wasm_bindgen::prelude::*;

use crate::game::Game;

#[wasm_bindgen]
impl Game {
    /// Call it when the browser first allows sound.
    #[wasm_bindgen(js_name = startSound)]
    pub fn start_sound(&mut self, rate: u32) {
        let (manager, source) = backend::open(rate, self.simulation.settings().sound.voices);
        self.mixer.connect(manager);
        self.samples = Some(source);
    }

    /// The next `count` samples of each channel, as interleaved stereo.
    pub fn mix(&mut self, count: usize) -> Vec<f32> {
        let mut samples = vec![0.0; 2 * count];
        self.samples.iter_mut().for_each(|source| source.fill(&mut samples, 2));
        samples
    }
}
