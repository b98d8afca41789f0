//! Builds a hierarchy of an awkward shape, uses it, and destroys it: one step in each frame.

use kumiki::prelude::*;

kumiki::plugin!();

#[derive(Clone, Copy, Default, PartialEq, Field)]
enum Shape {
    /// No parents, so the objects are destroyed one by one from the front.
    #[default]
    Row,
    /// The first is the parent of all others.
    Brood,
    /// Each is the child of the one before.
    Chain,
}

#[resource]
#[derive(Default)]
struct Tally {
    /// The sum of the world positions.
    height: f64,
    dying: u64,
}

#[behavior]
#[derive(Default)]
struct Member {}

impl Behavior for Member {
    fn update(&mut self, _cx: &Context, _me: Object) -> Result {
        Ok(())
    }
}

#[behavior]
#[derive(Default)]
struct Spawner {
    count: usize,
    shape: Shape,
    step: u32,
    members: Vec<Object>,
}

impl Behavior for Spawner {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        let mut tally = cx.resource_mut::<Tally>()?;
        let roots = if self.shape == Shape::Row { self.count } else { 1 };
        match self.step % 5 {
            0 => self.build(cx, cx.layer_of(me)?),
            1 => {
                for &member in &self.members {
                    tally.height += f64::from(cx.world_transform(member)?.position.y);
                }
            }
            step @ (2 | 3) => self.members[..roots].iter().for_each(|&root| cx.set_active(root, step == 3)),
            _ => {
                self.members[..roots].iter().for_each(|&root| _ = cx.destroy(root));
                tally.dying += self.members.drain(..).rev().filter(|&member| cx.is_dying(member)).count() as u64;
            }
        }
        self.step += 1;
        Ok(())
    }
}

impl Spawner {
    fn build(&mut self, cx: &Context, layer: Layer) {
        for _ in 0..self.count {
            let member = cx.spawn(layer, "member", (Transform::at(Vec3::Y), Member {}));
            let parent = match self.shape {
                Shape::Row => None,
                Shape::Brood => self.members.first(),
                Shape::Chain => self.members.last(),
            };
            parent.inspect(|&&parent| cx.set_parent(member, parent));
            self.members.push(member);
        }
    }
}
