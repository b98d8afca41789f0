//! What a plugin hands over whole in every frame, and the time that a job's result takes.
//!
//! Both sides have their data ready, so only handing it over and submitting it are timed. Waiting for the GPU is not.

#[path = "../../plugins/streams/src/content.rs"]
mod content;

use std::time::Duration;

use bytemuck::cast_slice;
use kumiki::Field;
use kumiki_host::Canvas;
use wgpu::{BufferUsages, VertexFormat, VertexStepMode};

use super::bare_wgpu::{COLOR, SIDE, covered_pixels, open_device, target};
use crate::harness::Harness;
use crate::table::{Row, Target};
use crate::timing::{FRAME_MILLISECONDS, best_times, time};

const COUNT: u32 = 100_000;
const FRAMES: u32 = 40;
const SHADER: &str = "
    @vertex fn mesh(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> @builtin(position) vec4f {
        return vec4f(position.xy, 0.5, 1.0);
    }
    @vertex fn sprite(@builtin(vertex_index) corner: u32, @location(0) place: vec4f) -> @builtin(position) vec4f {
        return vec4f(place.xy + (vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5) * 0.005, 0.5, 1.0);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(1.0); }
";

pub fn mesh() -> Vec<Row> {
    let mesh = content::mesh(COUNT);
    let (positions, normals) =
        (mesh.positions.iter().map(|it| it.to_array()), mesh.normals.iter().map(|it| it.to_array()));
    let (positions, normals): (Vec<_>, Vec<_>) = (positions.collect(), normals.collect());
    let uvs: Vec<_> = mesh.uvs.iter().map(|it| it.to_array()).collect();
    let vertices = [
        (cast_slice(&positions), 12, VertexFormat::Float32x3),
        (cast_slice(&normals), 12, VertexFormat::Float32x3),
        (cast_slice(&uvs), 8, VertexFormat::Float32x2),
    ];
    let bare = bare("mesh", VertexStepMode::Vertex, &vertices, &mesh.indices, 1);
    let object = format!("Model.path = '@mesh'\nstreams.Spawner.vertices = {COUNT}");
    vec![compare("replacing a mesh, against bare wgpu", 1.5, &object, bare)]
}

pub fn sprites() -> Vec<Row> {
    let numbers = |it: kumiki::SpriteInstance| {
        [&it.position.extend(it.rotation).to_array()[..], &it.size.extend(0.0).to_array(), &it.color.to_array()]
            .concat()
    };
    let instances: Vec<f32> = content::sprites(COUNT).into_iter().flat_map(numbers).collect();
    let vertices = [(cast_slice(&instances), 44, VertexFormat::Float32x4)];
    let bare = bare("sprite", VertexStepMode::Instance, &vertices, &[0, 1, 2, 2, 1, 3], instances.len() as u32 / 11);
    vec![compare("sprites from a slice, against bare wgpu", 1.3, &format!("streams.Spawner.sprites = {COUNT}"), bare)]
}

pub fn jobs() -> Vec<Row> {
    #[derive(Default, Field)]
    struct Spawner {
        finished_jobs: u32,
    }
    let mut harness = Harness::new("streams", "has_jobs = true");
    harness.step();
    for _ in 0..120 {
        std::thread::sleep(Duration::from_secs_f64(FRAME_MILLISECONDS / 1000.0));
        harness.step();
    }
    let finished = harness.components::<Spawner>("streams.Spawner")[0].finished_jobs;
    let (measured, detail) =
        (120.0 / f64::from(finished), format!("{finished} in a row, in 120 frames at 60 a second"));
    vec![Row { what: "an empty job's round trip", target: Target::AtMost(1.0), measured, unit: " frames", detail }]
}

fn compare(what: &'static str, limit: f64, object: &str, mut bare: impl FnMut() -> (Duration, usize)) -> Row {
    let camera = "Transform.position = [0, 0, 5]\nCamera = { projection = 'orthographic', height = 2 }\nAmbientLight.intensity = 1";
    let mut harness =
        Harness::with_objects("streams", &format!("[[object]]\n{camera}\n[[object]]\nTransform = {{}}\n{object}\n"));
    let mut canvas = Canvas::new(SIDE, SIDE).unwrap();
    let mut ours = || {
        let taken = harness.step() + time(|| canvas.draw(&mut harness.game, 0.5).unwrap());
        canvas.read().unwrap();
        taken
    };
    let [ours, theirs] = best_times(FRAMES, [&mut ours, &mut || bare().0]);
    harness.assert_no_problems();
    let (image, expected) = (canvas.read().unwrap(), bare().1);
    let covered = (0..SIDE * SIDE).filter(|index| image.pixel(index % SIDE, index / SIDE) != image.pixel(0, 0)).count();
    assert!(expected > 1000 && covered.abs_diff(expected) < expected / 5, "{covered} pixels against {expected}");
    let detail = format!("{:.0} µs, checked for NaN; bare {:.0}", ours / 1e3, theirs / 1e3);
    Row { what, target: Target::AtMost(limit), measured: ours / theirs, unit: "x", detail }
}

/// Returns a function that uploads and draws all the data, and gives its time and the pixels covered.
fn bare<'a>(
    entry: &str,
    step_mode: VertexStepMode,
    vertices: &'a [(&'a [u8], u64, VertexFormat)],
    indices: &'a [u32],
    instances: u32,
) -> impl FnMut() -> (Duration, usize) + use<'a> {
    let (device, queue) = open_device();
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let attributes = (0..)
        .zip(vertices)
        .map(|(shader_location, it)| [wgpu::VertexAttribute { format: it.2, offset: 0, shader_location }]);
    let attributes: Vec<_> = attributes.collect();
    let layouts = vertices.iter().zip(&attributes);
    let layouts =
        layouts.map(|(it, attributes)| Some(wgpu::VertexBufferLayout { array_stride: it.1, step_mode, attributes }));
    let (buffers, targets) = (&layouts.collect::<Vec<_>>(), &[Some(COLOR.into())]);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: wgpu::MultisampleState { count: 4, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    });
    let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::COPY_DST;
    let buffer = |bytes: &[u8]| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.len() as u64,
            usage,
            mapped_at_creation: false,
        })
    };
    let data: Vec<_> =
        vertices.iter().map(|it| it.0).chain([cast_slice(indices)]).map(|bytes| (buffer(bytes), bytes)).collect();
    let [multisampled, output] = [4, 1].map(|samples| target(&device, SIDE, SIDE, COLOR, samples));
    move || {
        let taken = time(|| {
            data.iter().for_each(|(buffer, bytes)| queue.write_buffer(buffer, 0, bytes));
            let mut encoder = device.create_command_encoder(&Default::default());
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard };
            let color = wgpu::RenderPassColorAttachment {
                view: &multisampled,
                depth_slice: None,
                resolve_target: Some(&output),
                ops,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            (0..)
                .zip(&data[..vertices.len()])
                .for_each(|(slot, (buffer, _))| pass.set_vertex_buffer(slot, buffer.slice(..)));
            pass.set_index_buffer(data[vertices.len()].0.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..indices.len() as u32, 0, 0..instances);
            drop(pass);
            queue.submit([encoder.finish()]);
        });
        (taken, covered_pixels(&device, &queue, &output))
    }
}
