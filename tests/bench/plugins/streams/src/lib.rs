//! Hands the engine a whole mesh, or all its sprites, in every frame. It also awaits one empty job after another.

mod content;
mod two_d;

use kumiki::prelude::*;

kumiki::plugin!();

#[behavior]
#[derive(Default)]
struct Spawner {
    vertices: u32,
    sprites: u32,
    has_jobs: bool,
    finished_jobs: u32,
    #[field(skip)]
    mesh: MeshData,
    #[field(skip)]
    instances: Vec<SpriteInstance>,
}

impl Behavior for Spawner {
    fn start(&mut self, cx: &Context, me: Object) -> Result {
        (self.mesh, self.instances) = (content::mesh(self.vertices), content::sprites(self.sprites));
        if self.has_jobs {
            cx.start(me, await_jobs());
        }
        cx.set_image(me, "@white", &ImageData::from_fn(1, 1, |_, _| [255; 4]))
    }

    fn update(&mut self, cx: &Context, me: Object) -> Result {
        if let Some(first) = self.mesh.positions.first_mut() {
            first.z -= 0.001;
            cx.set_mesh(me, "@mesh", &self.mesh)?;
        }
        if let Some(first) = self.instances.first_mut() {
            first.rotation += 0.001;
            cx.draw_sprites(me, &Sprite { path: "@white".into(), ..Sprite::default() }, &self.instances)?;
        }
        Ok(())
    }
}

#[job]
fn nothing(_: &Job) -> Result {
    Ok(())
}

#[kumiki::coroutine]
async fn await_jobs(co: Co) -> Result {
    loop {
        co.job(nothing()).await?;
        co.edit(|it: &mut Spawner| it.finished_jobs += 1)?;
    }
}
