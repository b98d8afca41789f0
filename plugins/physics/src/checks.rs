//! Validates values, so that invalid ones never reach the physics world.

use std::ops::RangeInclusive;

use kumiki::prelude::*;

use crate::components::{Character, Collider, RigidBody};
use crate::joints::{Joint, JointKind};
use crate::place::Place;

const ANY: RangeInclusive<f32> = -1e6..=1e6;
const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=1e6;
const POSITIVE: RangeInclusive<f32> = 1e-4..=1e6;

/// Reports once why an object is left out, and reports again only if the object has been valid in between.
#[derive(Default, Field)]
pub struct ErrorLatch {
    was_made: bool,
}

impl ErrorLatch {
    pub fn report_once<T>(&mut self, cx: &Context, object: Object, what: &str, outcome: Result<T>) -> Option<T> {
        if let Err(cause) = &outcome
            && !self.was_made
        {
            let name = cx.name(object).unwrap_or_default();
            error!("the {what} of `{name}`, {object:?}, is left out until this is fixed: {cause}");
        }
        self.was_made = outcome.is_err();
        outcome.ok()
    }
}

pub fn check_body(body: &RigidBody) -> Result {
    check("`mass`", body.mass, POSITIVE)?;
    check("`gravity`", body.gravity, ANY)?;
    check("`damping`", body.damping, NOT_NEGATIVE)?;
    check("`angular_damping`", body.angular_damping, NOT_NEGATIVE)?;
    check_each("`velocity`", body.velocity, ANY)?;
    check_each("`angular_velocity`", body.angular_velocity, ANY)
}

pub fn check_character(character: &Character) -> Result {
    check_each("`velocity`", character.velocity, ANY)?;
    check("`vertical_speed`", character.vertical_speed, ANY)?;
    check("`gravity`", character.gravity, ANY)?;
    check("`max_slope`", character.max_slope, 0.0..=90.0)?;
    check("`step_height`", character.step_height, NOT_NEGATIVE)?;
    check("`mass`", character.mass, POSITIVE)
}

pub fn check_joint(joint: &Joint) -> Result {
    check_each("`anchor`", joint.anchor, ANY)?;
    check_each("`other_anchor`", joint.other_anchor, ANY)?;
    check("the length of `axis`", joint.axis.map_or(1.0, Vec3::length), POSITIVE)?;
    let ([least, most], is_angle) =
        (joint.limits.unwrap_or_default(), matches!(joint.kind, JointKind::Hinge | JointKind::Ball));
    let end = if is_angle { 180.0 } else { 1e6 };
    check("the first of `limits`", least, -end..=end)?;
    check("the second of `limits`", most, least..=end)?;
    check("`length`", joint.length.unwrap_or_default(), NOT_NEGATIVE)?;
    check("`stiffness`", joint.stiffness, if joint.kind == JointKind::Spring { POSITIVE } else { NOT_NEGATIVE })?;
    check("`damping`", joint.damping, NOT_NEGATIVE)?;
    check("`motor_speed`", joint.motor_speed, ANY)?;
    check("`motor_force`", joint.motor_force, NOT_NEGATIVE)?;
    check("`break_force`", joint.break_force.unwrap_or_default(), NOT_NEGATIVE)
}

pub fn check_surface(collider: &Collider) -> Result {
    check("`friction`", collider.friction, NOT_NEGATIVE)?;
    check("`bounce`", collider.bounce, 0.0..=1.0)
}

pub fn check_place(place: &Place) -> Result {
    check("the length of the rotation's quaternion", place.rotation.length(), POSITIVE)?;
    check_each("the scale", place.scale.abs(), POSITIVE)?;
    check_position("the position", place.position)
}

pub fn check_position(what: &str, position: Vec3) -> Result {
    check_each(what, position, ANY)
}

pub fn check_length(what: &str, length: f32) -> Result {
    check(what, length, POSITIVE)
}

pub fn check_size(what: &str, size: Vec3) -> Result {
    check_each(what, size, POSITIVE)
}

fn check_each(what: &str, vector: Vec3, range: RangeInclusive<f32>) -> Result {
    if vector.to_array().iter().all(|part| range.contains(part)) {
        return Ok(());
    }
    Err(Error::new(format!("{what} is {vector}, and each component must be from {} to {}", range.start(), range.end())))
}

fn check(what: &str, value: f32, range: RangeInclusive<f32>) -> Result {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::new(format!("{what} is {value}, and must be from {} to {}", range.start(), range.end())))
}
