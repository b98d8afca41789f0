//! Every definition of ABI 1 keeps its layout and its value. Names are not part of the ABI, so they may change.

#[path = "../../../../tests/frozen/abi_1.rs"]
#[expect(clippy::undocumented_unsafe_blocks, reason = "it is frozen")]
mod frozen;

use std::any::type_name;
use std::mem::offset_of;

use frozen::{Asset, Coroutine, DebugLine, Draw, Layer, Object, Transform, Voice, abi as old};
use kumiki::abi as new;

/// The types that have been renamed since, each with its name in ABI 1.
const RENAMED: &[(&str, &str)] =
    &[("Borrow", "Claim"), ("UpdateEntry", "RosterEntry"), ("ButtonState", "Reading"), ("Axes", "Tilt")];

/// A type as the other side sees it: without paths, lifetimes and `unsafe`, and under its name in ABI 1.
fn signature<T>() -> String {
    let mut name =
        type_name::<T>().replace("core::mem::maybe_uninit::MaybeUninit<kumiki::abi::sounds::Change>", "Change");
    for noise in ["unsafe ", "'_, ", "<'_>", "'_ "] {
        name = name.replace(noise, "");
    }
    let words = name.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    let words = words.map(|word| word.rsplit("::").next().unwrap());
    let old_name = |word: &str| {
        let bare = word.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let renamed = RENAMED.iter().find(|(name, _)| *name == bare);
        renamed.map_or(word.to_owned(), |(name, old)| word.replace(name, old))
    };
    without_null_checks(words.map(old_name).collect())
}

/// `Pointer` is transparent, and Rust guarantees that an `Option` of a pointer that is never null has its layout.
fn without_null_checks(mut name: String) -> String {
    for wrapper in ["Pointer<", "Option<extern", "Option<&"] {
        while let Some(start) = name.find(wrapper) {
            let (open, mut depth) = (start + wrapper.find('<').unwrap(), 0);
            let close = (open..name.len()).find(|&at| {
                depth += i32::from(name[at..].starts_with('<'));
                depth -= i32::from(name[at..].starts_with('>') && !name[..at].ends_with('-'));
                depth == 0
            });
            name.remove(close.unwrap());
            name.replace_range(start..=open, "");
        }
    }
    name
}

fn field_signature<S, F>(_: fn(&S) -> &F) -> String {
    signature::<F>()
}

#[track_caller]
fn assert_same_size<Old, New>() {
    let layouts = [std::alloc::Layout::new::<Old>(), std::alloc::Layout::new::<New>()];
    assert_eq!(layouts[0], layouts[1], "{}", type_name::<New>());
}

/// Compares structs field by field, and counts them. `=>` gives the current name of a renamed struct or field.
macro_rules! same_structs {
    ($($($old:ident)::+ $(=> $($new:ident)::+)? { $($field:tt $(=> $renamed:tt)?),* })*) => {
        [$({
            use old::$($old)::+ as Old;
            same_structs!(@import $($($new)::+,)? $($old)::+ => New);
            assert_same_size::<Old, New>();
            // This does not compile if the list leaves out a field.
            _ = |Old { $($field: _),* }: Old| ();
            $(same_structs!(@field Old New $field $($renamed)? $field);)*
        }),*].len()
    };
    (@import $($path:ident)::+ $(, $($_old:ident)::+)? => $alias:ident) => {
        use new::$($path)::+ as $alias;
    };
    (@field $Old:ident $New:ident $old:tt $new:tt $($_old:tt)?) => {
        assert_eq!(
            (offset_of!($Old, $old), field_signature(|it: &$Old| &it.$old)),
            (offset_of!($New, $new), field_signature(|it: &$New| &it.$new)),
            "{}.{}", type_name::<$New>(), stringify!($new),
        )
    };
}

macro_rules! same_constants {
    ($($($name:ident)::+),*) => {
        [$(assert_eq!(
            format!("{:?}", old::$($name)::+), format!("{:?}", new::$($name)::+), stringify!($($name)::+),
        )),*].len()
    };
}

macro_rules! same_capability_names {
    ($($($name:ident)::+),*) => {
        [$(assert_eq!(<old::$($name)::+ as old::Capability>::ID, <new::$($name)::+ as new::Capability>::ID)),*].len()
    };
}

fn structs() -> usize {
    same_structs! {
        Status { 0 }
        access::RawContext { slots, slot_count, delta, turn => call_id, layer, engine, ends_round => ends_batch }
        access::Slot { generation, table, row, flags }
        access::Column { data, open, written, running }
        access::Claim => access::Borrow { object_index, mode, origin }
        access::Access { columns, column_count, written, seat_turn => fast_borrow_call_id, seat => fast_borrow }
        assets::Assets { intern, path, spawn_prefab, find_below, data }
        controls::Source { 0 }
        controls::Reading => controls::ButtonState { strength, held, pressed, released }
        controls::Tilt => controls::Axes { x, y }
        controls::Controls { button, action, axis, stick, set_cursor_grabbed, set_fullscreen }
        data::Item { binding, value }
        data::PatchCode { size, align, run, drop }
        data::Term { binding, mode, presence }
        data::Chunk { len, objects, columns }
        data::Matches { chunks, places }
        data::DataAccess { borrow, release, query, explain, has, add, remove, set_enabled, patch, send, broadcast,
            parallel }
        drawing::Drawing { lines }
        frame::Time { frame, layer_seconds, unscaled_seconds, unscaled_delta }
        frame::Buttons { 0 }
        frame::InputState { held, pressed, released, cursor, cursor_motion, scroll, window_size, mouse_motion,
            scale_factor, pads, is_focused, is_cursor_grabbed, is_fullscreen }
        frame::Frame { time, input, random, quit }
        layers::Layers { at, find, name, settings, add, edit, remove, reorder, scene, change_scene }
        models::Play { clip, speed, fade_seconds, looping }
        models::Models { animate, progress, node_transform, clips, version, triangles }
        objects::Objects { spawn, destroy, is, name, set_name, find, relative, set_parent, set_active, layer_of,
            set_layer, world_transform, skip_interpolation }
        plugin::Plugin { connect, code }
        plugin::CodeArrays { types, callbacks, routines, services }
        plugin::TypeCode { create, drop, write, read, binding }
        report::Report { log, failed, panicked }
        root::Root { find }
        round::RosterEntry => batch::UpdateEntry { object_index, kind, sequence }
        round::Round => batch::UpdateBatch { next, end }
        routines::RoutineCode { id, create }
        routines::RawTask { state, code }
        routines::CoroutineCode { drop, resume, save, catch_up, describe }
        routines::Clock { frames, ticks }
        routines::Resume { me, now, unscaled_ticks_per_frame, wake, overflowed, restart }
        routines::Restart { routine, arguments }
        routines::EffectCode { drop, advance }
        routines::Canvas { draws, len, capacity, grow, restart }
        routines::Routines { start, stop, stop_all, play, state, end_step, watch_coroutine, watch_object, listen,
            receive }
        saves::Saves { save, load, exists }
        screen::Screen { size, cursor, ray, project }
        services::ServiceCode { id, serve }
        services::Services { call }
        sounds::Playing { path, volume, pitch, pan, fade_in, fade_out, group, looping, paused }
        sounds::Sounds { play, change, position, voice_of, group_volume, set_group_volume }
    }
}

fn constants() -> usize {
    same_constants! {
        Status::OK, Status::PANICKED, Status::FAILED, Status::DEAD, Status::MISSING, Status::BORROWED,
        Status::NOT_OWNER, Status::UNBOUND, Status::FINISHED, Status::RESTARTED, Status::INTERRUPTED, access::READ,
        access::WRITE, access::BY_GUARD, access::BY_ARGUMENT, access::BY_SELF, controls::PAD_LIMIT,
        controls::Source::ALL, controls::Source::KEYBOARD, data::REQUIRED, data::OPTIONAL, data::EXCLUDED,
        models::ABSENT, models::PLAYING, models::ENDED, objects::ALIVE, objects::DYING, objects::ACTIVE,
        objects::ACTIVE_ITSELF, objects::PARENT, objects::FIRST_CHILD, objects::NEXT_SIBLING, report::INFO,
        report::WARNING, report::ERROR, root::VERSION, routines::TICKS_PER_SECOND, routines::STEP_LIMIT,
        routines::JOURNAL_LIMIT_BYTES, routines::RUNNING, routines::ENDING, routines::FINISHED, routines::CUT_SHORT,
        sounds::MASTER
    }
}

fn capabilities() -> usize {
    same_capability_names! {
        assets::Assets, controls::Controls, data::DataAccess, drawing::Drawing, frame::Frame, layers::Layers,
        models::Models, objects::Objects, plugin::Plugin, report::Report, routines::Routines, saves::Saves,
        screen::Screen, services::Services, sounds::Sounds
    }
}

/// Their fields are private, so the ABI's `layout.rs` pins the offsets.
fn private_structs() -> usize {
    [
        assert_same_size::<old::Slice<u8>, new::Slice<u8>>(),
        assert_same_size::<old::Text, new::Text>(),
        assert_same_size::<old::Sink, new::Sink>(),
        assert_same_size::<old::plugin::Binding, new::plugin::Binding>(),
    ]
    .len()
}

fn function_types() -> usize {
    [
        assert_eq!(signature::<old::assets::WriteSchema>(), signature::<new::assets::WriteSchema>()),
        assert_eq!(signature::<old::plugin::CallbackCode>(), signature::<new::plugin::CallbackCode>()),
        assert_eq!(signature::<old::root::FindCapability>(), signature::<new::root::FindCapability>()),
    ]
    .len()
}

#[expect(unsafe_code, reason = "reads the old enum's bytes as the new one")]
fn enums() -> usize {
    use old::sounds::Change::*;
    for change in [Stop, FadeOut(1.0), Volume(2.0, 3.0), Pitch(4.0), Pan(5.0), Paused(true)] {
        // SAFETY: the tag is checked, and both enums are `repr(C, u32)`.
        let read = unsafe { new::sounds::Change::checked(std::mem::transmute_copy(&change)) };
        assert_eq!(format!("{read:?}"), format!("{change:?}"));
    }
    [assert_same_size::<old::sounds::Change, new::sounds::Change>()].len()
}

#[test]
fn every_definition_of_the_first_abi_keeps_its_layout() {
    let compared = structs() + constants() + capabilities() + private_structs() + function_types() + enums();
    let defined = include_str!("../../../../tests/frozen/abi_1.rs").matches("// DEFINITION\n").count();
    // The `Capability` trait has no layout.
    assert_eq!(compared, defined - 1);
}
