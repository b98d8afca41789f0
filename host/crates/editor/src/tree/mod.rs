//! The hierarchy panel: the layers and their objects. Only the visible rows are laid out.

mod scan;

use egui::{
    Align2, DragAndDrop, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, TextStyle, Ui, pos2, vec2,
};
use foldhash::HashSet;
use kumiki::{Layer, Object};
use kumiki_runtime::Game;
use kumiki_runtime::editing::Action;
use kumiki_scene::Instances;
use kumiki_scene::editing::Placement;
use kumiki_world::World;
use scan::Scan;
pub use scan::Search;

use crate::commands::{Command, show_menu};
use crate::panels::assets::{DraggedAsset, object_for};
use crate::request::Request;
use crate::test_ids::{self, TestId};
use crate::theme::{ACCENT, PREFAB, RAISED, ROW_HEIGHT};

const INDENT: f32 = 14.0;
/// Deeper rows are not indented further, or they would leave the panel.
const MAX_INDENT_DEPTH: u32 = 10;

/// What a row stands for. It is also the payload of a dragged row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Resources,
    Layer(Layer),
    Object(Object),
}

impl Item {
    /// Tells items apart for egui, and stays the same when the scene is built again.
    pub fn salt(self, game: &Game) -> String {
        let world = game.simulation.world();
        match self {
            Self::Object(object) if game.simulation.is_editing() => title(world, object),
            Self::Layer(layer) => world.layers[layer].name.clone(),
            item => format!("{item:?}"),
        }
    }
}

#[derive(Clone, Copy)]
struct Row {
    item: Item,
    depth: u32,
}

#[derive(Default)]
pub struct Tree {
    typed: String,
    search: Search,
    scan: Scan,
    rows: Vec<Row>,
    /// The layer order that the rows were built for.
    layers: Vec<Layer>,
    /// The layers whose objects are hidden, by name.
    folded: HashSet<String>,
    /// Makes the next rendered frame scan the whole world instead of one batch.
    needs_full_scan: bool,
    /// A row to bring into view.
    scroll_to: Option<Object>,
}

impl Tree {
    pub fn refresh(&mut self) {
        self.needs_full_scan = true;
    }

    /// Expands the object's ancestors, and scrolls to its row.
    pub fn reveal(&mut self, game: &mut Game, object: Object) {
        let world = game.simulation.world();
        game.workspace.expanded.extend(world.self_and_ancestors(object).skip(1));
        if let Some(layer) = world.self_and_ancestors(object).last().and_then(|root| world.layer_of(root)) {
            self.folded.remove(&world.layers[layer].name);
        }
        (self.scroll_to, self.needs_full_scan) = (Some(object), true);
    }

    /// `current` is the item that the details show.
    pub fn show(&mut self, ui: &mut Ui, game: &mut Game, current: Option<Item>, out: &mut Vec<Request>) {
        ui.horizontal(|ui| {
            let button = ui.button("+ Add").test_id("add object");
            egui::Popup::menu(&button).show(|ui| show_menu(ui, game, "Add", out));
            let text = format!("{} ({})", game.simulation.scene(), game.simulation.world().objects.count());
            ui.add(egui::Label::new(text).truncate());
        });
        let field = TextEdit::singleline(&mut self.typed).hint_text("Search names and components");
        if ui.add(field.desired_width(f32::INFINITY)).test_id("search").changed() {
            self.search = Search::new(&self.typed);
            self.refresh();
        }
        self.update_rows(game.simulation.world(), &mut game.workspace.expanded);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(2.0);
        let scroll_to = self.scroll_to.take().map(Item::Object);
        let scroll_to = scroll_to.and_then(|scroll_to| self.rows.iter().position(|row| row.item == scroll_to));
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.rows.len(),
            |ui, range| {
                if let Some(index) = scroll_to {
                    let top = ui.cursor().min + vec2(0.0, (index as f32 - range.start as f32) * ROW_HEIGHT);
                    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
                }
                for index in range {
                    self.show_row(ui, game, index, current, out);
                }
            },
        );
    }

    fn update_rows(&mut self, world: &World, open: &mut HashSet<Object>) {
        let needs_full_scan = std::mem::take(&mut self.needs_full_scan) || self.layers != world.layers.order();
        if !(self.scan.advance(world, &self.search, open, needs_full_scan) || needs_full_scan) {
            return;
        }
        open.retain(|&object| world.objects.is_alive(object));
        self.layers = world.layers.order().to_vec();
        self.rows.clear();
        self.rows.push(Row { item: Item::Resources, depth: 0 });
        let mut by_layer = self.scan.found.chunk_by(|a, b| a.rank.0 == b.rank.0).peekable();
        let mut stack = Vec::new();
        for (index, &layer) in self.layers.iter().enumerate() {
            self.rows.push(Row { item: Item::Layer(layer), depth: 0 });
            let found = by_layer
                .next_if(|found| found[0].rank.0 == index)
                .filter(|_| !self.folded.contains(&world.layers[layer].name));
            for root in found.into_iter().flatten().filter(|found| found.parent.is_none()) {
                stack.push((root.object, 1));
                while let Some((object, depth)) = stack.pop() {
                    self.rows.push(Row { item: Item::Object(object), depth });
                    if self.search.is_empty() && open.contains(&object) {
                        let first = stack.len();
                        let children = world.children(object);
                        stack.extend(children.map(|child| (child, depth + 1)));
                        stack[first..].reverse();
                    }
                }
            }
        }
    }

    fn show_row(&mut self, ui: &mut Ui, game: &mut Game, index: usize, current: Option<Item>, out: &mut Vec<Request>) {
        let (Row { item, depth }, world) = (self.rows[index], game.simulation.world());
        let (text, is_enabled, is_open) = match item {
            Item::Object(object) => {
                let can_open = self.search.is_empty() && world.first_child(object).is_some();
                (
                    title(world, object),
                    world.is_active(object),
                    can_open.then(|| game.workspace.expanded.contains(&object)),
                )
            }
            Item::Layer(layer) => {
                let state = &world.layers[layer];
                (format!("Layer {}", state.name), state.settings.draw, Some(!self.folded.contains(&state.name)))
            }
            Item::Resources => ("Resources".to_owned(), true, None),
        };
        // The id comes from the item, not the row index, so that a click survives rows being added or removed above it.
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.make_persistent_id(item), Sense::CLICK | Sense::DRAG);
        let response = response.test_id(format_args!("row {text}"));
        let (visuals, painter) = (ui.visuals(), ui.painter());
        let is_selected =
            current == Some(item) || matches!(item, Item::Object(object) if game.selection().contains(&object));
        let fill = match is_selected {
            true => Some(visuals.selection.bg_fill),
            false if response.hovered() => Some(visuals.widgets.inactive.bg_fill),
            false => (depth == 0).then_some(RAISED),
        };
        if let Some(fill) = fill {
            painter.rect_filled(rect.shrink2(vec2(0.0, 0.5)), 3.0, fill);
        }
        let instance =
            if let Item::Object(it) = item { game.simulation.subsystem::<Instances>().prefab_of(it) } else { None };
        let color = if instance.is_some() && !is_selected { PREFAB } else { visuals.widgets.inactive.text_color() };
        let (color, font) =
            (color.gamma_multiply(if is_enabled { 1.0 } else { 0.5 }), TextStyle::Body.resolve(ui.style()));
        let arrow = pos2(rect.left() + 9.0 + INDENT * depth.min(MAX_INDENT_DEPTH) as f32, rect.center().y);
        let arrow = Rect::from_center_size(arrow, vec2(18.0, ROW_HEIGHT));
        painter.text(arrow.right_center(), Align2::LEFT_CENTER, &text, font.clone(), color);
        if let Some(is_open) = is_open {
            painter.text(arrow.center(), Align2::CENTER_CENTER, if is_open { "▾" } else { "▸" }, font, color);
            test_ids::add(ui.ctx(), format!("open {text}"), arrow);
        }
        response.dnd_set_drag_payload(item);
        out.extend(self.take_drop(ui, game, &response, index, arrow.right()));
        response.context_menu(|ui| show_menu(ui, game, "Edit", out));
        let is_on_arrow = is_open.is_some() && response.interact_pointer_pos().is_some_and(|at| arrow.contains(at));
        if response.clicked() && is_on_arrow {
            match item {
                Item::Layer(it) => {
                    _ = self.folded.remove(&world.layers[it].name) || self.folded.insert(world.layers[it].name.clone())
                }
                Item::Object(it) => _ = game.workspace.expanded.remove(&it) || game.workspace.expanded.insert(it),
                Item::Resources => {}
            }
            self.needs_full_scan = true;
        } else if response.clicked() || (response.secondary_clicked() && !is_selected) {
            out.push(self.selection_by_click(ui, game, index, current));
            out.extend((response.double_clicked() && depth > 0).then(|| Command::Focus.into()));
        }
    }

    /// Ctrl adds or removes the row, and Shift selects a range.
    fn selection_by_click(&self, ui: &Ui, game: &Game, index: usize, current: Option<Item>) -> Request {
        let (keys, last) =
            (ui.input(|input| input.modifiers), self.rows.iter().position(|row| Some(row.item) == current));
        match (self.rows[index].item, last) {
            (Item::Resources, _) => Request::SelectOther(None),
            (Item::Layer(layer), _) => Request::SelectOther(Some(layer)),
            (Item::Object(object), _) if keys.command => Request::Select(toggled(game.selection(), object)),
            (Item::Object(_), Some(last)) if keys.shift => {
                let rows = self.rows[last.min(index)..=last.max(index)].iter();
                let mut objects: Vec<Object> =
                    rows.filter_map(|row| if let Item::Object(it) = row.item { Some(it) } else { None }).collect();
                (index > last).then(|| objects.reverse());
                Request::Select(objects)
            }
            (Item::Object(object), _) => Request::Select(vec![object]),
        }
    }

    /// What is dropped on the middle of a row becomes its child, and on its edge its sibling.
    fn take_drop(&self, ui: &Ui, game: &Game, response: &Response, index: usize, left: f32) -> Option<Request> {
        let (Row { item, depth }, world, rect) = (self.rows[index], game.simulation.world(), response.rect);
        let (dragged, asset) = (response.dnd_hover_payload::<Item>(), response.dnd_hover_payload::<DraggedAsset>());
        (dragged.as_deref().is_some_and(|dragged| *dragged != item) || asset.is_some()).then_some(())?;
        let height = (ui.input(|input| input.pointer.latest_pos())?.y - rect.top()) / rect.height();
        let edge = [(height < 0.25, rect.top()), (height > 0.75, rect.bottom())]
            .into_iter()
            .find(|it| it.0 && depth > 0 && dragged.is_some());
        let place = match (item, edge) {
            (Item::Resources, _) => return None,
            (Item::Layer(layer), _) => Placement { layer, ..Placement::default() },
            (Item::Object(object), None) => {
                Placement { layer: world.layer_of(object)?, parent: Some(object), before: None }
            }
            (Item::Object(object), Some(_)) => {
                let next =
                    self.rows[index + 1..].iter().find(|row| row.depth <= depth).filter(|row| row.depth == depth);
                let next = if let Some(Row { item: Item::Object(next), .. }) = next { *next } else { Object::NONE };
                Placement {
                    layer: world.layer_of(object)?,
                    parent: world.parent(object),
                    before: Some(if height < 0.5 { object } else { next }),
                }
            }
        };
        match edge {
            Some((_, y)) => _ = ui.painter().hline(left..=rect.right(), y, Stroke::new(2.0, ACCENT)),
            None => _ = ui.painter().rect_stroke(rect, 3.0, Stroke::new(1.5, ACCENT), StrokeKind::Inside),
        }
        ui.input(|input| input.pointer.any_released()).then(|| DragAndDrop::clear_payload(ui.ctx()))?;
        Some(match (dragged.as_deref(), asset) {
            (Some(&Item::Object(object)), _) => {
                let objects = if game.selection().contains(&object) { game.selection().to_vec() } else { vec![object] };
                Request::on(game, "rearrange", &objects, [Action::Move(objects.clone(), place)])
            }
            (Some(&Item::Layer(layer)), _) => Request::Act(
                "reorder the layers".to_owned(),
                vec![Action::MoveLayer(layer, world.layers.place(place.layer)?)],
            ),
            (_, asset) => match object_for(&game.simulation, &asset?.0) {
                Ok(object) => crate::view::create(game, object, place),
                Err(error) => Request::Report(Err(error)),
            },
        })
    }
}

/// The selection with the object added, or removed if it is in it.
pub fn toggled(selection: &[Object], object: Object) -> Vec<Object> {
    selection
        .iter()
        .copied()
        .filter(|&it| it != object)
        .chain((!selection.contains(&object)).then_some(object))
        .collect()
}

/// An object's display name in lists.
pub fn title(world: &World, object: Object) -> String {
    match world.name(object) {
        None if object == Object::NONE => "none".to_owned(),
        None => "gone".to_owned(),
        Some("") => format!("#{}", object.index()),
        Some(name) => name.chars().take(80).map(|it| if it.is_control() { ' ' } else { it }).collect(),
    }
}
