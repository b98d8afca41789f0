//! Chooses a view's environments, and lays them out as `environment_light` in `shaders/light.wgsl` reads them.

use std::sync::Arc;

use glam::{Mat3, Vec3};

use super::Plan;
use super::bounds::Frustum;
use super::lighting::sanitize;
use crate::camera::Camera;
use crate::{ExtractedEnvironment, LayerList};

/// The most environments in one view, and the most maps in one picture.
pub const ENVIRONMENT_LIMIT: usize = 16;

impl Plan {
    /// Returns `None` if the view has none, or the data is full.
    pub(super) fn add_environments(&mut self, layer: &LayerList, camera: &Camera, uniforms: usize) -> Option<()> {
        layer.environments.first()?;
        let frustum = Frustum::of(camera.clip_from_scene);
        let radius = |it: &ExtractedEnvironment| it.half_size.map(|half| half.length() + 2.0 * it.fade.max(0.0));
        let is_valid = |it: &&ExtractedEnvironment| it.position.is_finite() && it.rotation.is_finite();
        let is_seen = |it: &&ExtractedEnvironment| {
            radius(it).is_none_or(|radius| frustum.intersects_sphere(it.position - camera.position, radius))
        };
        let mut chosen: Vec<_> = layer.environments.iter().filter(is_valid).filter(is_seen).enumerate().collect();
        let distance = |it| radius(it).map_or(f32::MIN, |radius| it.position.distance(camera.position) - radius);
        chosen.sort_by(|one, other| distance(one.1).total_cmp(&distance(other.1)));
        chosen.truncate(ENVIRONMENT_LIMIT);
        chosen.sort_by_key(|&(order, _)| order);
        let mut rows = Vec::new();
        for (_, it) in &chosen {
            let maps = &mut self.environment_maps;
            let slot = it.map.as_ref().and_then(|map| {
                let known = maps.iter().position(|known| Arc::ptr_eq(known, map));
                known.or_else(|| {
                    (maps.len() < ENVIRONMENT_LIMIT).then(|| maps.push(Arc::clone(map))).map(|()| maps.len() - 1)
                })
            });
            let (axes, center) = (Mat3::from_quat(it.rotation), it.position - camera.position);
            rows.extend([axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.extend(-axis.dot(center)).to_array()));
            let fade = if it.fade.is_nan() { 0.01 } else { it.fade.clamp(0.01, 1e9) };
            rows.push(it.half_size.unwrap_or(Vec3::splat(1e30)).extend(fade).to_array());
            rows.push(sanitize(it.color).extend(slot.map_or(-1.0, |slot| slot as f32)).to_array());
        }
        let start = self.data.add(&rows).filter(|_| !rows.is_empty())?;
        self.uniforms[uniforms].environments = [start, start + rows.len() as u32, 0, 0];
        Some(())
    }
}
