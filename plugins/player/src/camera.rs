//! The camera behind the player.

use kumiki::prelude::*;

/// Follows an object from behind and above. The axis `look` orbits the camera.
#[behavior]
#[derive(Default)]
struct Follow {
    target: Object,
    /// The offset from the target to the camera, before `yaw` is applied.
    offset: Vec3,
    /// The rotation about the target, in degrees.
    yaw: f32,
    /// The point that the camera looks at, which trails the target.
    focus: Vec3,
}

impl Behavior for Follow {
    // A late update, so that physics and the player have already moved the target.
    fn late_update(&mut self, cx: &Context, me: Object) -> Result {
        let Ok(target) = cx.world_transform(self.target) else { return Ok(()) };
        self.yaw -= cx.input().axis_2d("look").x * 140.0 * cx.delta();
        // It does not follow a fall into the sea.
        let goal = target.position.with_y(target.position.y.max(0.0) + 1.2);
        self.focus = self.focus.lerp(goal, 1.0 - (-6.0 * cx.delta()).exp());
        let eye = self.focus + Quat::from_rotation_y(self.yaw.to_radians()) * self.offset;
        *cx.get_mut::<Transform>(me)? = Transform::at(eye).looking_at(self.focus);
        Ok(())
    }
}

/// Converts a stick direction, relative to the camera, to a direction on the ground.
pub fn on_the_ground(cx: &Context, stick: Vec2) -> Result<Vec3> {
    let yaw = cx.query::<&Follow>()?.iter().next().map_or(0.0, |follow| follow.yaw);
    Ok(Quat::from_rotation_y(yaw.to_radians()) * vec3(stick.x, 0.0, -stick.y))
}
