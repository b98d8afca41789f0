//! A plugin as it was written for the first release, whose data is in `game/`. Never change it.
#![allow(clippy::all, deprecated, reason = "it is frozen")]

use std::collections::BTreeMap;

use kumiki::prelude::*;

kumiki::plugin!(version = "1.0.0");

#[derive(Default, Field)]
enum Mood {
    #[default]
    Calm,
    Chasing {
        target: Option<Object>,
    },
}

#[behavior]
#[derive(Default)]
struct Settler {
    steps: u32,
    mood: Mood,
    diary: Vec<String>,
    stock: BTreeMap<String, i64>,
    heading: Quat,
    tint: Color,
    home: Asset,
}

#[component]
#[derive(Default)]
struct Crop {
    height: f32,
}

#[resource]
#[derive(Default)]
struct Harvest {
    luck: Vec<u32>,
}

#[resource(profile)]
#[derive(Default)]
struct Record {
    huts: u32,
}

#[message]
#[derive(Default)]
struct Rain {
    amount: f32,
}

impl Behavior for Settler {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        cx.start(me, farm(3));
        cx.play(smoke(Vec3::Y));
        Ok(())
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        if cx.input().held("walk") {
            self.steps += 1;
            cx.get_mut::<Transform>(me)?.position.x += 0.25;
        }
        if cx.input().pressed(Key::Space) {
            let hut = cx.spawn_prefab(cx.layer_of(me)?, "hut", At(vec3(self.steps as f32, 0.0, 0.0)));
            self.mood = Mood::Chasing { target: Some(hut) };
            self.diary.push(format!("built at step {}", self.steps));
            *self.stock.entry("wood".to_owned()).or_default() -= 2;
            cx.resource_mut::<Record>()?.huts += 1;
            cx.broadcast(Rain { amount: 0.5 });
        }
        Ok(())
    }
}

#[processor]
fn grow(mut crops: Query<&mut Crop>) {
    for crop in &mut crops {
        crop.height += 0.125;
    }
}

#[handler]
fn drink(crop: &mut Crop, rain: &Rain) {
    crop.height += rain.amount;
}

#[kumiki::coroutine]
async fn farm(co: Co, seasons: u32) -> Result {
    for _ in 0..seasons {
        let luck: u32 = co.run(|cx, _| Ok(cx.random().range(0..1000)))?;
        co.frames(7).await;
        co.seconds(0.25).await;
        co.run(|cx, _| Ok(cx.resource_mut::<Harvest>()?.luck.push(luck)))?;
    }
    Ok(())
}

#[effect]
async fn smoke(fx: Fx, at: Vec3) {
    for step in 0..50 {
        fx.draw(Draw::sphere(Transform::at(at * step as f32), Color::WHITE)).await;
    }
}
