//! A sled that moves back and forth, and hits a target that stands in its way.

use kumiki::prelude::*;

kumiki::plugin!();

/// A view of the `flash` plugin's message. The engine binds it by name, so this crate does not depend on that one.
#[message(of = "flash.Hit")]
#[derive(Default)]
struct Hit {}

#[behavior]
#[derive(Default)]
struct Shuttle {
    from: Vec3,
    to: Vec3,
    /// In units a second.
    speed: f32,
}

impl Behavior for Shuttle {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, back_and_forth());
        Ok(())
    }
}

#[kumiki::coroutine]
async fn back_and_forth(co: Co) -> Result {
    let (from, to, speed) = co.read(|shuttle: &Shuttle| (shuttle.from, shuttle.to, shuttle.speed))?;
    for goal in [to, from] {
        co.tween(|transform: &mut Transform| &mut transform.position, goal, from.distance(to) / speed, Ease::Linear)
            .await?;
    }
    // With a `loop`, a hot reload would have to replay every trip so far.
    co.restart(back_and_forth()).await
}

/// Sends a hit to its own object and to `target` when the two meet.
#[behavior]
#[derive(Default)]
struct Bumper {
    target: Option<Object>,
    reach: f32,
    /// The target is not hit while it is this near the origin.
    safe_radius: f32,
    was_touching: bool,
}

impl Behavior for Bumper {
    // A late update, so that both objects have already moved in this frame.
    fn late_update(&mut self, cx: &Context, me: Object) -> Result {
        let Some(target) = self.target.filter(|&target| cx.is_alive(target)) else { return Ok(()) };
        let (here, there) = (cx.world_transform(me)?.position, cx.world_transform(target)?.position);
        let is_touching = here.distance(there) < self.reach && there.length() > self.safe_radius;
        if is_touching && !self.was_touching {
            cx.send(me, Hit {});
            cx.send(target, Hit {});
        }
        self.was_touching = is_touching;
        Ok(())
    }
}
