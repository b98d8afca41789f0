//! Coroutines and effects in great numbers.

use kumiki::prelude::*;

kumiki::plugin!();

/// `peers/sparks.cpp` has the same body.
#[effect]
async fn spark(fx: Fx, mut velocity: Vec3) {
    let (mut position, mut alpha) = (Vec3::ZERO, 1.0);
    while alpha > 0.0 {
        velocity.y -= 0.01;
        position += velocity;
        alpha -= 0.0001;
        fx.draw(Draw::cube(Transform::at(position), Color::YELLOW.with_alpha(alpha))).await;
    }
}

#[component]
#[derive(Default)]
struct Progress {
    steps: u32,
    is_done: bool,
}

/// Wakes in every frame, and does nothing else before its end.
#[kumiki::coroutine]
async fn wake(co: Co, frames: u32) -> Result {
    for _ in 0..frames {
        co.next_frame().await;
    }
    finish(co)
}

#[kumiki::coroutine]
async fn sleep(co: Co, frames: u32) -> Result {
    co.frames(frames).await;
    finish(co)
}

/// Each step is a change and a wait.
#[kumiki::coroutine]
async fn walk(co: Co, steps: u32, frames: u32) -> Result {
    for _ in 0..steps {
        co.edit(|progress: &mut Progress| progress.steps += 1)?;
        co.next_frame().await;
    }
    co.frames(frames - steps).await;
    finish(co)
}

/// Every other step is a read with a new result.
#[kumiki::coroutine]
async fn count(co: Co, steps: u32, frames: u32) -> Result {
    for _ in 0..steps / 2 {
        let so_far = co.read(|progress: &Progress| progress.steps)?;
        co.edit(|progress: &mut Progress| progress.steps = so_far + 2)?;
        co.next_frame().await;
    }
    co.frames(frames - steps / 2).await;
    finish(co)
}

/// Never ends, and reads another position in every frame.
#[kumiki::coroutine]
async fn patrol(co: Co) -> Result {
    let mut speed = 0.01;
    loop {
        let x = co.read(|transform: &Transform| transform.position.x)?;
        if x * speed > 0.05 {
            speed = -speed;
        }
        co.edit(|transform: &mut Transform| transform.position.x = x + speed)?;
        co.edit(|progress: &mut Progress| progress.steps += 1)?;
        co.next_frame().await;
    }
}

fn finish(co: Co) -> Result {
    co.edit(|progress: &mut Progress| progress.is_done = true)
}

/// Each coroutine has an object of its own, and finishes after `frames`.
#[behavior]
#[derive(Default)]
struct Spawner {
    sparks: u32,
    waking: u32,
    sleeping: u32,
    walking: u32,
    counting: u32,
    patrolling: u32,
    steps: u32,
    frames: u32,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        let object = || cx.spawn(layer, "", Progress::default());
        (0..self.sparks).for_each(|index| cx.play(spark(vec3(index as f32 * 0.001, 1.0, 0.5))));
        (0..self.waking).for_each(|_| _ = cx.start(object(), wake(self.frames)));
        (0..self.sleeping).for_each(|_| _ = cx.start(object(), sleep(self.frames)));
        (0..self.walking).for_each(|_| _ = cx.start(object(), walk(self.steps, self.frames)));
        (0..self.counting).for_each(|_| _ = cx.start(object(), count(self.steps, self.frames)));
        let guard = || cx.spawn(layer, "", (Transform::default(), Progress::default()));
        (0..self.patrolling).for_each(|_| _ = cx.start(guard(), patrol()));
        Ok(())
    }
}
