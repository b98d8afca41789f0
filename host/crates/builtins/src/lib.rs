//! The engine's built-in subsystems. To add one, add a module here and a line to [`SUBSYSTEMS`].

pub mod animation;
pub mod cameras;
pub mod debug_lines;
pub mod drawables;
pub mod drawings;
pub mod editing;
mod imports;
pub mod input;
pub mod jobs;
pub mod quality;
pub mod screen;
pub mod sounds;
pub mod text;

use std::ffi::c_void;
use std::sync::LazyLock;

use kumiki::abi::Slice;
use kumiki_sim::SubsystemRegistry;

/// In the order in which they run.
pub static SUBSYSTEMS: LazyLock<SubsystemRegistry> = LazyLock::new(|| {
    SubsystemRegistry::default()
        .with::<imports::Imports>()
        .with::<kumiki_scene::DataFiles>()
        .with::<kumiki_scene::Instances>()
        .with::<input::Input>()
        .with::<input::Clipboard>()
        .with::<input::Rumble>()
        .with::<quality::PlayerQuality>()
        .with::<jobs::Jobs>()
        .with::<debug_lines::DebugLines>()
        .with::<drawings::Drawings>()
        .with::<editing::EditorState>()
        .with::<text::TextMeasurer>()
        .with::<animation::Animations>()
        .with::<drawables::Drawables>()
        .with::<screen::Buttons>()
        .with::<sounds::Sounds>()
});

/// The engine's [`kumiki::abi::root::FindCapability`].
///
/// # Safety
/// `name` points at `name_len` bytes.
#[expect(unsafe_code, reason = "this is the boundary")]
pub unsafe extern "C" fn find_capability(name: *const u8, name_len: usize) -> *const c_void {
    // SAFETY: the caller guarantees that `name` points at `name_len` bytes.
    SUBSYSTEMS.capability(unsafe { Slice::from_raw_parts(name, name_len) })
}

/// One of the engine's own profile resources, which is created at its first change.
fn profile_resource<T: Default + 'static>(world: &mut kumiki_world::World) -> Option<&mut T> {
    let (ty, holder) = (world.types.key_of::<T>(), kumiki::abi::access::RESOURCES);
    if world.locate(holder, ty).is_none() {
        let staged = world.stage_builtin(ty, T::default());
        world.add_resource(staged);
        world.types[ty].is_profile = true;
    }
    world.builtin_mut(holder, ty)
}
