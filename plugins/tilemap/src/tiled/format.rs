//! Tiled's JSON format. `xml` turns the XML formats into it.

use serde::Deserialize;
use serde_json::Value as Json;

fn one() -> f32 {
    1.0
}

fn yes() -> bool {
    true
}

#[derive(Deserialize)]
pub struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u16,
    pub tileheight: u16,
    pub layers: Vec<Layer>,
    /// Each is a [`Tileset`], or has the `source` of one.
    pub tilesets: Vec<Json>,
    #[serde(flatten)]
    pub options: MapOptions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MapOptions {
    pub class: String,
    pub renderorder: String,
    pub staggeraxis: String,
    pub staggerindex: String,
    pub hexsidelength: u16,
    pub parallaxoriginx: f32,
    pub parallaxoriginy: f32,
    pub properties: Vec<Property>,
}

#[derive(Deserialize)]
pub struct Layer {
    #[serde(default = "one")]
    pub opacity: f32,
    #[serde(default = "one")]
    pub parallaxx: f32,
    #[serde(default = "one")]
    pub parallaxy: f32,
    #[serde(default = "yes")]
    pub visible: bool,
    #[serde(flatten)]
    pub content: LayerContent,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LayerContent {
    pub name: String,
    pub r#type: String,
    pub class: String,
    pub offsetx: f32,
    pub offsety: f32,
    pub tintcolor: Option<String>,
    pub properties: Vec<Property>,
    pub layers: Vec<Layer>,
    pub width: u32,
    pub height: u32,
    pub compression: String,
    pub data: Option<Json>,
    pub chunks: Vec<Chunk>,
    pub draworder: String,
    /// Each is an [`Object`] once its template is filled in.
    pub objects: Vec<Json>,
    pub image: String,
    pub transparentcolor: Option<String>,
    pub repeatx: bool,
    pub repeaty: bool,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    pub id: u64,
    pub name: String,
    #[serde(alias = "type")]
    pub class: String,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub rotation: f32,
    pub gid: u32,
    pub visible: Option<bool>,
    pub ellipse: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub text: Option<Label>,
    pub properties: Vec<Property>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Label {
    pub text: String,
    pub pixelsize: Option<f32>,
    pub color: Option<String>,
    pub bold: bool,
    pub wrap: bool,
    pub halign: String,
    pub valign: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    pub name: String,
    pub tilewidth: u16,
    pub tileheight: u16,
    pub margin: u16,
    pub spacing: u16,
    pub image: String,
    pub transparentcolor: Option<String>,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    pub tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tile {
    pub id: u32,
    #[serde(alias = "type")]
    pub class: String,
    pub image: String,
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
    pub animation: Vec<Frame>,
    pub objectgroup: Shapes,
    pub properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Shapes {
    pub objects: Vec<Object>,
}

#[derive(Deserialize)]
pub struct Frame {
    pub tileid: u32,
    pub duration: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Property {
    pub name: String,
    pub r#type: String,
    pub value: Json,
}
