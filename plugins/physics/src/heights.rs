//! Height fields.

use kumiki::prelude::*;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{HeightFieldFlags, SharedShape};

use crate::checks::{check_position, check_size};
use crate::convert::ToRapier;

/// The grid of a `height_field` collider, which covers the collider's `size` in X and Z.
#[component]
#[derive(Clone, Default)]
pub struct Heights {
    /// The number of values along X.
    pub columns: u32,
    /// Row after row, from −X to +X and from −Z to +Z. Each is multiplied by the Y of `size`.
    pub values: Vec<f32>,
}

impl Heights {
    /// Changes with any one value. It is taken in each frame, where a real hash would be too slow.
    pub fn checksum(&self) -> u64 {
        self.values
            .iter()
            .fold(self.columns.into(), |sum: u64, it| sum.wrapping_mul(0x100_0000_01b3) ^ u64::from(it.to_bits()))
    }

    pub fn to_shape(&self, size: Vec3) -> Result<SharedShape> {
        let (columns, count) = (self.columns as usize, self.values.len());
        if columns < 2 || count < 2 * columns || !count.is_multiple_of(columns) {
            return Err(Error::new(format!(
                "its `physics.Heights` has {count} `values` in {columns} `columns`, and needs whole rows, at least 2 by 2"
            )));
        }
        check_size("`size` times the scale", size)?;
        self.values.iter().try_for_each(|&it| check_position("one of its `physics.Heights`", Vec3::Y * it))?;
        let grid = Array2::from_fn(count / columns, columns, |row, column| self.values[row * columns + column]);
        Ok(SharedShape::heightfield_with_flags(grid, size.to_rapier(), HeightFieldFlags::FIX_INTERNAL_EDGES))
    }
}
