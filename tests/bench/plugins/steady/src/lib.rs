//! Does a little of everything in every frame, and counts its own allocations. The tests compile this file too.

use kumiki::prelude::*;

kumiki::plugin!(own_allocator = true);

/// How often each kind of work has been done since the warm-up.
#[resource]
#[derive(Default)]
struct Tally {
    allocations: u64,
    updates: u64,
    rows: u64,
    messages: u64,
    broadcasts: u64,
    patches: u64,
    wakes: u64,
}

#[message]
#[derive(Default)]
struct Poke {
    strength: f32,
}

#[message]
#[derive(Default)]
struct Tick {}

#[behavior]
#[derive(Default)]
struct Worker {
    speed: f32,
    neighbor: Object,
}

impl Behavior for Worker {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, pace());
        cx.start(me, nap());
        cx.play(glow());
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        // Two borrows of one type at once take the slow path, through the engine.
        let neighbor = cx.get::<Transform>(self.neighbor)?;
        cx.get_mut::<Transform>(me)?.position.x = neighbor.position.x + self.speed;
        cx.send(me, Poke { strength: 1.0 });
        let speed = self.speed;
        cx.patch(me, move |transform: &mut Transform| transform.position.y += speed);
        cx.patch_resource(|tally: &mut Tally| tally.patches += 1);
        cx.resource_mut::<Tally>()?.updates += 1;
        Ok(())
    }
}

#[processor]
fn turn(cx: &Context, tally: &mut Tally, mut workers: Query<(&mut Transform, &Worker)>) {
    workers.par_for_each(|(transform, worker)| transform.rotate_y_degrees(worker.speed));
    tally.rows += workers.iter().count() as u64;
    cx.broadcast(Tick {});
}

#[handler]
fn feel(tally: &mut Tally, transform: &mut Transform, poke: &Poke) {
    transform.position.z += poke.strength;
    tally.messages += 1;
}

#[handler]
fn hear(tally: &mut Tally, _: &Worker, _: &Tick) {
    tally.broadcasts += 1;
}

#[kumiki::coroutine]
async fn pace(co: Co) -> Result {
    loop {
        let speed = co.read(|worker: &Worker| worker.speed)?;
        co.edit(|transform: &mut Transform| transform.position.y -= speed)?;
        co.run(|cx, _| cx.resource_mut::<Tally>().map(|mut tally| tally.wakes += 1))?;
        co.next_frame().await;
    }
}

#[kumiki::coroutine]
async fn nap(co: Co) -> Result {
    loop {
        co.seconds(0.05).await;
        co.frames(2).await;
        co.until(|_, _| Ok(true)).await?;
    }
}

#[effect]
async fn glow(fx: Fx) {
    loop {
        fx.draw(Draw::sphere(Transform::IDENTITY, Color::WHITE)).await;
    }
}

#[behavior]
#[derive(Default)]
struct Spawner {
    workers: u32,
    warm_up_frames: u64,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        let mut neighbor = cx.spawn(layer, "", Transform::IDENTITY);
        for _ in 0..self.workers {
            neighbor = cx.spawn(layer, "", (Transform::IDENTITY, Worker { speed: 1.0, neighbor }));
        }
        Ok(())
    }

    fn late_update(&mut self, cx: &Context, _me: Object) -> Result {
        let is_warm = cx.frame() > self.warm_up_frames;
        // The last command of the frame, so the tally covers whole frames' worth of work.
        cx.patch_resource(move |tally: &mut Tally| {
            tally.allocations += counting::take_allocations();
            if !is_warm {
                *tally = Tally::default();
            }
        });
        Ok(())
    }
}

/// A library has an allocator of its own, which the engine's count would miss.
#[expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]
mod counting {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicU64, Ordering};

    struct Counting(AtomicU64);

    #[global_allocator]
    static ALLOCATOR: Counting = Counting(AtomicU64::new(0));

    pub fn take_allocations() -> u64 {
        ALLOCATOR.0.swap(0, Ordering::Relaxed)
    }

    // SAFETY: every request goes to the system's allocator as it is.
    unsafe impl GlobalAlloc for Counting {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            self.0.fetch_add(1, Ordering::Relaxed);
            // SAFETY: as the caller promises.
            unsafe { System.alloc(layout) }
        }

        unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
            // SAFETY: as the caller promises.
            unsafe { System.dealloc(memory, layout) }
        }
    }
}
