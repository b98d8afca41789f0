//! Slices of components as plain numbers, which the compiler can vectorize.

use std::slice;

use glam::{Quat, Vec2, Vec3, Vec4};

/// A type that contains only `f32`s, laid out in field order. Derive it.
///
/// # Safety
/// The type is at least as aligned as `f32`, has no padding, and is valid for any `f32` values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to be made of `f32`s alone",
    note = "if it is, add `#[derive(Floats)]` to it"
)]
pub unsafe trait Floats {}

macro_rules! floats {
    ($($type:ty: $count:literal),*) => {$(
        const _: () = assert!(size_of::<$type>() == $count * size_of::<f32>());
        // SAFETY: the type has no padding, and no invariant on its floats.
        unsafe impl Floats for $type {}
    )*};
}

floats!(f32: 1, Vec2: 2, Vec3: 3, Vec4: 4, Quat: 4);

// SAFETY: an array adds no padding.
unsafe impl<T: Floats, const N: usize> Floats for [T; N] {}

/// Reinterprets a slice of values as a flat slice of their `f32`s.
#[inline]
pub fn floats<T: Floats>(values: &[T]) -> &[f32] {
    // SAFETY: the values are `f32`s without padding.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values) / size_of::<f32>()) }
}

/// Reinterprets a slice of values as a mutable flat slice of their `f32`s. The compiler can vectorize a loop over it.
///
/// ```
/// use kumiki::prelude::*;
/// use kumiki::{Floats, floats, floats_mut};
///
/// #[derive(Floats)]
/// struct Position(Vec3);
///
/// let mut positions = [Position(Vec3::ZERO), Position(Vec3::ONE)];
/// for (position, step) in floats_mut(&mut positions).iter_mut().zip(floats(&[Vec3::X, Vec3::Y])) {
///     *position += step;
/// }
/// assert_eq!(positions[1].0, vec3(1.0, 2.0, 1.0));
/// ```
#[inline]
pub fn floats_mut<T: Floats>(values: &mut [T]) -> &mut [f32] {
    let len = size_of_val(values) / size_of::<f32>();
    // SAFETY: the values are `f32`s without padding, and stay valid whatever is written.
    unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), len) }
}
