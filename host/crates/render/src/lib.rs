//! The renderer. [`extract`] makes a [`DrawList`] from the world, and [`Renderer`] turns that into pixels.
//!
//! A frame is rendered in three steps. `store` uploads new assets, `plan` decides on the CPU what is drawn and in which
//! order, and `recorder` records that plan as render passes. Each camera target takes these steps by
//! itself, before the screen.
//!
//! Two conventions hold throughout, both for precision. *Scene space* is world space moved so that the camera is at
//! the origin. Depth is reversed: 1 is nearest and 0 is farthest.

mod auto_quality;
mod buffers;
mod camera;
mod device;
pub mod draw2d;
mod error;
pub mod extract;
mod geometry;
mod gpu_cache;
mod instance;
mod light_textures;
mod list;
mod mesh_batch;
mod pipelines;
mod plan;
mod post;
mod readback;
mod recorder;
mod reflections;
mod rendered_frame;
mod renderer;
mod shadow_fit;
mod shape_batch;
pub mod store;
mod targets;
#[cfg(test)]
mod tests;
mod texture;
mod uniforms;

pub use auto_quality::AutoQuality;
pub use device::{Gpu, new_instance};
pub use error::RenderError;
pub use instance::{BuiltinShape, Instance};
pub use list::{
    DrawList, ExtractedEffect, ExtractedEnvironment, ExtractedFog, ExtractedLight, ExtractedSun, LayerList, LineEnd,
    TargetList,
};
pub use mesh_batch::{
    BatchItem, BatchKey, BatchMesh, MaterialKey, MaterialParams, MeshBatch, PoseOffsets, ShaderData, ShaderImages,
};
pub use readback::Readback;
pub use rendered_frame::RenderedFrame;
pub use renderer::Renderer;
pub use shape_batch::ShapeBatch;
