//! Everything a plugin of the Kumiki game engine depends on.
//!
//! A plugin is a `cdylib` crate. It calls [`plugin!`] once and marks its types and functions with attributes;
//! the engine finds them when the library appears in a game's `plugins` folder.
//!
//! ```
//! use kumiki::prelude::*;
//!
//! kumiki::plugin!();
//!
//! #[component]
//! #[derive(Default)]
//! struct Spin {
//!     degrees_per_second: f32,
//! }
//!
//! #[processor]
//! fn spin(cx: &Context, mut spinning: Query<(&mut Transform, &Spin)>) -> Result {
//!     for (transform, spin) in &mut spinning {
//!         transform.rotate_y_degrees(spin.degrees_per_second * cx.delta());
//!     }
//!     Ok(())
//! }
//! ```
//!
//! [`Context`] is the way to everything else. Items that this documentation hides serve the attributes and the
//! engine; they are not part of the safe API.

// The attributes expand to paths under `::kumiki`, also when they are used in this crate.
extern crate self as kumiki;

/// Calls a macro with the type parameters of each tuple, from twelve down to none.
macro_rules! for_each_tuple {
    ($body:ident) => { for_each_tuple!($body: A B C D E F G H I J K L); };
    ($body:ident:) => { $body!(); };
    ($body:ident: $head:ident $($rest:ident)*) => { $body!($head $($rest)*); for_each_tuple!($body: $($rest)*); };
}

#[doc(hidden)]
pub mod abi;
mod asset;
mod behavior;
mod builtin;
mod context;
mod data;
mod error;
mod flat;
#[doc(hidden)]
pub mod glue;
mod handle;
mod input;
mod log;
mod look;
mod model;
mod query;
mod routine;
mod sound;
#[doc(hidden)]
pub mod value;

pub use asset::Asset;
pub use behavior::Behavior;
pub use builtin::{At, Camera, Color, LayerSettings, Projection, Space, Transform};
pub use context::{Context, Random, RandomNumber, RandomRange, ReadContext};
pub use data::{Bundle, Component, Data, Message, Mut, Ref, Resource};
pub use error::{Error, ErrorKind, Result};
pub use flat::*;
pub use glam;
pub use handle::{Layer, Object};
pub use input::*;
pub use kumiki_macros::{
    Field, behavior, component, coroutine, effect, handler, message, on_add, on_remove, processor, resource, service,
};
pub use look::*;
pub use model::*;
pub use query::{Fetch, Filter, Query, QueryIter, With, Without};
pub use routine::{Co, Coroutine, CoroutineCall, Draw, Ease, EffectCall, First, Fx, Tween};
pub use sound::*;
pub use value::Field;

/// What nearly every plugin uses: `use kumiki::prelude::*;`.
pub mod prelude {
    pub use glam::{EulerRot, IVec2, IVec3, Mat3, Mat4, Quat, UVec2, UVec3, Vec2, Vec3, Vec4, vec2, vec3};

    pub use crate::flat::*;
    pub use crate::input::*;
    pub use crate::look::*;
    pub use crate::model::*;
    pub use crate::sound::*;
    pub use crate::{
        Asset, At, Behavior, Camera, Co, Color, Context, Coroutine, Draw, Ease, Error, ErrorKind, Field, First, Fx,
        Layer, LayerSettings, Object, Projection, Query, ReadContext, Result, Space, Transform, With, Without,
        behavior, component, coroutine, effect, error, handler, info, message, on_add, on_remove, processor, resource,
        service, warn,
    };
}
