//! The hierarchy panel: the layers and their objects. Only the visible rows are laid out.

mod scan;

use std::iter::successors;

use egui::{Align2, Rect, ScrollArea, Sense, TextEdit, TextStyle, Ui, pos2, vec2};
use foldhash::HashSet;
use kumiki::{Layer, Object};
use kumiki_world::World;
use scan::Scan;
pub use scan::Search;

use crate::Selection;
use crate::test_ids::{self, TestId};
use crate::theme::{RAISED, ROW_HEIGHT};

const INDENT: f32 = 14.0;
/// Deeper rows are not indented further, or they would leave the panel.
const MAX_INDENT_DEPTH: u32 = 10;

#[derive(Clone, Copy)]
struct Row {
    item: Selection,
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
    open: HashSet<Object>,
    folded: HashSet<Layer>,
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
    pub fn reveal(&mut self, world: &World, object: Object) {
        for above in world.self_and_ancestors(object).skip(1) {
            self.open.insert(above);
        }
        if let Some(layer) = world.self_and_ancestors(object).last().and_then(|root| world.layer_of(root)) {
            self.folded.remove(&layer);
        }
        (self.scroll_to, self.needs_full_scan) = (Some(object), true);
    }

    /// Returns the object whose row was double-clicked, if any.
    pub fn show(&mut self, ui: &mut Ui, world: &World, selection: &mut Selection) -> Option<Object> {
        let field = TextEdit::singleline(&mut self.typed).hint_text("Search names and components");
        if ui.add(field.desired_width(f32::INFINITY)).test_id("search").changed() {
            self.search = Search::new(&self.typed);
            self.refresh();
        }
        self.update_rows(world);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(2.0);
        let scroll_to = self.scroll_to.take().map(Selection::Object);
        let scroll_to = scroll_to.and_then(|scroll_to| self.rows.iter().position(|row| row.item == scroll_to));
        let mut double_clicked = None;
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
                    double_clicked = double_clicked.or(self.show_row(ui, world, self.rows[index], selection));
                }
            },
        );
        double_clicked
    }

    fn update_rows(&mut self, world: &World) {
        let needs_full_scan = std::mem::take(&mut self.needs_full_scan) || self.layers != world.layers.order();
        if !(self.scan.advance(world, &self.search, &self.open, needs_full_scan) || needs_full_scan) {
            return;
        }
        self.open.retain(|&object| world.objects.is_alive(object));
        self.layers = world.layers.order().to_vec();
        self.rows.clear();
        self.rows.push(Row { item: Selection::Resources, depth: 0 });
        let mut by_layer = self.scan.found.chunk_by(|a, b| a.rank.0 == b.rank.0).peekable();
        let mut stack = Vec::new();
        for (index, &layer) in self.layers.iter().enumerate() {
            self.rows.push(Row { item: Selection::Layer(layer), depth: 0 });
            let found = by_layer.next_if(|found| found[0].rank.0 == index).filter(|_| !self.folded.contains(&layer));
            for root in found.into_iter().flatten().filter(|found| found.parent.is_none()) {
                stack.push((root.object, 1));
                while let Some((object, depth)) = stack.pop() {
                    self.rows.push(Row { item: Selection::Object(object), depth });
                    if self.search.is_empty() && self.open.contains(&object) {
                        let first = stack.len();
                        let children = successors(world.first_child(object), |&child| world.next_sibling(child));
                        stack.extend(children.map(|child| (child, depth + 1)));
                        stack[first..].reverse();
                    }
                }
            }
        }
    }

    fn show_row(&mut self, ui: &mut Ui, world: &World, row: Row, selection: &mut Selection) -> Option<Object> {
        let (text, is_enabled, is_open) = match row.item {
            Selection::Object(object) => {
                let can_open = self.search.is_empty() && world.first_child(object).is_some();
                (title(world, object), world.is_active(object), can_open.then(|| self.open.contains(&object)))
            }
            Selection::Layer(layer) => {
                let state = &world.layers[layer];
                (format!("Layer {}", state.name), state.settings.draw, Some(!self.folded.contains(&layer)))
            }
            _ => ("Resources".to_owned(), true, None),
        };
        // The id comes from the item, not the row index, so that a click survives rows being added or removed above it.
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.make_persistent_id(row.item), Sense::CLICK);
        let response = response.test_id(format_args!("row {text}"));
        let (visuals, painter) = (ui.visuals(), ui.painter());
        let fill = match *selection == row.item {
            true => Some(visuals.selection.bg_fill),
            false if response.hovered() => Some(visuals.widgets.inactive.bg_fill),
            false => (row.depth == 0).then_some(RAISED),
        };
        if let Some(fill) = fill {
            painter.rect_filled(rect.shrink2(vec2(0.0, 0.5)), 3.0, fill);
        }
        let color = if is_enabled { visuals.widgets.inactive.text_color() } else { visuals.weak_text_color() };
        let font = TextStyle::Body.resolve(ui.style());
        let arrow = pos2(rect.left() + 9.0 + INDENT * row.depth.min(MAX_INDENT_DEPTH) as f32, rect.center().y);
        let arrow = Rect::from_center_size(arrow, vec2(18.0, ROW_HEIGHT));
        painter.text(arrow.right_center(), Align2::LEFT_CENTER, &text, font.clone(), color);
        if let Some(is_open) = is_open {
            painter.text(arrow.center(), Align2::CENTER_CENTER, if is_open { "▾" } else { "▸" }, font, color);
            test_ids::add(ui.ctx(), format!("open {text}"), arrow);
        }
        let is_on_arrow = is_open.is_some() && response.interact_pointer_pos().is_some_and(|at| arrow.contains(at));
        match row.item {
            _ if !response.clicked() => {}
            Selection::Layer(layer) if is_on_arrow => _ = self.folded.remove(&layer) || self.folded.insert(layer),
            Selection::Object(object) if is_on_arrow => _ = self.open.remove(&object) || self.open.insert(object),
            item => *selection = item,
        }
        self.needs_full_scan |= response.clicked() && is_on_arrow;
        row.item.object().filter(|_| response.double_clicked() && !is_on_arrow)
    }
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
