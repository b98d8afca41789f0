//! The main guarantee: random programs of waits, reads, writes, branches and loops are saved and loaded at random
//! frames and edited in random ways, and each effect still happens once, as in a run that nothing interrupts.
//!
//! All programs share two builds of one plugin. Set `PROPTEST_RNG_SEED` for different cases.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::coroutine_count;
use crate::support::{Game, Session, object, plugin_from_source};

const PROGRAMS: usize = 96;
const GAMES: usize = 8;
const ROUNDS: u32 = 2;

/// The numbers of writes, reads and branches tell them apart. Each block begins with a write.
#[derive(Clone, Debug)]
enum Step {
    Wait(u32),
    Write(u32),
    /// Reads its number, and writes that.
    Read(u32),
    If {
        id: u32,
        limit: u32,
        arms: [Vec<Step>; 2],
    },
    /// A `for`, a `while` or a `loop`.
    Loop(u32, Vec<Step>),
    All([Vec<Step>; 2]),
    Subroutine(u32, Vec<Step>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    AddWait,
    AddRead,
    AddWrite,
    RemoveWait,
    RemoveRead,
    RemoveWrite,
    ChangeWait,
    ChangeLimit,
}

struct Generator {
    random: TestRng,
    last_id: u32,
}

impl Generator {
    fn below(&mut self, end: usize) -> usize {
        self.random.next_u32() as usize % end
    }

    fn id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    fn block(&mut self, depth: u32) -> Vec<Step> {
        let first = Step::Write(self.id());
        [first].into_iter().chain((0..2 + self.below(3)).map(|_| self.step(depth))).collect()
    }

    fn step(&mut self, depth: u32) -> Step {
        match self.below(if depth == 0 { 6 } else { 11 }) {
            0..3 => Step::Wait(1 + self.below(2) as u32),
            3 | 4 => Step::Write(self.id()),
            5 => Step::Read(self.id()),
            6 | 7 => {
                Step::If { id: self.id(), limit: self.below(3) as u32, arms: [0; 2].map(|_| self.block(depth - 1)) }
            }
            8 => Step::Loop(self.below(3) as u32, self.block(depth - 1)),
            9 if self.below(2) == 0 => Step::All([0; 2].map(|_| self.block(depth - 1))),
            9 => Step::Subroutine(self.id(), self.block(depth - 1)),
            _ => Step::Loop(self.below(3) as u32, self.block(depth - 1)),
        }
    }

    /// Returns `None` if the randomly chosen edit does not apply at the randomly chosen place.
    fn edit(&mut self, block: &mut Vec<Step>) -> Option<Edit> {
        let (place, choice) = (1 + self.below(block.len() - 1), self.below(8));
        let (added, edit) = match (&mut block[place], choice) {
            (Step::If { limit, .. }, 0..3) => {
                *limit = (*limit + 1 + self.below(2) as u32) % 3;
                return Some(Edit::ChangeLimit);
            }
            (Step::If { arms: blocks, .. } | Step::All(blocks), 3..) => return self.edit(&mut blocks[choice % 2]),
            (Step::Loop(_, body) | Step::Subroutine(_, body), 2..) => return self.edit(body),
            (Step::Wait(frames), 3) => {
                *frames += 1;
                return Some(Edit::ChangeWait);
            }
            (Step::Wait(_), 4..) => (None, Edit::RemoveWait),
            (Step::Read(_), 3..) => (None, Edit::RemoveRead),
            (Step::Write(_), 5..) => (None, Edit::RemoveWrite),
            (_, 0) => (Some(Step::Wait(1 + self.below(2) as u32)), Edit::AddWait),
            (_, 1) => (Some(Step::Read(self.id())), Edit::AddRead),
            (_, 2) => (Some(Step::Write(self.id())), Edit::AddWrite),
            _ => return None,
        };
        match added {
            Some(step) => block.insert(place, step),
            None => _ = block.remove(place),
        }
        Some(edit)
    }
}

/// In the generated code, `round` identifies the current iterations of the enclosing loops.
fn source(block: &[Step], items: &mut String) -> String {
    let write = |id: &str| format!("co.edit(|it: &mut Runner| it.effects.push(({id}, round)))?;\n");
    let step = |step: &Step| match step {
        Step::Wait(frames) => format!("co.frames({frames}).await;\n"),
        Step::Write(id) => write(&id.to_string()),
        Step::Read(id) => {
            format!("let read{id} = co.read(|it: &Runner| it.zero + {id})?;\n") + &write(&format!("read{id}"))
        }
        Step::If { id, limit, arms } => {
            let [yes, no] = arms.each_ref().map(|arm| source(arm, items));
            format!(
                "let seen{id} = co.read(|it: &Runner| it.zero + round % 2)?; if seen{id} < {limit} {{ {yes} }} else {{ {no} }}\n"
            )
        }
        Step::Loop(kind, body) => {
            let body = format!("{{ let round = round * 10 + turn; {} }}", source(body, items));
            match kind {
                0 => format!("for turn in 1..={ROUNDS} {body}\n"),
                1 => format!("{{ let mut turn = 0; while turn < {ROUNDS} {{ turn += 1; {body} }} }}\n"),
                _ => format!("{{ let mut turn = 1; loop {{ {body} turn += 1; if turn > {ROUNDS} {{ break; }} }} }}\n"),
            }
        }
        Step::All(both) => {
            let [a, b] =
                both.each_ref().map(|block| format!("async {{ {} Result::<()>::Ok(()) }}", source(block, items)));
            format!("{{ let (a, b) = co.all({a}, {b}).await; a?; b?; }}\n")
        }
        Step::Subroutine(id, body) => {
            let body = source(body, items);
            *items +=
                &format!("#[kumiki::subroutine] async fn part{id}(co: Co, round: u32) -> Result {{ {body} Ok(()) }}\n");
            format!("part{id}(co, round).await?;\n")
        }
    };
    block.iter().map(step).collect()
}

fn build(programs: &[Vec<Step>]) -> PathBuf {
    // Random programs are not written in good style.
    let mut items = "#![allow(clippy::all, unused_comparisons)]
        use kumiki::prelude::*;
        kumiki::plugin!();
        #[behavior] #[derive(Default)] struct Runner { program: usize, zero: u32, effects: Vec<(u32, u32)> }
        impl Behavior for Runner {
            fn start(&mut self, cx: &Context, me: Object) -> Result { cx.start(me, PROGRAMS[self.program](0)); Ok(()) }
        }\n"
    .to_owned();
    for (number, program) in programs.iter().enumerate() {
        let body = source(program, &mut items);
        items += &format!(
            "#[kumiki::coroutine] async fn program{number}(co: Co, round: u32) -> Result {{ {body} Ok(()) }}\n"
        );
    }
    let names: String = (0..programs.len()).map(|number| format!("program{number},")).collect();
    plugin_from_source("game", &format!("{items}const PROGRAMS: &[fn(u32) -> kumiki::CoroutineCall] = &[{names}];"))
}

type Effect = (u32, u32);

/// The effects of a whole run, in the order written. A branch that has an effect in `past` stays taken.
fn effects(block: &[Step], round: u32, past: &[Effect]) -> Vec<Effect> {
    let has_begun = |arm: &Vec<Step>| matches!(arm[0], Step::Write(id) if past.contains(&(id, round)));
    let of_step = |step: &Step| match step {
        Step::Wait(_) => Vec::new(),
        Step::Write(id) | Step::Read(id) => vec![(*id, round)],
        Step::If { limit, arms, .. } => effects(
            arms.iter().find(|arm| has_begun(arm)).unwrap_or(&arms[usize::from(round % 2 >= *limit)]),
            round,
            past,
        ),
        Step::Loop(_, body) => (1..=ROUNDS).flat_map(|turn| effects(body, round * 10 + turn, past)).collect(),
        Step::All(both) => both.iter().flat_map(|block| effects(block, round, past)).collect(),
        Step::Subroutine(_, body) => effects(body, round, past),
    };
    block.iter().flat_map(of_step).collect()
}

fn effects_so_far(session: &mut Session) -> Vec<Vec<Effect>> {
    let objects = session.dump()["objects"].take();
    objects
        .as_array()
        .unwrap()
        .iter()
        .map(|it| serde_json::from_value(it["data"]["game.Runner"]["effects"].clone()).unwrap())
        .collect()
}

fn save_and_load(game: &Game, session: &mut Session) {
    let file = game.path().join("game.save").display().to_string();
    session.ok(&format!("save {file}"));
    *session = game.start_with("run", &["--load", &file]);
}

#[test]
fn random_programs_take_each_step_once_through_random_saves_and_edits() {
    let seed: u8 = std::env::var("PROPTEST_RNG_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut generator = Generator { random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]), last_id: 0 };
    let old: Vec<Vec<Step>> = (0..PROGRAMS).map(|_| generator.block(2)).collect();
    let mut new = old.clone();
    let edits: Vec<Edit> = new.iter_mut().map(|program| (0..).find_map(|_| generator.edit(program)).unwrap()).collect();
    assert_eq!(edits.iter().collect::<BTreeSet<_>>().len(), 8, "seed {seed} leaves out a kind of edit");
    let libraries = [build(&old), build(&new)];
    let scene: String =
        (0..PROGRAMS).map(|it| object(&format!("r{it}"), &[&format!("game.Runner.program = {it}")])).collect();
    let mut outcomes: BTreeMap<&str, usize> = BTreeMap::new();

    for _ in 0..GAMES {
        let game = Game::new(&scene, &[&libraries[0]]);
        let (mut calm, mut session) = (Game::new(&scene, &[&libraries[0]]).start(), game.start());
        for _ in 0..2 {
            let frames = generator.below(5) as u64;
            save_and_load(&game, &mut session);
            assert_eq!(calm.step(frames), session.step(frames));
        }
        let past = effects_so_far(&mut session);
        assert_eq!(past, effects_so_far(&mut calm), "seed {seed}");
        let states = |session: &mut Session| -> Vec<_> {
            (0..PROGRAMS).map(|it| session.ok(&format!("coroutines r{it}"))["coroutines"][0].clone()).collect()
        };
        game.install(&libraries[1]);
        if generator.below(2) == 0 {
            save_and_load(&game, &mut session)
        } else {
            _ = session.rescan()
        }
        let after_edit = states(&mut session);
        assert_eq!(effects_so_far(&mut session), past, "seed {seed}: catching up has had an effect");
        for _ in 0..3 {
            session.step(generator.below(6) as u64);
            save_and_load(&game, &mut session);
        }
        session.step(300);
        game.install(&libraries[0]);
        session.rescan();
        calm.step(300);
        session.step(300);
        assert_eq!(coroutine_count(&mut session), 0, "seed {seed}: {:?}", states(&mut session));

        let (found, undisturbed) = (effects_so_far(&mut session), effects_so_far(&mut calm));
        for number in 0..PROGRAMS {
            let (state, edit, past, found) = (&after_edit[number], edits[number], &past[number], &found[number]);
            let [before, after] = [&old, &new].map(|programs| {
                let mut subroutines = String::new();
                source(&programs[number], &mut subroutines) + &subroutines
            });
            let case = format!("seed {seed}, {edit:?} after {past:?}, {state}\n{before}\nto\n{after}\nfound {found:?}");
            let outcome =
                state["state"].as_str().map_or("ended", |state| if state == "held" { "held" } else { "went on" });
            *outcomes.entry(outcome).or_default() += 1;
            if outcome != "went on" {
                let may_hold =
                    edit == Edit::RemoveWait || state["reason"].as_str().is_none_or(|it| it.contains("several waits"));
                assert!(may_hold && *found == undisturbed[number], "{case}\nnot {:?}", undisturbed[number]);
                continue;
            }
            let (was_due, is_due) = (effects(&old[number], 0, past), effects(&new[number], 0, past));
            assert_eq!(found.iter().collect::<BTreeSet<_>>().len(), found.len(), "an effect happened twice: {case}");
            assert!(found.iter().all(|it| past.contains(it) || is_due.contains(it)), "an effect was not due: {case}");
            for pair in is_due.windows(2).filter(|pair| !found.contains(&pair[1])) {
                let is_new_and_past =
                    !was_due.contains(&pair[1]) && edit != Edit::ChangeLimit && past.contains(&pair[0]);
                assert!(is_new_and_past, "{:?} was skipped: {case}", pair[1]);
            }
        }
    }
    assert!(outcomes["went on"] > PROGRAMS * GAMES / 3 && outcomes["held"] * 8 < outcomes["went on"], "{outcomes:?}");
}
