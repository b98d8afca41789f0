//! Keeps each layer's mesh up to date with its colliders.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use kumiki::prelude::*;

use crate::agents::{Agent, Route};
use crate::building::{ColliderMesh, build_mesh};
use crate::mesh::PolygonMesh;

/// The frames between two looks at the colliders.
const CHECK_INTERVAL: u64 = 15;

/// Gives its layer a navigation mesh. A layer that has agents has one anyway, with these defaults.
#[component]
#[derive(Clone, Copy, PartialEq)]
pub struct NavMesh {
    /// How far the mesh keeps from walls and edges.
    pub agent_radius: f32,
    /// The least headroom.
    pub agent_height: f32,
    /// The steepest walkable slope, in degrees.
    #[field(range = 0.0..=89.0)]
    pub max_slope: f32,
    /// The highest step.
    pub step_height: f32,
    /// The collision groups of the colliders that count.
    pub mask: u32,
    /// Limits the mesh to a box around the object, along the world's axes. Zero is the whole layer.
    pub size: Vec3,
    /// Set by the plugin: whether the mesh matches the colliders as they were last seen.
    #[field(runtime)]
    pub ready: bool,
}

impl Default for NavMesh {
    fn default() -> Self {
        let (mask, size) = (u32::MAX, Vec3::ZERO);
        Self { agent_radius: 0.5, agent_height: 2.0, max_slope: 45.0, step_height: 0.35, mask, size, ready: false }
    }
}

/// The internal state of navigation. Other plugins have no use for it.
#[resource]
#[derive(Default)]
pub struct Meshes {
    pub layers: BTreeMap<Layer, LayerMesh>,
}

#[derive(Default, Field)]
pub struct LayerMesh {
    /// The old one stays in use while the next is built.
    pub mesh: Option<PolygonMesh>,
    pub routes: BTreeMap<Object, Route>,
    /// A hash of what the last job was given.
    version: u64,
    job: JobHandle,
    is_current: bool,
}

/// Brings a job's mesh back to this plugin.
#[message]
#[derive(Default)]
pub struct MeshBuilt {
    pub layer: Layer,
    pub mesh: PolygonMesh,
}

#[derive(Default, Field)]
struct Obstacle {
    object: Object,
    version: u64,
}

#[service(of = "physics.obstacles")]
fn obstacles(cx: &ReadContext, layer: Layer, mask: u32) -> Result<Vec<Obstacle>>;

#[service(of = "physics.collider_mesh")]
fn collider_mesh(cx: &ReadContext, layer: Layer, objects: Vec<Object>) -> Result<ColliderMesh>;

#[processor(after = "physics.step")]
fn watch_colliders(
    cx: &Context,
    meshes: &mut Meshes,
    mut settings: Query<(Object, &mut NavMesh)>,
    agents: Query<&Agent>,
) -> Result {
    meshes.layers.retain(|&layer, _| cx.layers().any(|living| living == layer));
    let Some(layer) = cx.layer().filter(|_| !(settings.is_empty() && agents.is_empty())) else { return Ok(()) };
    let state = meshes.layers.entry(layer).or_default();
    if (state.version == 0 || cx.frame().is_multiple_of(CHECK_INTERVAL)) && !cx.is_job_running(state.job) {
        let own = settings.iter_mut().next().map(|(object, it)| (object, NavMesh { ready: false, ..*it }));
        let (object, own) = own.unwrap_or_default();
        let center = if own.size == Vec3::ZERO { Vec3::ZERO } else { cx.world_transform(object)?.position };
        let is_of_agent =
            |object| std::iter::successors(Some(object), |&it| cx.parent(it)).any(|it| agents.get(it).is_some());
        let (mut all, mut hasher) = (obstacles(cx, layer, own.mask)?, DefaultHasher::new());
        all.retain(|it| !is_of_agent(it.object));
        kumiki::value::to_bytes(&(own, center)).hash(&mut hasher);
        all.iter().for_each(|it| it.version.hash(&mut hasher));
        if std::mem::replace(&mut state.version, hasher.finish()) != state.version {
            state.is_current = false;
            if cx.layer_settings(layer)?.camera == Space::TwoD {
                return Err(Error::new("navigation needs a 3D layer, with Y up"));
            }
            let solid = collider_mesh(cx, layer, all.iter().map(|it| it.object).collect())?;
            state.job = cx.start_job(Object::NONE, build_mesh(layer, own, center, solid));
        }
    }
    settings.iter_mut().for_each(|(_, it)| it.ready = state.is_current);
    Ok(())
}

#[handler]
fn take_mesh(built: &MeshBuilt, meshes: &mut Meshes) {
    if let Some(state) = meshes.layers.get_mut(&built.layer) {
        (state.mesh, state.is_current) = (Some(built.mesh.clone()), true);
        state.routes.clear();
    }
}
