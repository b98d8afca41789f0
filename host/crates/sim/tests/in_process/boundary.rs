//! Arguments that break the ABI's contract are reported, and change nothing.
#![expect(unsafe_code, reason = "these calls break the contract on purpose")]

use std::ptr::{self, NonNull};

use kumiki::abi::access::{BY_GUARD, READ};
use kumiki::abi::data::{DataAccess, Item, Matches, Term};
use kumiki::abi::layers::Layers;
use kumiki::abi::objects::Objects;
use kumiki::abi::report::Report;
use kumiki::abi::routines::Routines;
use kumiki::abi::services::Services;
use kumiki::abi::{RawContext, Sink, Slice, Status, Text};
use kumiki::{Context, Layer, Object};

use crate::plugins::raw_calls::CALL;
use crate::support::{COUNTER, Game, assert_mentions, capability, object};

/// Fails unless `call` gets one report for each of `causes`, and leaves the world unchanged.
#[track_caller]
fn assert_refused(causes: &[&str], call: fn(&Context, &RawContext)) {
    let mut session = Game::new(&object("a", &[COUNTER]), &["alpha", "raw_calls"]).start();
    let before = session.dump();
    CALL.set(Some(call));
    session.step(2);
    let problems = session.problems("invalid-argument");
    assert_eq!((problems.len(), session.all_problems().len()), (causes.len(), causes.len()), "{problems:#?}");
    for (problem, cause) in problems.iter().zip(causes) {
        assert_mentions(&problem.message, &["`raw_calls.call`", cause]);
    }
    assert_eq!(session.dump(), before);
}

fn target(cx: &Context) -> Object {
    cx.find("a").unwrap()
}

fn impossible<T>(start: *const T, len: usize) -> Slice<'static, T> {
    // SAFETY: each caller passes parts that fail the checks.
    unsafe { Slice::from_raw_parts(start, len) }
}

fn query(raw: &RawContext, terms: Slice<'_, Term>) -> Status {
    let mut matches = Matches { chunks: Slice::new(&[]), places: Slice::new(&[]) };
    (capability::<DataAccess>().query)(raw, terms, Layer::NONE, (&mut matches).into())
}

/// The id by which the plugin borrows `Part`, the only component that it owns.
fn own_component(raw: &RawContext) -> u32 {
    let mut explanation = Vec::new();
    let data = capability::<DataAccess>();
    let is_it = |&id: &u32| {
        _ = (data.borrow)(raw, id, kumiki::abi::access::RESOURCES, READ, BY_GUARD, (&mut ptr::null_mut::<u8>()).into());
        (data.explain)(raw, Sink::new(&mut explanation));
        String::from_utf8(std::mem::take(&mut explanation)).unwrap().contains("raw_calls.Part")
    };
    (0..200).find(is_it).unwrap()
}

#[test]
fn an_id_that_no_binding_has_is_refused_by_every_function() {
    assert_refused(&["not one of this plugin's"], |cx, raw| {
        let (data, object, mut value) = (capability::<DataAccess>(), target(cx), 0_u64);
        for binding in [10_000, u32::MAX] {
            let item = Item { binding, value: ptr::from_mut(&mut value).cast() };
            assert_eq!(
                (data.borrow)(raw, binding, object, READ, BY_GUARD, (&mut ptr::null_mut::<u8>()).into()),
                Status::FAILED
            );
            assert_eq!(query(raw, Slice::new(&[Term { binding, mode: READ, presence: 0 }])), Status::FAILED);
            assert!(!(data.has)(raw, binding, object, false));
            (data.remove)(raw, binding, object);
            (data.set_enabled)(raw, binding, object, false);
            (capability::<Routines>().listen)(raw, binding);
            // SAFETY: the engine checks the id before it reads the value.
            unsafe {
                (data.release)(raw, binding, object, item.value);
                (data.add)(raw, object, item);
                (data.send)(raw, object, item);
                (data.broadcast)(raw, item);
                let layer = cx.layer_of(object).unwrap();
                assert_eq!(
                    (capability::<Objects>().spawn)(raw, layer, Text::new(""), Slice::new(&[item])),
                    Object::NONE
                );
            }
        }
    });
}

#[test]
fn another_plugins_binding_gives_no_access_to_its_data() {
    assert_refused(&["not one of this plugin's", "mixes up"], |cx, raw| {
        let own = own_component(raw);
        for binding in 0..own + 2 {
            // The object has only `alpha`'s `Counter` and the built-in `Transform`, which any plugin may remove.
            let is_transform = (capability::<DataAccess>().has)(raw, binding, target(cx), false);
            if !is_transform {
                (capability::<DataAccess>().remove)(raw, binding, target(cx));
            }
        }
    });
}

#[test]
fn a_null_value_a_release_without_a_borrow_and_an_unknown_mode_are_refused() {
    let causes =
        ["not one of this plugin's", "null pointer", "has not borrowed", "a borrow is of no known kind", "a term"];
    assert_refused(&causes, |cx, raw| {
        let (data, binding, object) = (capability::<DataAccess>(), own_component(raw), target(cx));
        // SAFETY: the engine checks both before it reads a value.
        unsafe {
            (data.add)(raw, object, Item { binding, value: ptr::null_mut() });
            (data.release)(raw, binding, object, NonNull::dangling().as_ptr());
        }
        assert_eq!(
            (data.borrow)(raw, binding, object, 3, BY_GUARD, (&mut ptr::null_mut::<u8>()).into()),
            Status::FAILED
        );
        assert_eq!(query(raw, Slice::new(&[Term { binding, mode: READ, presence: 9 }])), Status::FAILED);
    });
}

#[test]
fn an_unknown_state_relation_routine_or_service_is_refused() {
    assert_refused(&["unknown state", "unknown relative", "not one of a function", "a service's id"], |cx, raw| {
        let objects = capability::<Objects>();
        assert!(!(objects.is)(raw, target(cx), 99));
        assert_eq!((objects.relative)(raw, target(cx), 99), Object::NONE);
        (capability::<Routines>().start)(raw, target(cx), 0, Slice::new(&[]));
        assert_eq!(
            (capability::<Services>().call)(raw, 0, Slice::new(&[]), Sink::new(&mut Vec::new())),
            Status::FAILED
        );
    });
}

#[test]
fn an_impossible_slice_and_text_that_is_not_utf8_are_refused() {
    assert_refused(&["null or misaligned", "not UTF-8"], |cx, raw| {
        let set_name = |bytes| (capability::<Objects>().set_name)(raw, target(cx), Text(bytes));
        set_name(impossible(ptr::null(), 3));
        set_name(impossible(b"x".as_ptr(), usize::MAX));
        assert_eq!(query(raw, impossible(ptr::without_provenance(1), 1)), Status::FAILED);
        assert_eq!((capability::<Layers>().add)(raw, Text::new("new"), impossible(ptr::null(), 1)), Layer::NONE);
        set_name(Slice::new(b"caf\xe9"));
        (capability::<Report>().log)(Text::new("raw_calls"), 0, Text(Slice::new(b"\xff")));
    });
}

#[test]
fn an_empty_slice_may_be_null() {
    assert_refused(&[], |_, raw| {
        assert_eq!((capability::<Objects>().find)(raw, Text(impossible(ptr::null(), 0))), Object::NONE);
    });
}
