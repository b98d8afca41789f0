//! Mistakes that must not compile, and what the compiler says about them.

use crate::support::{assert_mentions, compile_error};

const PRELUDE: &str = "use kumiki::prelude::*;
kumiki::plugin!();
#[component] #[derive(Default)] struct Health { points: i32 }
#[message] #[derive(Default)] struct Damage { points: i32 }
#[message] #[derive(Default)] struct Healing { points: i32 }
";

/// The errors must point at the line of `code` that ends in `// here`, and mention each of `parts`.
#[track_caller]
fn assert_refused(code: &str, parts: &[&str]) {
    let source = format!("{PRELUDE}{code}");
    let line = source.lines().position(|line| line.ends_with("// here")).unwrap() + 1;
    let errors = compile_error(&source, &["-Awarnings"]);
    let first_place = errors.lines().find(|line| line.trim_start().starts_with("-->")).unwrap_or_default();
    assert!(first_place.contains(&format!("game.rs:{line}:")), "the error is not on line {line}:\n{errors}");
    assert_mentions(&errors, parts);
}

#[test]
fn an_unsupported_field_is_pointed_at_with_advice() {
    let code = "
        #[component]
        #[derive(Default)]
        struct Cache {
            fine: f32,
            lock: std::sync::Mutex<u32>, // here
        }";
    assert_refused(code, &["cannot serialize", "Mutex<u32>", "#[field(skip)]", "#[field(serde)]"]);
}

#[test]
fn a_nested_type_without_the_derive_is_pointed_at_with_advice() {
    let code = "
        #[derive(Default)]
        struct Item {}
        #[component]
        #[derive(Default)]
        struct Bag {
            items: Vec<Item>, // here
        }";
    assert_refused(code, &["`Item`", "#[derive(Field, Default)]"]);
}

#[test]
fn a_component_without_a_default_is_pointed_at() {
    assert_refused("#[component]\nstruct Bare { value: f32 } // here", &["Default"]);
}

#[test]
fn a_behavior_without_callbacks_is_told_what_to_add() {
    assert_refused("#[behavior]\n#[derive(Default)]\nstruct Idle {} // here", &["impl Behavior for Idle"]);
}

#[test]
fn panic_abort_is_refused() {
    assert_mentions(&compile_error(PRELUDE, &["-Cpanic=abort"]), &["panic = \"abort\"", "remove"]);
}

#[test]
fn the_context_cannot_outlive_its_callback() {
    let code = "
        thread_local!(static KEPT: std::cell::Cell<Option<&'static Context>> = Default::default());
        #[processor]
        fn keep(cx: &Context) {
            KEPT.set(Some(cx)); // here
        }";
    assert_refused(code, &["escapes"]);
}

#[test]
fn a_parameter_cannot_ask_for_a_static_lifetime() {
    for parameter in ["&'static Context", "Query<'static, &Health>"] {
        let errors = compile_error(&format!("{PRELUDE}#[processor] fn keep(_: {parameter}) {{}}"), &[]);
        assert_mentions(&errors, &["must outlive `'static`"]);
    }
}

#[test]
fn a_guard_cannot_leave_in_a_patch() {
    let code = "
        #[handler]
        fn copy(cx: &Context, me: Object, _: &Damage) -> Result {
            let guard = cx.get::<Transform>(me)?;
            cx.patch(me, move |health: &mut Health| health.points = guard.position.x as i32); // here
            Ok(())
        }";
    assert_refused(code, &["must outlive `'static`"]);
}

#[test]
fn the_context_cannot_leave_its_thread() {
    let code = "
        #[processor]
        fn share(cx: &Context) {
            std::thread::scope(|scope| drop(scope.spawn(|| cx.quit()))); // here
        }";
    assert_refused(code, &["cannot be shared between threads"]);
}

#[test]
fn a_guard_cannot_leave_its_thread() {
    for get in ["get", "get_mut"] {
        let code = format!(
            "#[handler]
            fn share(cx: &Context, me: Object, _: &Damage) -> Result {{
                let guard = cx.{get}::<Health>(me)?;
                std::thread::scope(|scope| drop(scope.spawn(move || drop(guard)))); // here
                Ok(())
            }}"
        );
        assert_refused(&code, &["between threads safely"]);
    }
}

#[test]
fn a_parallel_loop_gets_no_context() {
    let code = "
        #[processor]
        fn heal(cx: &Context, mut all: Query<&mut Health>) {
            all.par_for_each(|health| health.points = cx.frame() as i32); // here
        }";
    assert_refused(code, &["cannot be shared between threads"]);
}

#[test]
fn a_handler_takes_exactly_one_message() {
    for parameters in ["_: &Health", "_: &Damage, _: &Healing"] {
        assert_refused(&format!("#[handler]\nfn hurt({parameters}) {{}} // here"), &["exactly one `#[message]`"]);
    }
}

#[test]
fn a_processor_takes_components_only_through_a_query() {
    for parameter in ["&mut Health", "Object", "&Damage"] {
        assert_refused(&format!("#[processor]\nfn heal(_: {parameter}) {{}} // here"), &["through a `Query`"]);
    }
}

#[test]
fn a_parameter_that_the_engine_cannot_supply_is_pointed_at() {
    let code = "
        #[processor]
        fn tick(
            _: &Context,
            _delta: f32, // here
        ) {}";
    assert_refused(code, &["cannot supply a parameter of type `f32`", "`&Context`"]);
}

#[test]
fn a_misspelled_option_gets_the_list_of_options() {
    assert_refused("#[processor(befor = \"x\")] // here\nfn tick() {}", &["`before`, `after`, `late`"]);
}

#[test]
fn a_borrow_cannot_be_held_across_a_wait() {
    for borrow in ["co.edit(|health: &mut Health| health)", "co.run(|cx, me| cx.get_mut::<Health>(me))"] {
        let code = format!(
            "#[kumiki::coroutine]
            async fn heal(co: Co) -> Result {{
                let mut health = {borrow}?; // here
                co.next_frame().await;
                health.points += 1;
                Ok(())
            }}"
        );
        assert_refused(&code, &["cannot serialize"]);
    }
}

#[test]
fn a_step_cannot_change_a_local() {
    let steps = [
        "co.edit(|health: &mut Health| seen = health.points)",
        "co.read(|health: &Health| seen = health.points)",
        "co.run(|_, _| Ok(seen += 1))",
        "co.until(|_, _| Ok({ seen += 1; true })).await",
    ];
    for step in steps {
        let code =
            format!("#[kumiki::coroutine]\nasync fn peek(co: Co) -> Result {{\nlet mut seen = 0;\n{step} // here\n}}");
        assert_refused(&code, &["cannot assign to `seen`"]);
    }
}

#[test]
fn a_step_cannot_change_a_local_through_a_cell() {
    let code = "
        #[kumiki::coroutine]
        async fn peek(co: Co) -> Result {
            let seen = std::cell::Cell::new(0);
            co.read(|health: &Health| seen.set(health.points)) // here
        }";
    assert_refused(code, &["Cell<i32>"]);
}

#[test]
fn a_step_cannot_run_inside_another() {
    let code = "
        #[kumiki::coroutine]
        async fn heal(co: Co) -> Result {
            co.run(|_, _| co.edit(|health: &mut Health| health.points += 1)) // here
        }";
    assert_refused(code, &["`kumiki::Co`"]);
}

#[test]
fn an_argument_that_cannot_be_saved_is_pointed_at() {
    for (attribute, first) in [("kumiki::coroutine", "co: Co"), ("effect", "fx: Fx")] {
        for (argument, advice) in [("std::time::Instant", "cannot serialize"), ("&str", "pass an owned value")] {
            let code = format!("#[{attribute}]\nasync fn keep(\n{first},\nkept: {argument}, // here\n) {{}}");
            assert_refused(&code, &[advice]);
        }
    }
}

#[test]
fn an_effect_cannot_hold_what_must_stay_on_one_thread() {
    let code = "
        #[effect] // here
        async fn count(fx: Fx) {
            let shared = std::rc::Rc::new(1);
            fx.frames(*shared).await;
        }";
    assert_refused(code, &["cannot be sent between threads", "Rc<u32>"]);
}

#[test]
fn a_coroutine_must_be_async_and_take_co() {
    for signature in ["fn idle(co: Co)", "async fn idle()"] {
        assert_refused(&format!("#[kumiki::coroutine]\n{signature} {{}} // here"), &["async fn idle(co: Co, ..)"]);
    }
}

#[test]
fn only_a_struct_of_floats_in_order_and_without_gaps_can_be_seen_as_numbers() {
    for (shape, advice) in [
        ("struct Spot { x: f32, y: f32 }", "#[repr(C)]"),
        ("#[repr(C)] struct Spot { size: f32, turn: Quat }", "no gaps"),
        ("#[repr(C, packed)] struct Spot { size: f32 }", "not packed"),
        ("struct Spot { count: u32 }", "made of `f32`s alone"),
    ] {
        assert_refused(&format!("#[derive(kumiki::Floats)] {shape} // here"), &[advice]);
    }
}

#[test]
fn a_coroutine_cannot_be_given_a_hashed_collection() {
    let uses = [
        "(co: Co) -> Result { co.read(|chest: &Chest| chest.loot.clone()).map(drop) }",
        "(co: Co) -> Result { co.read(|chest: &Chest| Some(vec![chest.clone()])).map(drop) }",
        "(_: Co, _loot: std::collections::HashSet<u8>) {}",
    ];
    for function in uses {
        let source = format!(
            "use kumiki::prelude::*; kumiki::plugin!();
            #[component] #[derive(Clone, Default)] struct Chest {{ loot: std::collections::HashMap<u8, u8> }}
            #[kumiki::coroutine] pub async fn open{function}"
        );
        crate::support::assert_mentions(&compile_error(&source, &[]), &["would take items twice", "`IndexMap`"]);
    }
}
