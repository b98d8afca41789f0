//! Conversions between the engine's types and rapier's, which may come from another version of glam.

use kumiki::prelude::*;
use rapier3d::prelude as rapier;

use crate::place::Place;

pub trait ToRapier<T> {
    fn to_rapier(self) -> T;
}

pub trait ToKumiki<T> {
    fn to_kumiki(self) -> T;
}

impl ToRapier<rapier::Vector> for Vec3 {
    fn to_rapier(self) -> rapier::Vector {
        self.to_array().into()
    }
}

impl ToKumiki<Vec3> for rapier::Vector {
    fn to_kumiki(self) -> Vec3 {
        self.to_array().into()
    }
}

/// A pose has no scale, which is applied to the shapes instead.
impl ToRapier<rapier::Pose> for Place {
    fn to_rapier(self) -> rapier::Pose {
        let rotation = rapier::Rotation::from_array(self.rotation.normalize().to_array());
        rapier::Pose::from_parts(self.position.to_rapier(), rotation)
    }
}

impl ToKumiki<Place> for rapier::Pose {
    fn to_kumiki(self) -> Place {
        Transform::at(self.translation.to_kumiki()).with_rotation(Quat::from_array(self.rotation.to_array())).into()
    }
}

/// Encodes an object as a collider's user data, for [`object_of`] to read.
pub fn user_data(object: Object) -> u128 {
    object.to_bits().into()
}

pub fn object_of(collider: &rapier::Collider) -> Object {
    Object::from_bits(collider.user_data as u64)
}
