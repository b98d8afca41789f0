//! What the hero meets in a level.

use kumiki::prelude::*;

use crate::hero::Hero;
use crate::menus::{Journey, open};
use crate::{aseprite, particles, physics, tilemap, ui};

/// Below this, the hero has fallen into the water.
const WATER_LEVEL: f32 = -12.5;

/// On the hero: reads the tiles around it, and brings it back when it is hurt.
#[behavior]
#[derive(Default)]
struct Footing {
    start: Vec3,
    was_rising: bool,
}

impl Behavior for Footing {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        self.start = cx.get::<Transform>(me)?.position;
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let (ground, position) = (cx.find("ground").unwrap_or_default(), cx.world_transform(me)?.position.truncate());
        let class_at =
            |cell: IVec2| tilemap::tile_info(cx, ground, tilemap::tile(cx, ground, cell)?).map(|it| it.class);
        if position.y < WATER_LEVEL || class_at(tilemap::cell_at(cx, ground, position)?)? == "spikes" {
            hurt(cx, me)?;
        }
        let above = tilemap::cell_at(cx, ground, position + Vec2::Y * 0.6)?;
        let is_rising = cx.get::<physics::Character>(me)?.vertical_speed > 0.0;
        if std::mem::replace(&mut self.was_rising, is_rising) && class_at(above)? == "crate" {
            cx.send(ground, tilemap::SetTile { cell: above, tile: 0 });
            gain_spark(cx, me, tilemap::center_of(cx, ground, above)?.extend(0.0))?;
        }
        Ok(())
    }
}

fn hurt(cx: &Context, hero: Object) -> Result {
    if !std::mem::replace(&mut cx.get_mut::<Hero>(hero)?.is_frozen, true) {
        cx.play_sound("sounds/hurt.wav");
        cx.rumble(None, 0.8, 0.4, 0.3);
        cx.start(hero, come_back());
    }
    Ok(())
}

#[kumiki::coroutine]
async fn come_back(co: Co) -> Result {
    co.edit_resource(|journey: &mut Journey| journey.falls += 1)?;
    co.call(|cx, me| cx.patch(me, |animation: &mut aseprite::Animation| animation.tag = "hurt".into()))?;
    while co.message::<aseprite::TagEnded>().await.tag != "hurt" {}
    co.run(|cx, me| cx.teleport(me, cx.get::<Footing>(me)?.start))?;
    co.call(|cx, me| cx.patch(me, |body: &mut physics::Character| body.vertical_speed = 0.0))?;
    co.edit(|hero: &mut Hero| hero.is_frozen = false)
}

fn gain_spark(cx: &Context, near: Object, at: Vec3) -> Result {
    cx.resource_mut::<Journey>()?.sparks += 1;
    cx.play_sound("sounds/gem.wav");
    cx.spawn_prefab(cx.layer_of(near)?, "lantern/glitter", At(at));
    Ok(())
}

#[component]
#[derive(Default)]
struct Spark;

#[handler]
fn collect(cx: &Context, me: Object, _: &Spark, entered: &physics::SensorEntered) -> Result {
    if cx.has::<Hero>(entered.other) && cx.destroy(me) {
        gain_spark(cx, me, cx.world_transform(me)?.position)
    } else {
        Ok(())
    }
}

/// Crawls to and fro. Lengths are the map's pixels.
#[component]
#[derive(Default)]
struct Slime {
    reach: f32,
    speed: f32,
    walked: f32,
}

#[processor(before = "physics.step")]
fn crawl(cx: &Context, mut slimes: Query<(&mut Slime, &mut Transform, &mut Sprite)>) {
    for (slime, transform, sprite) in &mut slimes {
        if slime.walked * slime.speed.signum() >= slime.reach {
            slime.speed = -slime.speed;
        }
        slime.walked += slime.speed * cx.delta();
        transform.position.x += slime.speed * cx.delta();
        sprite.flip_x = slime.speed < 0.0;
    }
}

#[handler]
fn touch_slime(
    cx: &Context,
    me: Object,
    _: &Slime,
    &physics::SensorEntered { other }: &physics::SensorEntered,
) -> Result {
    match cx.get::<physics::Character>(other).map(|body| body.vertical_speed) {
        Ok(..0.0) => {
            cx.destroy(me);
            cx.patch(other, |body: &mut physics::Character| body.vertical_speed = 11.0);
            gain_spark(cx, me, cx.world_transform(me)?.position)
        }
        Ok(_) => hurt(cx, other),
        Err(_) => Ok(()),
    }
}

/// Speaks once, when the hero comes by.
#[component]
#[derive(Default)]
struct Owl {
    /// A TOML file with the fields of a `ui.Dialogue`.
    script: Asset,
}

#[handler]
fn greet(cx: &Context, me: Object, owl: &Owl, entered: &physics::SensorEntered) -> Result {
    if cx.has::<Hero>(entered.other) {
        let values = [("name".to_owned(), cx.resource::<Journey>()?.name.clone())].into();
        open(cx, "ui/dialogue", ui::Dialogue { values, ..cx.data(owl.script) });
        cx.remove::<Owl>(me);
    }
    Ok(())
}

/// The goal of a level.
#[component]
#[derive(Default)]
struct Lantern {
    /// The scene that follows.
    next: String,
}

#[handler]
fn reach_lantern(cx: &Context, me: Object, _: &Lantern, entered: &physics::SensorEntered) {
    if cx.get_mut::<Hero>(entered.other).is_ok_and(|mut hero| !std::mem::replace(&mut hero.is_frozen, true)) {
        cx.patch(entered.other, |animation: &mut aseprite::Animation| animation.tag = "idle".into());
        cx.patch(me, |animation: &mut aseprite::Animation| animation.tag = "lit".into());
        cx.send(me, particles::Burst { count: 120 });
        cx.play_sound("sounds/won.wav");
        cx.start(me, move_on());
    }
}

#[kumiki::coroutine]
async fn move_on(co: Co) -> Result {
    co.seconds(1.8).await;
    let next = co.read(|lantern: &Lantern| lantern.next.clone())?;
    co.call(|cx, _| cx.change_scene(&next))
}
