//! Brings the widgets' places, their engine components and their drawings up to date, at each commit.

use std::collections::HashMap;

use kumiki::prelude::*;

use crate::drawing::{Painter, State};
use crate::layout::{Input, Placed, lay_out};
use crate::theme::Look;
use crate::widgets::{Kind, Scroll, Widget, gather};

/// The Z from one widget to the next, so that each is drawn over all that come before it in its tree.
const Z_STEP: f32 = 1.0 / 4096.0;
const DEPTH_LIMIT: usize = 64;

/// What the widgets were last laid out and drawn from.
#[resource]
#[derive(Default)]
pub struct Shown {
    #[field(skip)]
    trees: HashMap<Object, Tree>,
    #[field(skip)]
    drawn: HashMap<Object, (Widget, State)>,
    #[field(skip)]
    layouts: u64,
    #[field(skip)]
    is_queued: bool,
}

#[derive(Default)]
struct Tree {
    inputs: (Vec<Input>, [Vec2; 2], [u64; 2]),
    placed: Vec<Placed>,
}

/// How many times a tree of widgets has been laid out since the last load or reload, for finding out why a UI is slow.
#[service]
fn layout_count(cx: &ReadContext) -> Result<u64> {
    Ok(cx.resource::<Shown>()?.layouts)
}

/// The plugin sends this to itself, to act once the game has made this frame's changes.
#[message]
#[derive(Default)]
struct Refresh {
    /// It goes to the back of the queue once, to come after what hooks and handlers ask for.
    has_waited: bool,
}

#[processor(late)]
fn queue(cx: &Context, shown: &mut Shown) {
    shown.is_queued = false;
    shown.queue_refresh(cx);
}

#[handler]
fn refresh(cx: &Context, message: &Refresh, shown: &mut Shown) -> Result {
    if !message.has_waited {
        cx.broadcast(Refresh { has_waited: true });
        return Ok(());
    }
    shown.is_queued = false;
    shown.refresh(cx, true)
}

#[on_restore]
fn draw_restored(cx: &Context, shown: &mut Shown) -> Result {
    shown.refresh(cx, false)
}

impl Shown {
    pub fn queue_refresh(&mut self, cx: &Context) {
        if !std::mem::replace(&mut self.is_queued, true) {
            cx.broadcast(Refresh::default());
        }
    }

    fn refresh(&mut self, cx: &Context, changes_world: bool) -> Result {
        let widgets = gather(cx)?;
        self.trees.retain(|root, _| widgets.contains_key(root));
        self.drawn
            .extract_if(|object, _| !widgets.contains_key(object))
            .for_each(|(object, _)| cx.clear_drawing(object));
        if widgets.is_empty() {
            return Ok(());
        }
        let look = Look::current(cx)?;
        let roots = widgets.keys().filter(|&&it| cx.parent(it).is_none_or(|parent| !widgets.contains_key(&parent)));
        roots.map(|&root| self.refresh_tree(cx, &look, &widgets, root, changes_world)).fold(Ok(()), Result::and)
    }

    fn refresh_tree(
        &mut self,
        cx: &Context,
        look: &Look,
        widgets: &IndexMap<Object, Widget>,
        root: Object,
        changes_world: bool,
    ) -> Result {
        let (mut objects, mut inputs, mut pending) = (Vec::new(), Vec::new(), vec![(root, None, 0, false)]);
        while let Some((object, parent, depth, is_disabled)) = pending.pop() {
            let Some(widget) = widgets.get(&object) else { continue };
            if depth == DEPTH_LIMIT {
                return Err(Error::new(format!(
                    "the widgets of `{}` are nested more than {DEPTH_LIMIT} deep",
                    cx.name(root)?
                )));
            }
            let (first, is_disabled) = (pending.len(), is_disabled || widget.node.disabled);
            pending.extend(cx.children(object).map(|child| (child, Some(objects.len()), depth + 1, is_disabled)));
            pending[first..].reverse();
            inputs.push(Input::of(cx, look, widget, parent));
            objects.push((object, widget, is_disabled));
        }
        let (screen, side) = (cx.screen_size(), cx.get::<Anchor>(root).ok().map(|anchor| anchor.to.side()));
        let (tree, inputs) =
            (self.trees.entry(root).or_default(), (inputs, [screen, side.unwrap_or_default()], look.version));
        if tree.inputs != inputs {
            *tree = Tree { placed: lay_out(cx, &inputs.0, screen, side.unwrap_or_default())?, inputs };
            self.layouts += 1;
        }
        let (inputs, mut has_controls) = (&tree.inputs.0, vec![false; objects.len()]);
        for (index, parent) in inputs.iter().enumerate().rev().filter_map(|(index, input)| Some((index, input.parent?)))
        {
            has_controls[parent] |= has_controls[index] || objects[index].1.kind.is_control();
        }
        let offset = |index: usize| match objects[index].1.kind {
            Kind::Scroll(scroll) => scroll.offset.min(tree.placed[index].overflow).max(0.0).round(),
            _ => 0.0,
        };
        for (index, (&(object, widget, is_disabled), placed)) in objects.iter().zip(&tree.placed).enumerate() {
            if changes_world {
                let position = match inputs[index].parent {
                    Some(parent) => {
                        Some((placed.center + Vec2::Y * offset(parent)).extend((index - parent) as f32 * Z_STEP))
                    }
                    None => {
                        side.map(|_| placed.center.extend(cx.get::<Transform>(object).map_or(0.0, |it| it.position.z)))
                    }
                };
                // A list without controls takes the focus itself, so that keys can scroll it.
                let takes_focus = widget.kind.is_control()
                    || matches!(widget.kind, Kind::Scroll(_)) && !has_controls[index] && placed.overflow > 0.0;
                update_components(cx, object, widget, placed, position, takes_focus.then_some(is_disabled))?;
            }
            let state = State::of(cx, object, widget, placed, inputs[index].padding(), is_disabled, look.version);
            if self.drawn.get(&object).is_none_or(|(known, shown)| (known, shown) != (widget, &state)) {
                self.drawn.insert(object, (widget.clone(), state));
                Painter { cx, object, look, state }.draw(widget)?;
            }
        }
        Ok(())
    }
}

/// `locked` is `None` for a widget that takes no focus.
fn update_components(
    cx: &Context,
    object: Object,
    widget: &Widget,
    placed: &Placed,
    position: Option<Vec3>,
    locked: Option<bool>,
) -> Result {
    let size = placed.size;
    match (position, cx.get::<Transform>(object).map(|it| it.position)) {
        (_, Err(_)) => cx.add(object, Transform::at(position.unwrap_or_default())),
        (Some(position), Ok(known)) if position != known => cx.teleport(object, position)?,
        _ => {}
    }
    if let Some(locked) = locked {
        let (color, focus_color) = (Color::TRANSPARENT, Color::TRANSPARENT);
        let keeps_left_right = matches!(widget.kind, Kind::Slider(_) | Kind::Choice(_) | Kind::TextField(_));
        set(cx, object, |it: Button| {
            let keeps_confirm = it.keeps_confirm || matches!(widget.kind, Kind::TextField(_));
            Button {
                size,
                color,
                focus_color,
                locked,
                keeps_left_right: keeps_left_right || it.keeps_left_right,
                keeps_confirm,
                ..it
            }
        })?;
    }
    if let Some(panel) = widget.panel {
        set(cx, object, |_| Blocker { size, modal: panel.modal })?;
    }
    if let Kind::Scroll(scroll) = widget.kind {
        set(cx, object, |_| ClipRect { size })?;
        if scroll.range != placed.overflow {
            let range = placed.overflow;
            cx.patch(object, move |it: &mut Scroll| (it.range, it.offset) = (range, it.offset.min(range)));
        }
        if locked.is_none() && cx.has::<Button>(object) {
            cx.remove::<Button>(object);
        }
    }
    Ok(())
}

/// Adds the component if the object lacks it, and writes it only if it changes.
fn set<T: kumiki::Component + Copy + Default + PartialEq>(
    cx: &Context,
    object: Object,
    change: impl Fn(T) -> T,
) -> Result {
    match cx.get::<T>(object).map(|it| *it) {
        Ok(known) if change(known) == known => {}
        Ok(known) => *cx.get_mut(object)? = change(known),
        Err(_) => cx.add(object, change(T::default())),
    }
    Ok(())
}
