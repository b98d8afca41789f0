//! Accesses the objects of another plugin, `quarry`, in one chosen way per frame.

use kumiki::prelude::*;

kumiki::plugin!();

#[component(of = "quarry.Health")]
#[derive(Default)]
struct Health {
    points: i32,
    armor: i32,
}

/// A partial view, which the engine has to copy.
#[component(of = "quarry.Health")]
#[derive(Default)]
struct Points {
    points: i32,
}

#[message(of = "quarry.Damage")]
#[derive(Default)]
struct Damage {
    points: i32,
}

#[derive(Clone, Copy, Default, Field)]
enum Way {
    #[default]
    Message,
    Patch,
    PatchOfPart,
    Get,
    GetFromQuery,
}

#[resource]
#[derive(Default)]
struct Tally {
    armor: i64,
}

#[behavior]
#[derive(Default)]
struct Spawner {
    count: usize,
    way: Way,
    /// The objects are visited in steps of this many, wrapping around.
    stride: usize,
    targets: Vec<Object>,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        let layer = cx.layer_of(me)?;
        let spawn = |_| cx.spawn(layer, "", (Transform::IDENTITY, Health { points: 0, armor: 1 }));
        let all: Vec<Object> = (0..self.count).map(spawn).collect();
        self.targets = (0..self.count).map(|turn| all[turn * self.stride % self.count]).collect();
        Ok(())
    }

    fn update(&mut self, cx: &Context, _me: Object) -> Result {
        let (targets, points) = (self.targets.iter().copied(), std::hint::black_box(1));
        match self.way {
            Way::Message => targets.for_each(|target| cx.send(target, Damage { points })),
            Way::Patch => targets.for_each(|target| cx.patch(target, move |it: &mut Health| it.points -= points)),
            Way::PatchOfPart => targets.for_each(|target| cx.patch(target, move |it: &mut Points| it.points -= points)),
            Way::Get => {
                let mut armor = 0;
                for target in targets {
                    armor += i64::from(cx.get::<Health>(target)?.armor);
                }
                cx.resource_mut::<Tally>()?.armor += armor;
            }
            Way::GetFromQuery => {
                let healths = cx.query::<&Health>()?;
                let armor: i64 = targets.filter_map(|target| healths.get(target)).map(|it| i64::from(it.armor)).sum();
                cx.resource_mut::<Tally>()?.armor += armor;
            }
        }
        Ok(())
    }
}
