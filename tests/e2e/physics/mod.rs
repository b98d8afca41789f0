//! The physics plugin, as the real library and through another plugin's views.

mod bodies;
mod characters;
mod colliders;
mod contacts;
mod heights;
mod joints;
mod layers;
mod levels;
mod mistakes;
mod outlines;
mod persistence;
mod pushes;
mod services;

use glam::Vec3;
use serde_json::Value;

use crate::support::{Game, Session, acts_as_its_session, object, physics, plugin, vector};

const BODY: &str = "physics.RigidBody = {}";
const BOX: &str = "physics.Collider = {}";
const SPHERE: &str = "physics.Collider.shape = \"sphere\"";
const SENSOR: &str = "physics.Collider.sensor = true";
const KINEMATIC: &str = "physics.RigidBody.kind = \"kinematic\"";
const WEIGHTLESS: &str = "physics.RigidBody.gravity = 0";
const CHARACTER: &str = "physics.Character = {}";

/// Its top is at 0.
fn floor() -> String {
    thing("floor", [0.0, -0.5, 0.0], &[BOX, "Transform.scale = [100, 1, 100]"])
}

fn thing(name: &str, position: [f32; 3], keys: &[&str]) -> String {
    object(name, &[&[format!("Transform.position = {position:?}").as_str()], keys].concat())
}

fn game(scene: &[String]) -> Game {
    Game::new(&scene.concat(), &[physics(), &plugin("user", "physics_user", &[])])
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

struct Lab {
    session: Session,
}

impl Lab {
    #[track_caller]
    fn new(scene: &[String]) -> Self {
        Self::of(&game(scene))
    }

    #[track_caller]
    fn of(game: &Game) -> Self {
        let mut session = game.start();
        session.assert_no_problems();
        Self { session }
    }

    #[track_caller]
    fn position(&mut self, name: &str) -> Vec3 {
        vector(self.get(name, "Transform.position"))
    }

    #[track_caller]
    fn velocity(&mut self, name: &str) -> Vec3 {
        vector(self.get(name, "physics.RigidBody.velocity"))
    }

    #[track_caller]
    fn assert_at(&mut self, name: &str, expected: [f32; 3]) {
        let position = self.position(name);
        assert!(position.abs_diff_eq(expected.into(), 0.03), "`{name}` is at {position}, not {expected:?}");
    }

    /// Runs a frame in which the fixture gives these commands, with `;` between them.
    #[track_caller]
    fn order(&mut self, words: &str) {
        self.set("-", "user.Order.words", words);
        self.step(1);
    }

    /// Runs frames, and gives the messages that have arrived since the last call.
    #[track_caller]
    fn hear(&mut self, frames: u64) -> Vec<String> {
        self.step(frames);
        let lines = serde_json::from_value(self.get("-", "user.Heard.lines")).unwrap();
        self.set("-", "user.Heard.lines", Value::Array(Vec::new()));
        lines
    }
}

acts_as_its_session!(Lab);
