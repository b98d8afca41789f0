//! What is in a model's file. Each call waits for the file, and is an error if it has never loaded.

use glam::Vec3;

use crate::abi::{Sink, Text};
use crate::glue::engine;
use crate::value::from_bytes;
use crate::{Asset, Object, ReadContext, Result, Transform};

/// A clip that a model has.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// What to ask [`Context::animate`](crate::Context::animate) for.
    pub name: String,
    /// Its length at speed 1.
    pub seconds: f32,
}

/// The surface of a model at rest, in the model's space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    /// The corners.
    pub positions: Vec<Vec3>,
    /// The corners of each triangle, counterclockwise as seen from its front.
    pub indices: Vec<[u32; 3]>,
}

impl ReadContext {
    /// The clips of a model, in the file's order. It waits for the file.
    #[track_caller]
    pub fn model_clips(&self, model: impl Into<Asset>) -> Result<Vec<ClipInfo>> {
        let encoded = self.read_bytes(|out| (engine().models.clips)(self.raw(), model.into(), out))?;
        let clips: Vec<(String, f32)> = from_bytes(&encoded).unwrap_or_default();
        Ok(clips.into_iter().map(|(name, seconds)| ClipInfo { name, seconds }).collect())
    }

    /// All triangles of a model, such as for a collider. It waits for the file, and copies them at each call.
    #[track_caller]
    pub fn model_triangles(&self, model: impl Into<Asset>) -> Result<Triangles> {
        let (mut positions, mut indices) = (Vec::new(), Vec::new());
        let sinks = (Sink::new(&mut positions), Sink::new(&mut indices));
        self.check((engine().models.triangles)(self.raw(), model.into(), sinks.0, sinks.1))?;
        Ok(Triangles {
            positions: triples(&positions).map(|parts| parts.map(f32::from_ne_bytes).into()).collect(),
            indices: triples(&indices).map(|parts| parts.map(u32::from_ne_bytes)).collect(),
        })
    }

    /// A hash of a model's content, which changes when its triangles or clips do, and is the same in every run.
    /// It waits for the file, and is cheap enough for every frame.
    #[track_caller]
    pub fn model_version(&self, model: impl Into<Asset>) -> Result<u64> {
        let mut version = 0;
        self.check((engine().models.version)(self.raw(), model.into(), &mut version))?;
        Ok(version)
    }

    /// Where a node of the object's model is in this frame's pose, relative to the object. Give it to a child of the
    /// object to put a sword in a hand. It waits for the file.
    #[track_caller]
    pub fn node_transform(&self, object: Object, node: &str) -> Result<Transform> {
        let mut transform = Transform::IDENTITY;
        self.check((engine().models.node_transform)(self.raw(), object, Text::new(node), &mut transform))?;
        Ok(transform)
    }
}

fn triples(bytes: &[u8]) -> impl Iterator<Item = &[[u8; 4]; 3]> {
    bytes.as_chunks().0.as_chunks().0.iter()
}
