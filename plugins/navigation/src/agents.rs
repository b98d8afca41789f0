//! Objects that walk to a goal.

use kumiki::prelude::*;

use crate::avoidance::{Walker, avoid};
use crate::layers::Meshes;
use crate::mesh::{Location, PolygonMesh, flat};

/// Something that has moved farther than this in a frame is looked for on the whole mesh.
const JUMP_DISTANCE: f32 = 1.0;

/// Walks the object to a goal, around obstacles and other agents. It drives a `physics.Character` if it has one.
#[component]
#[derive(Clone, Copy)]
pub struct Agent {
    /// The point to go to, in world space.
    pub target: Option<Vec3>,
    /// The object to go to instead, wherever it moves.
    pub follow: Object,
    /// In units per second.
    pub speed: f32,
    /// How fast it turns its −Z the way it walks, in degrees per second. At 0 it does not turn.
    pub turn_speed: f32,
    /// The room that other agents leave it. At 0 it avoids none, and none avoids it.
    pub radius: f32,
    /// It stops this far from its goal.
    pub stop_distance: f32,
    /// If false, the plugin only sets `velocity`, and the game moves the object.
    pub moves: bool,
    /// Set by the plugin: its horizontal velocity.
    #[field(runtime)]
    pub velocity: Vec3,
    /// Set by the plugin.
    #[field(runtime)]
    pub state: AgentState,
}

impl Default for Agent {
    fn default() -> Self {
        let (target, follow, velocity, state) = Default::default();
        Self {
            target,
            follow,
            speed: 3.0,
            turn_speed: 720.0,
            radius: 0.5,
            stop_distance: 0.1,
            moves: true,
            velocity,
            state,
        }
    }
}

/// What an `Agent` is doing.
#[derive(Clone, Copy, Default, PartialEq, Eq, Field)]
pub enum AgentState {
    /// It has no goal, or there is no mesh yet.
    #[default]
    Idle,
    /// It is on its way.
    Moving,
    /// It is within `stop_distance` of the point of the mesh that is nearest to its goal.
    Arrived,
    /// It has come as near as it can, and goes on when a way opens.
    Blocked,
}

/// Sent to an agent whenever its state becomes `Arrived`.
#[message]
#[derive(Default)]
pub struct Arrived {}

#[component(of = "physics.Character")]
#[derive(Default)]
struct Character {
    velocity: Vec3,
}

/// An agent's way over the current mesh.
#[derive(Default, Field)]
pub struct Route {
    own: Tracked,
    goal: Tracked,
    /// From the agent's polygon on.
    pub corridor: Vec<usize>,
}

/// A moving point, and where it is on the mesh.
#[derive(Default, Field)]
struct Tracked {
    point: Vec3,
    location: Option<Location>,
}

impl Tracked {
    fn update(&mut self, mesh: &PolygonMesh, point: Vec3) -> Option<Location> {
        if self.location.is_none() || point != self.point {
            let near =
                self.location.filter(|_| point.distance(self.point) < JUMP_DISTANCE).map(|it| mesh.slide(it, point));
            // Away from the mesh, or high above it, another polygon may have become the nearest.
            let is_on_it =
                |it: &Location| flat(it.point - point).length() < 0.01 && (-0.5..2.0).contains(&(point.y - it.point.y));
            *self = Self { point, location: near.filter(is_on_it).or_else(|| mesh.locate(point)) };
        }
        self.location
    }
}

impl Route {
    /// The corners that are still ahead, after the agent's own place.
    pub fn points(&self, mesh: &PolygonMesh) -> impl Iterator<Item = Vec3> {
        let ends = self.own.location.zip(self.goal.location).zip(self.corridor.last());
        ends.into_iter().flat_map(move |((own, goal), &last)| {
            [own.point].into_iter().chain(mesh.corners(
                &self.corridor,
                own.point,
                mesh.polygons[last].nearest(goal.point),
            ))
        })
    }

    /// Returns the agent's state, and the velocity that it wants.
    fn plan(
        &mut self,
        mesh: &PolygonMesh,
        agent: &Agent,
        own: Location,
        goal: Option<Vec3>,
        delta: f32,
    ) -> (AgentState, Vec3) {
        let before = self.goal.location.map(|it| it.polygon);
        let Some(goal) = goal.and_then(|goal| self.goal.update(mesh, goal)) else {
            self.corridor.clear();
            return (AgentState::Idle, Vec3::ZERO);
        };
        match self.corridor.iter().position(|&it| it == own.polygon).filter(|_| before == Some(goal.polygon)) {
            Some(passed) => _ = self.corridor.drain(..passed),
            None => self.corridor = mesh.corridor(own, goal).0,
        }
        let (mut left, mut last, mut ahead) = (-agent.stop_distance, own.point, None);
        for corner in self.points(mesh).skip(1) {
            left += flat(corner - std::mem::replace(&mut last, corner)).length();
            ahead = ahead.or((corner - own.point).with_y(0.0).try_normalize());
            if left > agent.speed * delta {
                break;
            }
        }
        match (left > 1e-3, self.corridor.last() == Some(&goal.polygon)) {
            (true, _) => (AgentState::Moving, ahead.unwrap_or_default() * agent.speed.min(left / delta)),
            (false, true) => (AgentState::Arrived, Vec3::ZERO),
            (false, false) => (AgentState::Blocked, Vec3::ZERO),
        }
    }
}

#[processor(apply_patches, before = "physics.step")]
fn walk(cx: &Context, meshes: &mut Meshes, mut agents: Query<(Object, &mut Agent)>) -> Result {
    let Some(state) = cx.layer().and_then(|layer| meshes.layers.get_mut(&layer)) else { return Ok(()) };
    state.routes.retain(|&object, _| agents.get_mut(object).is_some());
    let (Some(mesh), delta @ 1e-6..) = (&state.mesh, cx.delta()) else { return Ok(()) };
    let (mut placed, mut walkers) = (Vec::new(), Vec::new());
    for (object, agent) in &mut agents {
        repair(cx, object, agent);
        let (Ok(place), route) = (cx.world_transform(object), state.routes.entry(object).or_default()) else {
            continue;
        };
        let Some(own) = route.own.update(mesh, place.position) else { continue };
        let goal = cx.world_transform(agent.follow).ok().map(|it| it.position).or(agent.target);
        let (now, wanted) = route.plan(mesh, agent, own, goal, delta);
        if std::mem::replace(&mut agent.state, now) != now && now == AgentState::Arrived {
            cx.send(object, Arrived {});
        }
        walkers.push(Walker {
            position: place.position.with_y(own.point.y),
            velocity: agent.velocity,
            wanted,
            radius: agent.radius,
            speed: agent.speed,
        });
        placed.push((object, agent, place.position, own));
    }
    for ((object, agent, position, own), velocity) in placed.into_iter().zip(avoid(&walkers, delta)) {
        if velocity == Vec3::ZERO && agent.velocity == Vec3::ZERO {
            continue;
        }
        let next = mesh.slide(own, own.point + velocity * delta).point;
        agent.velocity = if velocity == Vec3::ZERO {
            velocity
        } else {
            ((next - position).with_y(0.0) / delta).clamp_length_max(agent.speed)
        };
        if agent.moves {
            step(cx, object, agent, next.y - own.point.y)?;
        }
    }
    Ok(())
}

fn step(cx: &Context, object: Object, agent: &Agent, rise: f32) -> Result {
    let parent = cx.parent(object).and_then(|parent| cx.world_transform(parent).ok()).unwrap_or(Transform::IDENTITY);
    let (velocity, mut transform) = (agent.velocity, cx.get_mut::<Transform>(object)?);
    if cx.has::<Character>(object) {
        cx.patch(object, move |character: &mut Character| character.velocity = velocity);
    } else {
        transform.position += parent.rotation.inverse() * (velocity * cx.delta()).with_y(rise) / parent.scale;
    }
    if agent.state == AgentState::Moving && agent.turn_speed > 0.0 && velocity.length() > 0.1 * agent.speed {
        let facing = parent.rotation.inverse() * Quat::from_rotation_y((-velocity.x).atan2(-velocity.z));
        transform.rotation = transform.rotation.rotate_towards(facing, agent.turn_speed.to_radians() * cx.delta());
    }
    Ok(())
}

/// Reports a number that makes no sense, and resets it.
fn repair(cx: &Context, object: Object, agent: &mut Agent) {
    let Agent { speed, turn_speed, radius, stop_distance, target, velocity, .. } = agent;
    for (field, value) in
        [("speed", speed), ("turn_speed", turn_speed), ("radius", radius), ("stop_distance", stop_distance)]
    {
        if !(0.0..=1e6).contains(value) {
            error!(
                "`Agent.{field}` of `{}` was {}, and is now 0; it must be from 0 to 1,000,000",
                cx.name(object).unwrap_or_default(),
                std::mem::take(value)
            );
        }
    }
    if let Some(point) = target.take_if(|point| !point.is_finite()) {
        error!(
            "`Agent.target` of `{}` was {point}, and is now unset; it must be finite",
            cx.name(object).unwrap_or_default()
        );
    }
    *velocity = if velocity.is_finite() { *velocity } else { Vec3::ZERO };
}
