//! A plugin as it was written for the first release, with every kind of wait and of fault. Never change it.
#![allow(clippy::all, deprecated, reason = "it is frozen")]

use kumiki::prelude::*;

kumiki::plugin!(version = "1.0.0");

#[behavior]
#[derive(Default)]
struct Ranger {
    diary: Vec<String>,
    laps: u32,
}

#[message]
#[derive(Default)]
struct Horn {
    pitch: u32,
}

impl Behavior for Ranger {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let tent = cx.spawn(cx.layer_of(me)?, "tent", ());
        let watch = cx.start(me, watch(tent));
        cx.start(me, patrol(2.0));
        cx.start(me, report(watch, tent));
        Ok(())
    }

    fn update(&mut self, cx: &Context, _: Object) -> Result {
        if cx.input().pressed(Key::H) {
            cx.broadcast(Horn { pitch: cx.frame() as u32 });
        }
        if cx.input().pressed(Key::S) {
            self.diary.push(format!("had a save: {}", cx.has_save("camp")));
            cx.save("camp");
        }
        if cx.input().pressed(Key::L) && cx.has_save("camp") {
            cx.load("camp");
        }
        Ok(())
    }
}

fn note(co: Co, text: String) -> Result {
    co.edit(|ranger: &mut Ranger| ranger.diary.push(text.clone()))
}

async fn rest(co: Co, naps: u32) -> Result {
    for nap in 0..naps {
        co.frames(4).await;
        note(co, format!("nap {nap}"))?;
    }
    Ok(())
}

#[kumiki::coroutine]
async fn patrol(co: Co, reach: f32) -> Result {
    note(co, "sets out".into())?;
    let mut laps = 0;
    loop {
        let at = co.read(|it: &Transform| it.position.x)?;
        let goal = if at > 0.0 { -reach } else { reach };
        co.tween(|it: &mut Transform| &mut it.position.x, goal, 0.1, Ease::Linear).await?;
        if laps % 2 == 0 {
            co.unscaled_seconds(0.05).await;
        }
        laps += 1;
        co.edit(|ranger: &mut Ranger| ranger.laps = laps)?;
    }
}

#[kumiki::coroutine]
async fn watch(co: Co, tent: Object) -> Result {
    co.listen::<Horn>();
    let missing = co.read(|mesh: &Mesh| mesh.color).is_err();
    let unpainted = co.edit(|mesh: &mut Mesh| mesh.color = Color::RED).is_err();
    let first = match co.first(rest(co, 9), co.message::<Horn>()).await {
        First::A(_) => 0,
        First::B(horn) => horn.pitch,
    };
    let (rested, dawn) = co.all(rest(co, 3), co.until(|cx, _| Ok(cx.frame() >= 45))).await;
    rested.and(dawn)?;
    let second = co.message::<Horn>().await.pitch;
    note(co, format!("horns {first} {second} {missing} {unpainted}"))?;
    co.run(|cx, _| Ok(_ = cx.destroy(tent)))
}

#[kumiki::coroutine]
async fn report(co: Co, watch: Coroutine, tent: Object) -> Result {
    co.next_frame().await;
    let (finished, ()) = co.all(co.join(watch), co.gone([tent])).await;
    note(co, format!("the watch finished: {finished}"))
}

/// All of its code fails once, in frame 2.
#[behavior]
#[derive(Default)]
struct Cub {
    updates: u32,
    processed: u32,
    gifts: u32,
    woke: bool,
}

impl Behavior for Cub {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let stray = cx.start(me, stray());
        cx.start(me, mourn(stray));
        cx.start(me, hoard());
        Ok(())
    }

    fn update(&mut self, cx: &Context, _: Object) -> Result {
        assert!(cx.frame() != 2, "the cub trips");
        self.updates += 1;
        Ok(())
    }
}

#[processor]
fn groom(cx: &Context, mut cubs: Query<&mut Cub>) {
    for cub in &mut cubs {
        assert!(cx.frame() != 2, "the comb breaks");
        cub.processed += 1;
    }
}

#[kumiki::coroutine]
async fn stray(co: Co) -> Result {
    co.edit(|cub: &mut Cub| cub.gifts += 1)?;
    co.frames(2).await;
    co.edit(|mesh: &mut Mesh| mesh.color = Color::RED)
}

#[kumiki::coroutine]
async fn mourn(co: Co, stray: Coroutine) -> Result {
    let finished = co.join(stray).await;
    co.edit(|cub: &mut Cub| cub.woke = !finished)
}

/// Its journal passes the limit that the first release had.
#[kumiki::coroutine]
async fn hoard(co: Co) -> Result {
    co.edit(|cub: &mut Cub| cub.gifts += 10)?;
    co.run(|_, _| Ok("nuts".repeat(100_000)))?;
    co.seconds(100.0).await;
    Ok(())
}
