//! The layers and their objects. Only the rows in view are laid out.

mod survey;

use std::iter::successors;

use egui::{Align2, Rect, ScrollArea, Sense, TextEdit, TextStyle, Ui, pos2, vec2};
use foldhash::HashSet;
use kumiki::{Layer, Object};
use kumiki_world::World;
pub use survey::Search;
use survey::Survey;

use crate::Selection;
use crate::landmarks::{self, Landmark};
use crate::theme::{RAISED, ROW_HEIGHT};

const INDENT: f32 = 14.0;
/// Deeper rows are not indented further, or they would leave the panel.
const DEEPEST: u32 = 10;

#[derive(Clone, Copy)]
struct Row {
    subject: Selection,
    depth: u32,
}

#[derive(Default)]
pub struct Tree {
    typed: String,
    search: Search,
    survey: Survey,
    rows: Vec<Row>,
    /// The layers that the rows were made for.
    layers: Vec<Layer>,
    open: HashSet<Object>,
    folded: HashSet<Layer>,
    /// The next picture lists the world as it is, whatever that costs.
    hurries: bool,
    /// A row to bring into view.
    sought: Option<Object>,
}

impl Tree {
    pub fn refresh(&mut self) {
        self.hurries = true;
    }

    /// Opens the rows above the object's, and scrolls to it.
    pub fn reveal(&mut self, world: &World, object: Object) {
        for above in world.lineage(object).skip(1) {
            self.open.insert(above);
        }
        if let Some(layer) = world.lineage(object).last().and_then(|root| world.layer_of(root)) {
            self.folded.remove(&layer);
        }
        (self.sought, self.hurries) = (Some(object), true);
    }

    /// Returns an object whose row was clicked twice.
    pub fn show(&mut self, ui: &mut Ui, world: &World, selection: &mut Selection) -> Option<Object> {
        let field = TextEdit::singleline(&mut self.typed).hint_text("Search names and components");
        if ui.add(field.desired_width(f32::INFINITY)).landmark("search").changed() {
            self.search = Search::new(&self.typed);
            self.refresh();
        }
        self.follow(world);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(2.0);
        let sought = self.sought.take().map(Selection::Object);
        let sought = sought.and_then(|sought| self.rows.iter().position(|row| row.subject == sought));
        let mut visited = None;
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.rows.len(),
            |ui, range| {
                if let Some(index) = sought {
                    let top = ui.cursor().min + vec2(0.0, (index as f32 - range.start as f32) * ROW_HEIGHT);
                    ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
                }
                for index in range {
                    visited = visited.or(self.show_row(ui, world, self.rows[index], selection));
                }
            },
        );
        visited
    }

    fn follow(&mut self, world: &World) {
        let hurries = std::mem::take(&mut self.hurries) || self.layers != world.layers.order();
        if !(self.survey.advance(world, &self.search, &self.open, hurries) || hurries) {
            return;
        }
        self.open.retain(|&object| world.objects.is_alive(object));
        self.layers = world.layers.order().to_vec();
        self.rows.clear();
        self.rows.push(Row { subject: Selection::Resources, depth: 0 });
        let mut by_layer = self.survey.found.chunk_by(|a, b| a.rank.0 == b.rank.0).peekable();
        let mut waiting = Vec::new();
        for (place, &layer) in self.layers.iter().enumerate() {
            self.rows.push(Row { subject: Selection::Layer(layer), depth: 0 });
            let found = by_layer.next_if(|found| found[0].rank.0 == place).filter(|_| !self.folded.contains(&layer));
            for root in found.into_iter().flatten().filter(|found| found.under.is_none()) {
                waiting.push((root.object, 1));
                while let Some((object, depth)) = waiting.pop() {
                    self.rows.push(Row { subject: Selection::Object(object), depth });
                    if self.search.is_empty() && self.open.contains(&object) {
                        let first = waiting.len();
                        let children = successors(world.first_child(object), |&child| world.next_sibling(child));
                        waiting.extend(children.map(|child| (child, depth + 1)));
                        waiting[first..].reverse();
                    }
                }
            }
        }
    }

    fn show_row(&mut self, ui: &mut Ui, world: &World, row: Row, selection: &mut Selection) -> Option<Object> {
        let (text, is_lively, is_open) = match row.subject {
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
        // The id follows the subject, so that a click survives rows coming and going above it.
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let response = ui.interact(rect, ui.make_persistent_id(row.subject), Sense::CLICK);
        let response = response.landmark(format_args!("row {text}"));
        let (visuals, painter) = (ui.visuals(), ui.painter());
        let fill = match *selection == row.subject {
            true => Some(visuals.selection.bg_fill),
            false if response.hovered() => Some(visuals.widgets.inactive.bg_fill),
            false => (row.depth == 0).then_some(RAISED),
        };
        if let Some(fill) = fill {
            painter.rect_filled(rect.shrink2(vec2(0.0, 0.5)), 3.0, fill);
        }
        let color = if is_lively { visuals.widgets.inactive.text_color() } else { visuals.weak_text_color() };
        let font = TextStyle::Body.resolve(ui.style());
        let arrow = pos2(rect.left() + 9.0 + INDENT * row.depth.min(DEEPEST) as f32, rect.center().y);
        let arrow = Rect::from_center_size(arrow, vec2(18.0, ROW_HEIGHT));
        painter.text(arrow.right_center(), Align2::LEFT_CENTER, &text, font.clone(), color);
        if let Some(is_open) = is_open {
            painter.text(arrow.center(), Align2::CENTER_CENTER, if is_open { "▾" } else { "▸" }, font, color);
            landmarks::add(ui.ctx(), format!("open {text}"), arrow);
        }
        let is_on_arrow = is_open.is_some() && response.interact_pointer_pos().is_some_and(|at| arrow.contains(at));
        match row.subject {
            _ if !response.clicked() => {}
            Selection::Layer(layer) if is_on_arrow => _ = self.folded.remove(&layer) || self.folded.insert(layer),
            Selection::Object(object) if is_on_arrow => _ = self.open.remove(&object) || self.open.insert(object),
            subject => *selection = subject,
        }
        self.hurries |= response.clicked() && is_on_arrow;
        row.subject.object().filter(|_| response.double_clicked() && !is_on_arrow)
    }
}

/// What an object is called in lists.
pub fn title(world: &World, object: Object) -> String {
    match world.name(object) {
        None if object == Object::NONE => "none".to_owned(),
        None => "gone".to_owned(),
        Some("") => format!("#{}", object.index()),
        Some(name) => name.chars().take(80).map(|it| if it.is_control() { ' ' } else { it }).collect(),
    }
}
