//! Two small behaviors. The benchmarks load copies of this library that have other numbers in their name.

use kumiki::prelude::*;

kumiki::plugin!();

#[behavior]
#[derive(Default)]
struct Walker {
    velocity: Vec3,
}

impl Behavior for Walker {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        cx.get_mut::<Transform>(me)?.position += self.velocity * cx.delta();
        Ok(())
    }
}

#[behavior]
#[derive(Default)]
struct Backer {
    velocity: Vec3,
}

impl Behavior for Backer {
    fn update(&mut self, cx: &Context, me: Object) -> Result {
        cx.get_mut::<Transform>(me)?.position -= self.velocity * cx.delta();
        Ok(())
    }
}
