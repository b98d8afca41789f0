//! Forces and impulses.

use kumiki::prelude::*;

use crate::checks::check_position;
use crate::convert::ToRapier;
use crate::world::{World, Worlds};

/// Send this to a dynamic body, or to one of its colliders, to push it in the next step. All is in world space.
#[message]
#[derive(Clone, Copy, Default)]
pub struct Push {
    /// Acts for one frame, so send it in each.
    force: Vec3,
    /// Acts at once. It changes the velocity by itself divided by the mass.
    impulse: Vec3,
    /// Acts for one frame, about the world axes.
    torque: Vec3,
    /// Where the force and the impulse act. By default the center of mass, where they turn nothing.
    point: Option<Vec3>,
}

#[handler]
fn queue_push(cx: &Context, me: Object, push: &Push, worlds: &mut Worlds) -> Result {
    let Push { force, impulse, torque, point } = *push;
    [("`force`", force), ("`impulse`", impulse), ("`torque`", torque), ("`point`", point.unwrap_or_default())]
        .into_iter()
        .try_for_each(|(name, value)| check_position(name, value))?;
    worlds.layers.entry(cx.layer_of(me)?).or_default().pushes.push((me, *push));
    Ok(())
}

impl World {
    pub fn apply_pushes(&mut self, cx: &Context) {
        for index in 0..self.pushes.len() {
            let (object, Push { force, impulse, torque, point }) = self.pushes[index];
            let Some(handle) = self.body_of(cx, object) else { continue };
            let rapier = &mut *self.rapier;
            let (body, impulse) = (&mut rapier.bodies[handle], (impulse + force * cx.delta()).to_rapier());
            // A body that is new in this frame has no mass yet.
            body.recompute_mass_properties_from_colliders(&rapier.colliders);
            body.apply_impulse_at_point(impulse, point.map_or(body.center_of_mass(), ToRapier::to_rapier), true);
            body.apply_torque_impulse((torque * cx.delta()).to_rapier(), true);
        }
        self.pushes.clear();
    }
}
