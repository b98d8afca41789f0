//! Where the cells of a map are. Lengths are pixels from the map's top left corner, with Y down.

use kumiki::prelude::*;

#[derive(Clone, Copy, Debug, Default, Field)]
pub struct Grid {
    pub cell: Vec2,
    pub orientation: Orientation,
    /// −1 on an axis whose cells are drawn from the last to the first.
    pub order: IVec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Field)]
pub enum Orientation {
    #[default]
    Orthogonal,
    Isometric {
        /// The X of the top corner of cell (0, 0).
        top: f32,
    },
    /// Hexagons, or with a `side` of 0 diamonds. Every other column or row is shifted.
    Staggered { columns: bool, even: bool, side: f32 },
}

impl Grid {
    pub fn orthogonal(cell: Vec2) -> Self {
        Self { cell, orientation: Orientation::Orthogonal, order: IVec2::ONE }
    }

    /// The top left corner of the box around a cell.
    pub fn corner(&self, at: IVec2) -> Vec2 {
        let Vec2 { x, y } = at.as_vec2();
        match self.orientation {
            Orientation::Orthogonal => at.as_vec2() * self.cell,
            Orientation::Isometric { top } => vec2(x - y - 1.0, x + y) * self.cell / 2.0 + Vec2::X * top,
            Orientation::Staggered { columns, even, .. } => {
                let shift = |index: i32| f32::from((index & 1 == 1) != even) / 2.0;
                self.stride() * if columns { vec2(x, y + shift(at.x)) } else { vec2(x + shift(at.y), y) }
            }
        }
    }

    pub fn center(&self, at: IVec2) -> Vec2 {
        self.corner(at) + self.cell / 2.0
    }

    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        let scaled = point / self.stride();
        match self.orientation {
            Orientation::Orthogonal => scaled.floor().as_ivec2(),
            Orientation::Isometric { top } => {
                let x = scaled.x - top / self.cell.x;
                vec2(scaled.y + x, scaled.y - x).floor().as_ivec2()
            }
            Orientation::Staggered { side, .. } => {
                let near = (0..9).map(|it| scaled.floor().as_ivec2().saturating_add(IVec2::new(it % 3, it / 3) - 1));
                let distance = |at: &IVec2| {
                    ((self.center(*at) - point) / if side == 0.0 { self.cell } else { Vec2::ONE }).length()
                };
                near.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
            }
        }
    }

    /// Where a point of an object layer is. Only in an isometric map do its axes differ.
    pub fn project(&self, point: Vec2) -> Vec2 {
        let Orientation::Isometric { top } = self.orientation else { return point };
        vec2(point.x - point.y, point.x + point.y) / self.cell.y * self.cell / 2.0 + Vec2::X * top
    }

    /// Cells are drawn in the order of this key.
    pub fn rank(&self, at: IVec2) -> (i32, i32) {
        let at = if self.orientation == Orientation::Orthogonal {
            at * self.order
        } else {
            (self.corner(at) * 2.0).as_ivec2()
        };
        (at.y, at.x)
    }

    fn stride(&self) -> Vec2 {
        match self.orientation {
            Orientation::Staggered { columns: true, side, .. } => {
                self.cell.with_x(((self.cell.x - side) / 2.0).floor() + side)
            }
            Orientation::Staggered { side, .. } => self.cell.with_y(((self.cell.y - side) / 2.0).floor() + side),
            _ => self.cell,
        }
    }
}

/// Converts between the map's Y, which points down, and the engine's.
pub fn flip_y(point: Vec2) -> Vec2 {
    vec2(point.x, 0.0 - point.y)
}
