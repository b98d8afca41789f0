//! [`Field`] for glam's types, colors and handles.
#![expect(unsafe_code, reason = "`Field` is an unsafe trait")]

use glam::{IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, Quat, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::std_fields::scalar;
use super::{Field, Kind, Reader, SchemaBuilder, Writer};
use crate::{Asset, Color, Layer, Object};

scalar!(Quat, Kind::Rotation, |this, out| out.rotation(this.to_array()), |input| input
    .rotation()
    .map(Quat::from_array));
scalar!(Color, Kind::Color, |this, out| out.color(this.to_array()), |input| input.color().map(Color::from));
scalar!(Object, Kind::Object, |this, out| out.object(*this), |input| input.object());
scalar!(Layer, Kind::Layer, |this, out| out.layer(*this), |input| input.layer());
scalar!(Asset, Kind::Asset, |this, out| out.text(&this.name()), |input| input.text().map(Asset::new));

macro_rules! arrays {
    ($to:ident $from:ident: $($type:ty = $array:ty),*) => {$(
        const _: () = assert!(size_of::<$type>() == size_of::<$array>());

        // SAFETY: glam lays these out as the array, without padding.
        unsafe impl Field for $type {
            fn describe(schema: &mut SchemaBuilder) -> Kind {
                <$array>::describe(schema)
            }

            fn initial() -> Self {
                Self::default()
            }

            fn write(&self, out: &mut Writer) {
                self.$to().write(out);
            }

            fn read(&mut self, input: &mut Reader<'_>) {
                let mut array = self.$to();
                array.read(input);
                *self = Self::$from(&array);
            }
        }
    )*};
}

arrays!(to_array from_slice: Vec2 = [f32; 2], Vec3 = [f32; 3], Vec4 = [f32; 4]);
arrays!(to_array from_slice: IVec2 = [i32; 2], IVec3 = [i32; 3], IVec4 = [i32; 4]);
arrays!(to_array from_slice: UVec2 = [u32; 2], UVec3 = [u32; 3], UVec4 = [u32; 4]);
arrays!(to_cols_array from_cols_array: Mat2 = [f32; 4], Mat3 = [f32; 9], Mat4 = [f32; 16]);
