//! What a plugin without `unsafe` hands to the engine cannot crash it.

use crate::support::{Game, Session, assert_mentions, compile_error, object, plugin_from_source};

fn source(update: &str, items: &str) -> String {
    format!(
        "#![allow(dead_code, unused_variables, refining_impl_trait)]
        use kumiki::prelude::*;
        kumiki::plugin!();
        #[behavior] #[derive(Default)] struct Hero {{ steps: u32 }}
        impl Behavior for Hero {{ fn update(&mut self, cx: &Context, me: Object) -> Result {{ {update}; Ok(()) }} }}
        #[kumiki::coroutine] async fn walk(co: Co) -> Result {{ co.edit(|hero: &mut Hero| hero.steps += 1) }}
        #[effect] async fn spark(fx: Fx) {{ fx.frames(1).await }}
        {items}"
    )
}

fn start(update: &str, items: &str) -> (Game, Session) {
    let game = Game::new(&object("hero", &["game.Hero = {}"]), &[&plugin_from_source("game", &source(update, items))]);
    let session = game.start();
    (game, session)
}

#[test]
fn a_call_that_a_default_has_made_starts_its_coroutine() {
    let plan = "#[resource] struct Plan { #[field(skip)] first: Option<kumiki::CoroutineCall> }
        impl Default for Plan { fn default() -> Self { Self { first: Some(walk()) } } }";
    let (_game, mut session) = start("cx.resource_mut::<Plan>()?.first.take().map(|call| cx.start(me, call))", plan);
    session.step(2);
    session.expect("hero", "game.Hero.steps", 1);
    session.assert_no_problems();
}

#[test]
fn the_id_of_no_routine_or_of_the_other_kind_is_reported() {
    let forged = "#[derive(Default, Field)] struct Forged;
        impl kumiki::glue::CoroutineBody for Forged { async fn run(self, _: Co) {} }
        impl kumiki::glue::EffectBody for Forged { async fn run(self, _: Fx) {} }
        fn id(id: u32) -> &'static std::sync::atomic::AtomicU32 { Box::leak(Box::new(id.into())) }
        #[kumiki::coroutine] async fn again(co: Co) -> Result {
            co.restart(kumiki::glue::coroutine_call(id(99), &Forged)).await
        }
        #[effect] async fn anew(fx: Fx) { fx.restart(kumiki::glue::effect_call(id(99), &Forged)).await }";
    let update = "for number in (0..4).chain([u32::MAX]) {
            cx.start(me, kumiki::glue::coroutine_call(id(number), &Forged));
            cx.play(kumiki::glue::effect_call(id(number), &Forged));
        }";
    let (_game, mut session) = start(update, forged);
    session.step(3);
    session.expect("hero", "game.Hero.steps", 3);
    assert_mentions(&session.problem("invalid-argument").message, &["`game.Hero::update`", "not one of a function"]);
    assert_mentions(&format!("{:?}", session.problems("callback-error")), &["game.again", "game.anew"]);
}

#[test]
fn the_parts_of_a_call_and_of_a_binding_are_private() {
    for update in [
        "cx.start(me, kumiki::CoroutineCall(spark().0))",
        "<Hero as kumiki::Data>::binding().id.store(0, std::sync::atomic::Ordering::Relaxed)",
    ] {
        assert_mentions(&compile_error(&source(update, ""), &[]), &["private"]);
    }
}

#[test]
fn safe_code_cannot_register_a_declaration_of_its_own_making() {
    let declaration = "kumiki::glue::ServiceDeclaration {
        name: \"forged\", doc: \"\", location: (\"\", 0, 0, \"\"),
        arguments: kumiki::value::Schema::of::<u8>, answer: kumiki::value::Schema::of::<u8>,
        role: Default::default, code: kumiki::abi::services::ServiceCode { id: &ID, serve: None },
    }";
    let id = "static ID: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);";
    let error = |item: &str| compile_error(&source("", &format!("{id} kumiki::glue::submit!({item});")), &[]);
    assert_mentions(&error(declaration), &["Collect"]);
    assert_mentions(&error(&format!("kumiki::glue::Trusted::new({declaration})")), &["unsafe"]);
}
