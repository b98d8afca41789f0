//! Slimes, and the waves that bring them. Both are coroutines: edit them while they run.

mod views;
mod waves;

use kumiki::prelude::*;
use views::{Agent, Character, Damage, Defeated, Scored};

kumiki::plugin!();

const SEA_LEVEL: f32 = -5.0;

/// Hops after its prey, or with a `navigation.Agent` finds its way to it, and hurts it on contact.
#[behavior]
#[derive(Default)]
struct Slime {
    prey: Object,
    /// The horizontal speed of a hop, in units a second.
    speed: f32,
    /// The upward speed at the start of a hop, in units a second.
    spring: f32,
    /// The pause between two hops.
    rest_seconds: f32,
    /// The distance from its center within which it hurts its prey.
    reach: f32,
    /// If above 0, it sleeps until its prey comes this near, and then sets its agent on it.
    sight: f32,
    /// The points for defeating it.
    bounty: u32,
    hopping: Coroutine,
}

impl Behavior for Slime {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        self.hopping = if self.sight > 0.0 { cx.start(me, prowl()) } else { cx.start(me, hop()) };
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let here = cx.get::<Transform>(me)?.position;
        if here.y < SEA_LEVEL {
            cx.send(me, Damage { points: i32::MAX, from: here });
        }
        let Ok(prey) = cx.world_transform(self.prey) else { return Ok(()) };
        // Prey that comes from above is stomping, and is not hurt.
        let is_touching = prey.position.distance(here) < self.reach && prey.position.y < here.y + 0.4;
        if is_touching && cx.is_running(self.hopping) {
            cx.send(self.prey, Damage { points: 1, from: here });
        }
        Ok(())
    }
}

#[kumiki::coroutine]
async fn hop(co: Co) -> Result {
    co.until(|cx, me| Ok(cx.get::<Character>(me).is_ok_and(|body| body.grounded))).await?;
    let rest = co.run(|cx, me| {
        cx.patch(me, |body: &mut Character| body.velocity = Vec3::ZERO);
        cx.animate(me, Clip::looped("idle").with_fade(0.1))?;
        Ok(cx.get::<Slime>(me)?.rest_seconds * cx.random().range(0.7..1.3))
    })?;
    co.seconds(rest).await;
    co.animate(Clip::once("crouch")).await?;
    co.run(leap)?;
    co.animate(Clip::once("leap")).await?;
    co.restart(hop()).await
}

#[kumiki::coroutine]
async fn prowl(co: Co) -> Result {
    let prey = co.read(|slime: &Slime| slime.prey)?;
    co.until(move |cx, me| {
        let (here, sight) = (cx.world_transform(me)?.position, cx.get::<Slime>(me)?.sight);
        Ok(cx.world_transform(prey).is_ok_and(|prey| prey.position.distance(here) < sight))
    })
    .await?;
    co.run(|cx, me| {
        cx.patch(me, move |agent: &mut Agent| agent.follow = prey);
        cx.animate(me, Clip::looped("leap").with_fade(0.1))
    })?;
    co.gone([prey]).await;
    Ok(())
}

fn leap(cx: &Context, me: Object) -> Result {
    let Slime { prey, speed, spring, .. } = *cx.get::<Slime>(me)?;
    let goal = cx.world_transform(prey).map_or(Vec3::ZERO, |prey| prey.position);
    let mut transform = cx.get_mut::<Transform>(me)?;
    let goal = goal.with_y(transform.position.y);
    transform.look_at(goal);
    let velocity = transform.forward() * speed;
    cx.patch(me, move |body: &mut Character| (body.velocity, body.vertical_speed) = (velocity, spring));
    Ok(())
}

#[handler]
fn give_up(cx: &Context, me: Object, slime: &Slime, _: &Defeated) {
    cx.stop(slime.hopping);
    cx.broadcast(Scored { points: slime.bounty });
    cx.start(me, pop());
}

#[kumiki::coroutine]
async fn pop(co: Co) -> Result {
    co.animate(Clip::once("pop")).await?;
    co.run(|cx, me| {
        cx.play_sound("sounds/pop.wav");
        cx.destroy(me);
        Ok(())
    })
}
