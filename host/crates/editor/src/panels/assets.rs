//! The asset browser.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, FontId, Panel, Pos2, Rect, ScrollArea, Sense, TextEdit, Ui, vec2};
use kumiki::{Asset, Value};
use kumiki_assets::Source;
use kumiki_base::{Result, diagnostic};
use kumiki_importers::sound::SoundFile;
use kumiki_importers::{EnvironmentMap, Image};
use kumiki_runtime::Game;
use kumiki_scene::editing::NewObject;
use kumiki_sim::Simulation;

use super::thumbnails::Thumbnails;
use crate::dialogs::Dialog;
use crate::request::Request;
use crate::test_ids::TestId;
use crate::theme::RAISED;
use crate::tree::Search;

const TILE: egui::Vec2 = vec2(84.0, 82.0);
const PICTURE_SIDE: f32 = 64.0;
/// The folders are listed again at most this often, and only while the browser is being drawn.
const LIST_INTERVAL: Duration = Duration::from_secs(1);

/// The payload of a drag: an asset's path.
pub struct DraggedAsset(pub String);

#[derive(Default)]
pub struct Browser {
    pub thumbnails: Thumbnails,
    typed: String,
    /// Empty for all folders.
    folder: String,
    files: Vec<String>,
    listed: Option<(Instant, u64)>,
}

impl Browser {
    pub fn show(&mut self, ui: &mut Ui, game: &Game, out: &mut Vec<Request>) {
        let version = game.simulation.content_version();
        if self.listed.is_none_or(|(at, known)| at.elapsed() > LIST_INTERVAL || known != version) {
            (self.files, self.listed) = (game.simulation.assets().folders().list(""), Some((Instant::now(), version)));
            self.thumbnails.forget_changed(&game.simulation);
        }
        let is_wide = ui.available_width() > ui.available_height();
        let side = if is_wide {
            Panel::left("folders").exact_size(150.0)
        } else {
            Panel::top("folders above").exact_size(110.0)
        };
        side.resizable(false).frame(egui::Frame::new().inner_margin(2)).show(ui, |ui| self.show_folders(ui, out));
        let words: Vec<Search> = self.typed.split_whitespace().map(Search::new).collect();
        let is_in_folder = |path: &str| {
            self.folder.is_empty() || path.strip_prefix(&self.folder).is_some_and(|it| it.starts_with('/'))
        };
        let is_found = |path: &&String| {
            if words.is_empty() { is_in_folder(path) } else { words.iter().all(|it| it.matches(path)) }
        };
        let found: Vec<&String> = self.files.iter().filter(is_found).collect();
        let columns = (((ui.available_width() - 12.0) / (TILE.x + ui.spacing().item_spacing.x)) as usize).max(1);
        found.is_empty().then(|| ui.weak("Nothing matches."));
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, TILE.y, found.len().div_ceil(columns), |ui, rows| {
            for row in found.chunks(columns).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| row.iter().for_each(|path| tile(ui, game, path, &mut self.thumbnails, out)));
            }
        });
    }

    fn show_folders(&mut self, ui: &mut Ui, out: &mut Vec<Request>) {
        ui.add(TextEdit::singleline(&mut self.typed).hint_text("Search").desired_width(f32::INFINITY))
            .test_id("search assets");
        let ancestors = self.files.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
        let folders: BTreeSet<Vec<&str>> = ancestors.map(|folder| folder.split('/').collect()).collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for parts in [Vec::new()].iter().chain(&folders) {
                let (folder, text) = (parts.join("/"), "   ".repeat(parts.len()) + parts.last().unwrap_or(&"assets"));
                let row = ui.selectable_label(self.folder == folder, text).test_id(format_args!("folder {folder}"));
                if let Some(dragged) = row.dnd_release_payload::<DraggedAsset>() {
                    let to = [&parts[..], &[file_name(&dragged.0)]].concat().join("/");
                    out.push(Request::ShowDialog(Dialog::MoveAsset(to, dragged.0.clone())));
                }
                if !parts.is_empty() {
                    row.context_menu(|ui| move_button(ui, &folder, out));
                }
                if row.clicked() {
                    (self.folder, self.typed) = (folder, String::new());
                }
            }
        });
    }
}

fn tile(ui: &mut Ui, game: &Game, path: &str, thumbnails: &mut Thumbnails, out: &mut Vec<Request>) {
    let (_, rect) = ui.allocate_space(TILE);
    let response = ui.interact(rect, egui::Id::unique(("asset", path)), Sense::CLICK | Sense::DRAG);
    let response = response.test_id(format_args!("asset {path}")).on_hover_text(path);
    let (painter, color) = (ui.painter(), ui.visuals().text_color());
    let picture = Rect::from_center_size(
        rect.center_top() + vec2(0.0, PICTURE_SIDE / 2.0 + 2.0),
        egui::Vec2::splat(PICTURE_SIDE),
    );
    if response.hovered() {
        painter.rect_filled(rect, 3.0, ui.visuals().widgets.inactive.bg_fill);
    }
    let is_document = path.ends_with(".toml") && ["scenes/", "prefabs/"].iter().any(|folder| path.starts_with(folder));
    match thumbnails.get(ui.ctx(), path) {
        Some(texture) => {
            _ = painter.image(texture, picture, Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), Color32::WHITE)
        }
        None => {
            let kind = if is_document {
                &path[..path.find("s/").unwrap_or(0)]
            } else {
                path.rsplit('.').next().unwrap_or_default()
            };
            painter.rect_filled(picture, 3.0, RAISED);
            painter.with_clip_rect(picture).text(
                picture.center(),
                Align2::CENTER_CENTER,
                kind,
                FontId::proportional(13.0),
                color,
            );
        }
    }
    let name = file_name(path);
    let mut job = egui::text::LayoutJob::simple_singleline(
        name.trim_end_matches(".toml").to_owned(),
        FontId::proportional(10.5),
        color,
    );
    job.wrap = egui::text::TextWrapping::truncate_at_width(TILE.x);
    let galley = painter.layout_job(job);
    painter.galley(rect.center_bottom() - vec2(galley.size().x / 2.0, galley.size().y + 1.0), galley, color);
    response.dnd_set_drag_payload(DraggedAsset(path.to_owned()));
    if let Some(cursor) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        let above = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, response.id));
        above.text(cursor + vec2(14.0, 6.0), Align2::LEFT_TOP, name, FontId::proportional(12.0), Color32::WHITE);
    }
    let [open, place] = [Request::Open, Request::Place].map(|request| request(path.to_owned()));
    let can_open = is_document && game.simulation.is_editing();
    response.context_menu(|ui| {
        out.extend((can_open && ui.button("Open").test_id("open asset").clicked()).then(|| open.clone()));
        out.extend(ui.button("Add to the scene").test_id("place asset").clicked().then(|| place.clone()));
        move_button(ui, path, out);
    });
    out.extend(response.double_clicked().then_some(if can_open { open } else { place }));
}

fn move_button(ui: &mut Ui, path: &str, out: &mut Vec<Request>) {
    if ui.button("Rename or move…").test_id("move asset").clicked() {
        out.push(Request::ShowDialog(Dialog::MoveAsset(path.to_owned(), path.to_owned())));
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The object that shows or plays an asset.
pub fn object_for(simulation: &Simulation, path: &str) -> Result<NewObject> {
    let (kind, name) = (
        simulation.assets().kind_of(Asset::new(path)),
        file_name(path).split('.').next().unwrap_or_default().to_owned(),
    );
    let with = |ty: &str, field: &str| (ty.to_owned(), Value::record([(field, Value::Text(path.to_owned()))]));
    let is_prefab =
        simulation.assets().sources().is_imported_prefab(path) || (kind.is::<Source>() && path.starts_with("prefabs/"));
    let components = match () {
        () if kind.is::<Image>() => vec![with("Sprite", "path")],
        () if kind.is::<SoundFile>() => vec![with("Sound", "path"), ("SoundEmitter".to_owned(), Value::Keep)],
        () if kind.is::<EnvironmentMap>() => vec![with("Environment", "image")],
        () if is_prefab => return Ok(NewObject { name, prefab: Some(path.to_owned()), components: Vec::new() }),
        () => return Err(diagnostic!("{path} is no prefab, model, map, image or sound").help("drag it onto a field")),
    };
    Ok(NewObject { name, prefab: None, components })
}
