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
//! | To | Start at |
//! |---|---|
//! | declare data | [`macro@component`], [`macro@resource`], [`macro@message`], [`derive@Field`] |
//! | run code every frame | [`macro@processor`] with a [`Query`], [`macro@behavior`] with [`Behavior`] |
//! | run code when something happens | [`macro@handler`], [`macro@on_add`], [`macro@on_remove`] |
//! | run code across frames | [`coroutine`](macro@crate::coroutine) with [`Co`], [`macro@effect`] with [`Fx`] |
//! | offer functions to other plugins | [`macro@service`] |
//! | add file types, or make assets in code | [`macro@importer`], [`macro@generator`], [`Context::set_mesh`] |
//! | work in the background | [`macro@job`] with [`Job`] |
//! | extend the editor | [`macro@gizmo`], [`macro@tool`], [`macro@panel`] |
//! | read and change the world | [`Context`] |
//! | draw in 3D | [`Mesh`], [`Model`], [`Material`], [`Camera`], [`Sun`] |
//! | draw in 2D | [`Sprite`], [`Text`], [`Button`], [`Anchor`] |
//! | read input and play sound | [`Input`], [`Sound`] |
//!
//! Later versions can add fields to the built-in components and variants to the built-in enums. Create a component with
//! its constructor or with `..Default::default()`, and give each `match` a wildcard arm. Items that are hidden from
//! this documentation are for the attributes and the engine; they are not part of the API, and can change in any
//! version.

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
mod editing;
mod error;
#[doc(hidden)]
pub mod glue;
mod handle;
mod import;
mod input;
mod job;
mod log;
mod model;
mod query;
mod rendering;
mod routine;
mod sound;
mod two_d;
#[doc(hidden)]
pub mod value;

pub use asset::Asset;
#[doc(hidden)]
pub use asset::{NAMES, generator_of};
pub use behavior::Behavior;
pub use builtin::{At, Camera, Color, LayerSettings, Projection, RenderGroups, Space, Transform};
pub use context::{Context, Loaded, Random, RandomNumber, RandomRange, ReadContext, SaveInfo, Saved, Transient};
pub use data::{Bundle, Component, Data, Message, Mut, Ref, Resource};
pub use editing::{Editor, Gizmo, Panel, SurfacePoint};
pub use error::{Error, ErrorKind, Result};
pub use glam;
pub use handle::{Layer, Object};
pub use import::{
    ImageData, Import, ImportOutput, MeshData, ModelData, ModelPart, PrefabData, PrefabObject, SoundData,
};
pub use indexmap::{self, IndexMap, IndexSet};
pub use input::{Control, Input, InputButton, Key, MouseButton, PadButton, Touch};
pub use job::{Job, JobCall, JobHandle};
pub use kumiki_macros::{
    Field, Floats, behavior, component, coroutine, effect, generator, gizmo, handler, importer, job, message, on_add,
    on_remove, on_restore, panel, processor, resource, service, subroutine, tool,
};
pub use model::{
    Animation, AnimationEvent, AnimationLayer, BonePose, Clip, ClipInfo, FadingClip, Model, ModelNode, ModelRoot,
    Triangles,
};
pub use query::{Fetch, Filter, Floats, Query, QueryIter, With, Without, floats, floats_mut};
pub use rendering::{
    AmbientLight, Blend, DebugLine, Drawable, Element, Environment, Fog, Material, Mesh, MeshInstance, MeshSource,
    PointLight, PostEffect, Quality, ShaderParams, Shape, Sky, SpotLight, SpriteInstance, Sun, ToneCurve, ToneMapping,
};
pub use routine::{Co, Coroutine, CoroutineCall, CoroutineHeld, Draw, Ease, EffectCall, First, Fx, Tween};
pub use sound::{Sound, SoundEmitter, SoundGroup, SoundListener, Voice};
#[doc(hidden)]
pub use two_d::markup;
pub use two_d::{
    Align, Anchor, Blocker, Button, Circle, Clicked, ClipRect, HanForms, Line, Opacity, Parallax, Place, Ray,
    Rectangle, SortByY, Sprite, SpriteAnimation, Text, VerticalAlign,
};
pub use value::{Bytes, Field, FieldInfo, Kind, Node, Schema, Value, VariantInfo};

/// What nearly every plugin uses: `use kumiki::prelude::*;`.
pub mod prelude {
    pub use glam::{EulerRot, IVec2, IVec3, Mat3, Mat4, Quat, UVec2, UVec3, Vec2, Vec3, Vec4, vec2, vec3};

    pub use crate::{
        Align, AmbientLight, Anchor, Animation, AnimationEvent, AnimationLayer, Asset, At, Behavior, Blend, Blocker,
        BonePose, Button, Camera, Circle, Clicked, Clip, ClipRect, Co, Color, Context, Coroutine, CoroutineHeld,
        DebugLine, Draw, Ease, Editor, Environment, Error, ErrorKind, Field, First, Fog, Fx, Gizmo, ImageData, Import,
        IndexMap, IndexSet, InputButton, Job, JobHandle, Key, Layer, LayerSettings, Line, Loaded, Material, Mesh,
        MeshData, MeshInstance, Model, ModelData, ModelNode, ModelPart, ModelRoot, MouseButton, Object, Opacity,
        PadButton, Panel, Parallax, Place, PointLight, PostEffect, PrefabData, PrefabObject, Projection, Query, Ray,
        ReadContext, Rectangle, RenderGroups, Result, Saved, ShaderParams, Shape, Sky, SortByY, Sound, SoundData,
        SoundEmitter, SoundGroup, SoundListener, Space, SpotLight, Sprite, SpriteAnimation, SpriteInstance, Sun, Text,
        ToneCurve, ToneMapping, Transform, Transient, Value, VerticalAlign, Voice, With, Without, behavior, component,
        coroutine, effect, error, generator, gizmo, handler, importer, info, job, message, on_add, on_remove,
        on_restore, panel, processor, resource, service, tool, warn,
    };
}
