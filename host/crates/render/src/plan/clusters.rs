//! Clustered lighting: cuts the view into a grid, and lists for each cluster the lights that may reach it.
//!
//! The shaders get one array of numbers. It has the start of each cluster's list, the end of the last, and then the
//! lists, whose entries are the offsets of the lights' rows.

use glam::{UVec3, Vec2, Vec3};

use super::data::FrameData;
use crate::ExtractedLight;
use crate::camera::Camera;
use crate::uniforms::Uniforms;

/// With more entries than this, as very large lights make, the grid gets coarser.
const ENTRY_LIMIT: u64 = 1 << 19;
const ROWS_PER_LIGHT: u32 = 3;

/// Its allocations are reused.
#[derive(Default)]
pub(super) struct Clusters {
    /// The corners of each light's bounds, as fractions of the grid.
    bounds: Vec<[Vec3; 2]>,
    numbers: Vec<u32>,
    rows: Vec<[f32; 4]>,
}

impl Clusters {
    /// `first_faces` has each light's first layer in the shadow texture. Returns `None` if the data is full.
    pub fn add(
        &mut self,
        lights: &[ExtractedLight],
        first_faces: &[Option<u32>],
        camera: &Camera,
        data: &mut FrameData,
        uniforms: &mut Uniforms,
    ) -> Option<()> {
        self.rows.clear();
        self.rows.extend(lights.iter().zip(first_faces).flat_map(|(light, face)| {
            let place = (light.position - camera.position).extend(light.range);
            [place, light.color.extend(face.map_or(-1.0, |it| it as f32)), light.cone].map(|row| row.to_array())
        }));
        let first_light = data.add(&self.rows)?;

        let depth = |light: &ExtractedLight| (light.position - camera.position).dot(camera.forward());
        let start = lights.iter().map(|it| depth(it) - it.range).fold(f32::MAX, f32::min).max(camera.near);
        let end = lights.iter().map(|it| depth(it) + it.range).fold(start + 1e-3, f32::max);
        let rate = (end - start).max(1e-3).recip();
        self.bounds.clear();
        self.bounds.extend(lights.iter().map(|light| {
            let (center, range) =
                ((camera.rotation.conjugate() * (light.position - camera.position)).truncate(), light.range);
            let depths = [-range, range].map(|it| (depth(light) + it).max(camera.near));
            let [near, far] = depths.map(|it| camera.half_size * if camera.is_perspective { it } else { 1.0 });
            let (low, high) = (center - range, center + range);
            let corner =
                |on_screen: Vec2, depth: f32| (on_screen * 0.5 + 0.5).extend(((depth - start) * rate).max(0.0).sqrt());
            [corner((low / near).min(low / far), depths[0]), corner((high / near).max(high / far), depths[1])]
        }));

        let mut grid = match lights.len() {
            ..=2 => UVec3::ONE,
            3..=24 => UVec3::new(16, 9, 4),
            _ => UVec3::new(64, 36, 8),
        };
        let cells = |grid: UVec3, corners: &[Vec3; 2]| corners.map(|it| (it * grid.as_vec3()).as_uvec3().min(grid - 1));
        let count = |[low, high]: [UVec3; 2]| u64::from((high.saturating_sub(low) + 1).element_product());
        while self.bounds.iter().map(|it| count(cells(grid, it))).sum::<u64>() > ENTRY_LIMIT {
            grid = (grid / 2).max(UVec3::ONE);
        }
        let clusters_of = |corners: &[Vec3; 2]| {
            let [low, high] = cells(grid, corners);
            let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (z * grid.y + y) * grid.x));
            rows.flat_map(move |row| (row + low.x) as usize..(row + high.x) as usize + 1)
        };

        // A counting sort: each start first holds its list's end, and moves back as the list is filled.
        let (numbers, mut total) = (&mut self.numbers, grid.element_product() + 1);
        numbers.clear();
        numbers.resize(total as usize, 0);
        self.bounds.iter().flat_map(clusters_of).for_each(|cluster| numbers[cluster] += 1);
        for number in numbers.iter_mut() {
            total += *number;
            *number = total;
        }
        numbers.resize(total.next_multiple_of(4) as usize, 0);
        for (index, corners) in (0..).zip(&self.bounds) {
            clusters_of(corners).for_each(|cluster| {
                numbers[cluster] -= 1;
                let entry = numbers[cluster] as usize;
                numbers[entry] = first_light + index * ROWS_PER_LIGHT;
            });
        }
        self.rows.clear();
        self.rows.extend(numbers.as_chunks().0.iter().map(|row: &[u32; 4]| row.map(|it| it as f32)));
        uniforms.clusters_start = data.add(&self.rows)?;
        (uniforms.cluster_grid, uniforms.slices_start, uniforms.slices_rate) = (grid.to_array(), start, rate);
        Some(())
    }
}
