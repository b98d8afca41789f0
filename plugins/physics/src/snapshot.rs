//! Serializes rapier's whole state, so that a hot reload or loading a save does not change what happens next.

use std::ops::{Deref, DerefMut};

use rapier3d::prelude::{PhysicsWorld, Vector};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// The encoding has no field names, so it is small and fast, but only the same version of rapier can read it.
const FORMAT: (&str, &str) = ("rapier ", rapier3d::VERSION);

pub struct Rapier(PhysicsWorld);

impl Default for Rapier {
    fn default() -> Self {
        // Each body scales this by its own `gravity`.
        Self(PhysicsWorld { gravity: Vector::NEG_Y, ..PhysicsWorld::default() })
    }
}

impl Deref for Rapier {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.0
    }
}

impl DerefMut for Rapier {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.0
    }
}

impl Serialize for Rapier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_allocvec(&(FORMAT, &self.0)).map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Rapier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match postcard::take_from_bytes::<(&str, &str)>(<&[u8]>::deserialize(deserializer)?) {
            Ok((FORMAT, world)) => postcard::from_bytes(world).map(Self).map_err(de::Error::custom),
            _ => Err(de::Error::custom("another version of rapier wrote this")),
        }
    }
}
