//! The screen rectangles of named widgets, for scripts that drive the editor with a real mouse.

use egui::{Context, Id, Rect, Response};

#[derive(Clone, Default)]
struct TestIds(Vec<(String, Rect)>);

pub trait TestId {
    /// Records the visible part of the widget under `name`.
    fn test_id(self, name: impl ToString) -> Self;
}

impl TestId for Response {
    fn test_id(self, name: impl ToString) -> Self {
        if self.enabled() && self.interact_rect.is_positive() {
            add(&self.ctx, name.to_string(), self.interact_rect);
        }
        self
    }
}

pub fn add(context: &Context, name: String, rect: Rect) {
    with(context, |all| all.push((name, rect)));
}

pub fn clear(context: &Context) {
    with(context, Vec::clear);
}

/// The rectangles are in physical pixels.
pub fn all(context: &Context) -> Vec<(String, Rect)> {
    let scale = context.pixels_per_point();
    with(context, |all| all.iter().map(|(name, rect)| (name.clone(), *rect * scale)).collect())
}

fn with<R>(context: &Context, work: impl FnOnce(&mut Vec<(String, Rect)>) -> R) -> R {
    context.data_mut(|data| work(&mut data.get_temp_mut_or_default::<TestIds>(Id::NULL).0))
}
