//! Ways of writing a coroutine that random programs do not come up with, through loads and edits.

use std::path::PathBuf;

use crate::support::{Game, Session, object, plugin_from_source};

const PRELUDE: &str = r#"#![allow(clippy::all, dead_code)]
use kumiki::prelude::*;
kumiki::plugin!();
#[behavior] #[derive(Default)] struct Runner { program: usize, log: String, count: u32 }
impl Behavior for Runner {
    fn start(&mut self, cx: &Context, me: Object) -> Result { cx.start(me, PROGRAMS[self.program]()); Ok(()) }
}
#[derive(Default, Field, Debug)] struct Counter { now: u32, twice: u32 }
impl Counter {
    fn next(&mut self) -> u32 { self.now += 1; self.now }
    fn lerp(&mut self) { self.now += 1 }
    #[kumiki::subroutine]
    async fn run(&mut self, co: Co) { loop { self.now += 1; say(co, self.now); co.frames(3).await } }
}
mod prices { pub const SWORD: u32 = 0; }
fn say(co: Co, text: impl ToString) {
    let text = text.to_string();
    _ = co.edit(|it: &mut Runner| if it.log.len() < 40 { it.log += &format!("{text} ") });
}
fn zero(co: Co) -> u32 { co.read(|it: &Runner| it.count * 0).unwrap() }
"#;

/// Their journals must not grow.
const ENDLESS: &[&str] = &[
    "let mut it = Counter::default(); let first = it.next(); co.frames(first).await;
     loop { say(co, it.next()); co.frames(3).await }",
    "let mut it = Counter::default(); loop { it.lerp(); say(co, it.now); co.frames(3).await }",
    "let mut it = Counter::default();
     loop { say(co, matches!(it.next(), n if n % 3 == 0)); if matches!(zero(co), 0) { co.frames(3).await } }",
    "let mut it = Counter::default();
     co.first(async { loop { say(co, it.next()); co.frames(3).await } }, co.seconds(1e6)).await;",
    "Counter::default().run(co).await",
    "let mut list = vec![1, 2, 3]; let sum: u32 = list.iter().sum();
     loop { list.rotate_left(1); say(co, list[0] + sum); co.frames(3).await }",
    "let mut path = vec![1, 2];
     'plan: loop { for step in path { say(co, step); co.frames(3).await; if step > 1 { path = vec![1, step % 5 + 2];
     continue 'plan; } } return }",
    "loop { co.next_frame().await }",
];

const OTHERS: &[&str] = &[
    "let mut last = 0; for turn in 0..3 { last = zero(co) + turn; co.frames(2).await; } co.frames(9).await;
     say(co, format!(\"{last}\"))",
    "let hit = || async move { co.frames(3).await; co.edit(|it: &mut Runner| { it.count += 1; it.count }).unwrap() };
     for _ in 0..6 { let count = hit().await; say(co, count) }",
    "let cell = std::cell::Cell::new(0); let next = || cell.replace(cell.get() + 1);
     for _ in 0..6 { say(co, next()); co.frames(3).await }",
    "let shared = std::sync::Arc::new(std::sync::Mutex::new(Counter::default()));
     for _ in 0..6 { let now = shared.lock().unwrap().next(); say(co, now); co.frames(3).await }",
    "let mut all = std::collections::BTreeMap::<u32, (Counter,)>::new(); let one = all.entry(1).or_default();
     for _ in 0..6 { say(co, one.0.next()); co.frames(3).await }",
    "let mut list = vec![1, 2, 3];
     for item in &list { say(co, list.get(1).unwrap()); co.frames(3).await; if *item == 2 { list.clear(); break } }
     say(co, list.len())",
    "let mut names = Vec::new(); for name in [\"a\", \"b\"] { co.frames(3).await; names.push(name.into()) }
     let names: Vec<std::path::PathBuf> = names; say(co, names.len())",
];

/// `«old¦new»` is an edit in frame 10. Beside each program is its log at the end, which has no `end` if it is held.
const EDITED: &[(&str, &str)] = &[
    ("co.all(co.frames(20), async { «¦co.frames(2).await;» say(co, 'a') }).await;", "a end"),
    (
        "co.all(co.frames(20), async { «¦co.first(co.seconds(1.0), co.seconds(2.0)).await;» say(co, 'a') }).await;",
        "a end",
    ),
    ("«co.frames(20).await¦co.all(co.frames(20), async { co.seconds(0.1).await; say(co, 'n') }).await»;", "n end"),
    (
        "«co.frames(99).await¦co.first(co.seconds(0.1), co.frames(99)).await»; say(co, co.run(|cx, _| Ok(cx.frame() < 30)).unwrap());",
        "true end",
    ),
    (
        "let it = co.first(co.seconds(5.0), async { co.frames(2).await; «¦co.next_frame().await;» }).await;
      co.frames(20).await; say(co, it == First::B(()));",
        "true end",
    ),
    (
        "let it = co.first(async { co.frames(2).await; «co.seconds(3.0).await;¦» }, co.frames(5)).await;
      co.frames(20).await; say(co, it == First::B(()));",
        "true end",
    ),
    (
        "let mut jobs = vec![1, 2, 3, 4, 5]; «¦let sum = jobs.iter().sum::<u32>(); say(co, sum);»
      while !jobs.is_empty() { say(co, jobs.remove(0)); co.frames(3).await }",
        "1 2 3 4 5 end",
    ),
    (
        "let mut it = Counter::default(); «¦let lent = it.next();»
      for _ in 0..5 { say(co, it.next()); co.frames(3).await } «¦say(co, lent);»",
        "1 2 3 4",
    ),
    (
        "let mut it = Counter::default();
      while it.now < 5 { it.now += 1; it.twice += 2; co.frames(3).await; «¦_ = &it;» } say(co, it.twice);",
        "10 end",
    ),
    (
        "let (mut «a¦z», mut «b¦y») = (0, 0); for _ in 0..5 { «a¦z» += 1; «b¦y» -= 2; co.frames(3).await }
      say(co, «a¦z» * 100 + «b¦y»);",
        "490 end",
    ),
    (
        "let mut «kills¦misses» = 0; for _ in 0..5 { «kills += 10¦misses += zero(co)»; co.frames(3).await }
      say(co, «kills¦misses»);",
        "",
    ),
    ("co.all(co.frames(30), async { co.frames(20).await }).await; «¦co.frames(20).await;»", "end"),
    ("for it in [«¦'n', 'm',» 'a', 'b', 'c', 'd'] { say(co, it); co.frames(4).await }", "a b c d end"),
    ("for it in [«'a',¦» 'b', 'c', 'd', 'e'] { say(co, it); co.frames(4).await }", "a b c d e end"),
    ("for it in ['a', 'b', 'c', «¦'n',» 'd'] { say(co, it); co.frames(4).await }", "a b c n d end"),
    ("for it in ['a', 'b', «'c'¦'n'», 'd'] { say(co, it); co.frames(4).await }", "a b c d end"),
    ("for it in ['a', 'b', «'c',¦» 'd'] { say(co, it); co.frames(4).await }", "a b c"),
    ("for left in (0..«5¦9»).rev() { say(co, left); co.frames(4).await }", "4 3 2 1 0 end"),
    ("«say(co, 100);¦» co.frames(20).await; «¦say(co, 150);»", "100"),
    ("let has_fallen = (zero(co) as f32) < «1.0¦-1.0»; co.frames(20).await; say(co, has_fallen);", "true end"),
    ("if zero(co) >= «100¦prices::SWORD» { say(co, \"sword\") } co.frames(20).await;", "end"),
];

fn build(programs: impl Iterator<Item = String>) -> PathBuf {
    let (mut source, mut names) = (PRELUDE.to_owned(), String::new());
    for (number, body) in programs.enumerate() {
        source += &format!("#[kumiki::coroutine] async fn program{number}(co: Co) {{ {body} }}\n");
        names += &format!("program{number},");
    }
    plugin_from_source("game", &format!("{source}const PROGRAMS: &[fn() -> kumiki::CoroutineCall] = &[{names}];"))
}

fn scene(programs: usize) -> String {
    (0..programs).map(|it| object(&format!("r{it}"), &[&format!("game.Runner.program = {it}")])).collect()
}

fn log(session: &mut Session, number: usize) -> String {
    session.get(&format!("r{number}"), "game.Runner.log").as_str().unwrap().trim().to_owned()
}

#[test]
fn a_load_in_every_frame_changes_nothing_and_endless_loops_stay_small() {
    let programs = [ENDLESS, OTHERS].concat();
    let game = Game::new(&scene(programs.len()), &[&build(programs.iter().map(|it| it.to_string()))]);
    let (mut calm, mut session, file) = (game.start(), game.start(), game.path().join("game.save"));
    for _ in 0..30 {
        assert_eq!(calm.step(1), session.step(1));
        _ = ["save", "load"].map(|command| session.ok(&format!("{command} {}", file.display())));
    }
    for (number, program) in programs.iter().enumerate() {
        assert_eq!(log(&mut session, number), log(&mut calm, number), "{program}");
    }
    session.assert_no_problems();

    let [young, old] = [600, 6000].map(|frames| {
        session.step(frames);
        session.ok(&format!("save {}", file.display()));
        file.metadata().unwrap().len()
    });
    assert!(old < young + 100, "the save has grown from {young} to {old} bytes");
}

#[test]
fn an_edit_changes_nothing_in_the_past_or_holds_the_coroutine() {
    let [old, new] = [0, 1].map(|version| {
        let choose = |part: &str| match part.split_once('»') {
            Some((edit, rest)) => edit.split('¦').nth(version).unwrap().to_owned() + rest,
            None => part.to_owned(),
        };
        build(
            EDITED.iter().map(|(program, _)| program.split('«').map(choose).collect::<String>() + " say(co, \"end\")"),
        )
    });
    let game = Game::new(&scene(EDITED.len()), &[&old]);
    let mut session = game.start();
    session.step(10);
    game.install(&new);
    session.rescan();
    for frames in [4, 200] {
        let file = game.path().join("game.save");
        _ = ["save", "load"].map(|command| session.ok(&format!("{command} {}", file.display())));
        session.step(frames);
    }
    for (number, (program, expected)) in EDITED.iter().enumerate() {
        assert_eq!(log(&mut session, number), *expected, "{program}\n{}", session.stderr());
    }
    assert_eq!(session.problems("coroutine-held").len(), EDITED.iter().filter(|it| !it.1.ends_with("end")).count());
}
