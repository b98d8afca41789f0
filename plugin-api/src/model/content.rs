//! Reading the contents of a model file. Each call blocks on loading the file, and fails if it has never loaded.

use glam::Vec3;

use crate::abi::{Sink, Text};
use crate::glue::engine;
use crate::value::from_bytes;
use crate::{Asset, Object, ReadContext, Result, Transform};

/// An animation clip in a model file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipInfo {
    /// The name to pass to [`Context::animate`](crate::Context::animate).
    pub name: String,
    /// The clip's duration at speed 1.
    pub seconds: f32,
}

/// The triangles of a model in its rest pose, in model space.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Triangles {
    /// The vertex positions.
    pub positions: Vec<Vec3>,
    /// The vertex indices of each triangle, counterclockwise as seen from its front.
    pub indices: Vec<[u32; 3]>,
}

impl ReadContext {
    /// Returns the clips of a model, in the file's order.
    ///
    /// Blocks on loading the file, and fails if it has never loaded.
    #[track_caller]
    pub fn model_clips(&self, model: impl Into<Asset>) -> Result<Vec<ClipInfo>> {
        let encoded = self.read_bytes(|out| (engine().models.clips)(self.raw(), model.into(), out))?;
        let clips: Vec<(String, f32)> = from_bytes(&encoded).unwrap_or_default();
        Ok(clips.into_iter().map(|(name, seconds)| ClipInfo { name, seconds }).collect())
    }

    /// Returns a new copy of all triangles of a model, such as for a collider.
    ///
    /// Blocks on loading the file, and fails if it has never loaded.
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

    /// Returns a hash that changes when a model's triangles or clips do, and is the same in every run. It is cheap
    /// enough to call every frame.
    ///
    /// Blocks on loading the file, and fails if it has never loaded.
    #[track_caller]
    pub fn model_version(&self, model: impl Into<Asset>) -> Result<u64> {
        let mut version = 0;
        self.check((engine().models.version)(self.raw(), model.into(), (&mut version).into()))?;
        Ok(version)
    }

    /// Returns the transform of a node of the object's model in this frame's pose, relative to the object. Assign it to
    /// a child of the object to attach the child to that node, such as a sword to a hand.
    ///
    /// Blocks on loading the file. Fails if the object has no `Model` or `ModelRoot`, or if the file has never loaded or lacks the
    /// node.
    #[track_caller]
    pub fn node_transform(&self, object: Object, node: &str) -> Result<Transform> {
        let mut transform = Transform::IDENTITY;
        self.check((engine().models.node_transform)(self.raw(), object, Text::new(node), (&mut transform).into()))?;
        Ok(transform)
    }
}

fn triples(bytes: &[u8]) -> impl Iterator<Item = &[[u8; 4]; 3]> {
    bytes.as_chunks().0.as_chunks().0.iter()
}
