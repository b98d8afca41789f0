//! Converts transforms to instance matrices, four at a time.
//!
//! Each `Vec4` here holds the same scalar for four objects, one per SIMD lane.

use glam::{Mat4, Vec4};
use kumiki::Transform;

use crate::Instance;

/// Sets the rows of each instance from its transform.
pub fn set(instances: &mut [Instance], transforms: &[Transform]) {
    for_each_x4(instances, transforms, transforms, |_, now| TransformX4 {
        rotation: gather(now, rotation),
        position: gather(now, position),
        scale: gather(now, scale),
    });
}

/// Like [`set`], but interpolates by `amount` between two transforms.
pub fn set_lerped(instances: &mut [Instance], from: &[Transform], to: &[Transform], amount: f32) {
    for_each_x4(instances, from, to, |from, to| {
        let (a, b) = (gather(from, rotation), gather(to, rotation));
        // The sign picks the shorter arc.
        let toward = Vec4::splat(amount).copysign(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
        let turned = |part: usize| a[part] * (1.0 - amount) + b[part] * toward;
        TransformX4 {
            rotation: [turned(0), turned(1), turned(2), turned(3)],
            position: gather_lerped(from, to, amount, position),
            scale: gather_lerped(from, to, amount, scale),
        }
    });
}

/// Applies a parent's transform to an instance. `parent` is the transposed matrix.
#[inline]
pub fn apply_parent(instance: &mut Instance, parent: &Mat4) {
    let [x, y, z] = instance.vectors();
    let own = Mat4::from_cols(x, y, z, Vec4::W);
    instance.rows =
        [(own * parent.x_axis).to_array(), (own * parent.y_axis).to_array(), (own * parent.z_axis).to_array()];
}

struct TransformX4 {
    /// Need not be normalized.
    rotation: [Vec4; 4],
    /// Packed as [`position`] and [`scale`] return them.
    position: [Vec4; 4],
    scale: [Vec4; 4],
}

#[inline(always)]
fn for_each_x4(
    instances: &mut [Instance],
    from: &[Transform],
    to: &[Transform],
    four: impl Fn(&[Transform; 4], &[Transform; 4]) -> TransformX4,
) {
    let (from, to) = (from[..instances.len()].as_chunks(), to[..instances.len()].as_chunks());
    let set = |instances: &mut [[Instance; 4]], from: &[[Transform; 4]], to: &[[Transform; 4]]| {
        for ((instances, from), to) in instances.iter_mut().zip(from).zip(to) {
            four(from, to).write(instances);
        }
    };
    let (fours, rest) = instances.as_chunks_mut();
    set(fours, from.0, to.0);
    if !rest.is_empty() {
        let padded = |rest: &[Transform]| [std::array::from_fn(|index| rest[index.min(rest.len() - 1)])];
        let mut last = [[Instance::default(); 4]];
        set(&mut last, &padded(from.1), &padded(to.1));
        rest.iter_mut().zip(last[0]).for_each(|(instance, placed)| instance.rows = placed.rows);
    }
}

impl TransformX4 {
    #[inline(always)]
    fn write(self, instances: &mut [Instance; 4]) {
        let Self { rotation: [x, y, z, w], position: [left, up, back, wide], scale: [high, deep, ..] } = self;
        let twice = 2.0 / (x * x + y * y + z * z + w * w).max(Vec4::splat(1e-30));
        let (x2, y2, z2) = (x * twice, y * twice, z * twice);
        let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let mut write = |row: usize, parts: [Vec4; 4]| {
            let [a, b, c, d] = transposed(parts);
            instances[0].rows[row] = a.to_array();
            instances[1].rows[row] = b.to_array();
            instances[2].rows[row] = c.to_array();
            instances[3].rows[row] = d.to_array();
        };
        write(0, [(1.0 - (yy + zz)) * wide, (xy - wz) * high, (xz + wy) * deep, left]);
        write(1, [(xy + wz) * wide, (1.0 - (xx + zz)) * high, (yz - wx) * deep, up]);
        write(2, [(xz - wy) * wide, (yz + wx) * high, (1.0 - (xx + yy)) * deep, back]);
    }
}

#[inline(always)]
fn rotation(transform: &Transform) -> Vec4 {
    transform.rotation.into()
}

/// The position and the scale's X, which comes next in memory.
#[inline(always)]
fn position(transform: &Transform) -> Vec4 {
    transform.position.extend(transform.scale.x)
}

/// The scale's Y and Z.
#[inline(always)]
fn scale(transform: &Transform) -> Vec4 {
    Vec4::new(transform.scale.y, transform.scale.z, 0.0, 0.0)
}

#[inline(always)]
fn gather([a, b, c, d]: &[Transform; 4], part: impl Fn(&Transform) -> Vec4) -> [Vec4; 4] {
    transposed([part(a), part(b), part(c), part(d)])
}

#[inline(always)]
fn gather_lerped(
    from: &[Transform; 4],
    to: &[Transform; 4],
    amount: f32,
    part: impl Fn(&Transform) -> Vec4,
) -> [Vec4; 4] {
    // In this form, a value that has not changed is reproduced exactly.
    let between = |index: usize| part(&from[index]) + (part(&to[index]) - part(&from[index])) * amount;
    transposed([between(0), between(1), between(2), between(3)])
}

#[inline(always)]
fn transposed([a, b, c, d]: [Vec4; 4]) -> [Vec4; 4] {
    let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from_cols(a, b, c, d).transpose();
    [x_axis, y_axis, z_axis, w_axis]
}
