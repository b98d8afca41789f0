// Views of the plugin `tilemap` 0.1.0, made by `kumiki bindings`.
// Keep only the fields that you use: a view is bound while all that it names exists.
// The defaults are the owner's in this version. A field that a view lacks takes the owner's too.

/// Cycles the `Sprite` of a tile object through its tile's animation.
#[kumiki::component(of = "tilemap.AnimatedTile")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnimatedTile {
    /// The image, the region and the seconds of each frame.
    pub frames: Vec<((kumiki::Asset, [u32; 4]), f32)>,
    pub time: f64,
}

/// A hash of what was last drawn for each layer.
#[kumiki::resource(of = "tilemap.Drawn")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Drawn {}

/// The plugin sends this to itself, to act at the commit, when the cameras have moved and the tiles have been set.
#[kumiki::message(of = "tilemap.Refresh")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Refresh {}

/// What the map's editor says about a map, a layer or an object.
#[kumiki::component(of = "tilemap.Properties")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    pub class: String,
    /// The width and height in pixels. An object is centered on its position, and a map hangs from its top left corner.
    pub size: kumiki::glam::Vec2,
    /// The corners of a polygon or a polyline, relative to the object.
    pub points: Vec<kumiki::glam::Vec2>,
    /// The custom properties that name no component.
    pub values: kumiki::IndexMap<String, kumiki::value::Value>,
}

/// A layer of tiles. Cells are counted from the map's top left, with Y down.
#[kumiki::component(of = "tilemap.Tiles")]
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tiles {
    /// The imported cells and tilesets.
    pub data: kumiki::Asset,
    /// Multiplies the tiles' colors.
    pub color: kumiki::Color,
    /// The cells that differ from `data`. Send `SetTile` to change one.
    pub changed: std::collections::BTreeMap<(i32, i32), u32>,
    /// These tiles, or values of an int grid, are not solid.
    pub passable: Vec<u32>,
    /// These are one-way platforms.
    pub one_way: Vec<u32>,
    /// The clock of the animated tiles.
    pub time: f64,
}

/// Send this to a layer's object to put a tile in a cell. Tile 0 empties it.
#[kumiki::message(of = "tilemap.SetTile")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SetTile {
    pub cell: kumiki::glam::IVec2,
    pub tile: u32,
}

/// `cx.data` copies its value, so each version of a layer is read once.
#[kumiki::resource(of = "tilemap.Cache")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cache {}

/// On a child of a layer, keeps a `physics.Collider` in the shape of its tiles, if that plugin is loaded.
#[kumiki::component(of = "tilemap.Walls")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Walls {
    /// Whether these are the one-way platforms.
    pub one_way: bool,
    /// A hash of what the collider was made from.
    pub made_from: u64,
}

/// The topmost tile in a cell, or 0. Its four highest bits say how it is flipped, as in Tiled.
#[kumiki::service(of = "tilemap.tile")]
#[allow(dead_code)]
pub fn tile(cx: &kumiki::ReadContext, layer: kumiki::Object, cell: kumiki::glam::IVec2) -> kumiki::Result<u32>;

/// The class and the properties of a tile.
#[kumiki::service(of = "tilemap.tile_info")]
#[allow(dead_code)]
pub fn tile_info(cx: &kumiki::ReadContext, layer: kumiki::Object, tile: u32) -> kumiki::Result<TileInfo>;

/// The cell at a point in world space.
#[kumiki::service(of = "tilemap.cell_at")]
#[allow(dead_code)]
pub fn cell_at(cx: &kumiki::ReadContext, layer: kumiki::Object, point: kumiki::glam::Vec2) -> kumiki::Result<kumiki::glam::IVec2>;

/// The center of a cell in world space.
#[kumiki::service(of = "tilemap.center_of")]
#[allow(dead_code)]
pub fn center_of(cx: &kumiki::ReadContext, layer: kumiki::Object, cell: kumiki::glam::IVec2) -> kumiki::Result<kumiki::glam::Vec2>;

#[derive(Clone, Debug, Default, PartialEq, kumiki::Field)]
pub struct TileInfo {
    /// Its class in Tiled, or the name of an int grid's value in LDtk.
    pub class: String,
    pub properties: kumiki::IndexMap<String, kumiki::value::Value>,
}
