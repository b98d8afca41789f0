//! The ordered layers of the scene.

use std::ops::{Index, IndexMut};

use kumiki::abi::routines::Clock;
use kumiki::{Layer, LayerSettings};
use kumiki_base::{Result, diagnostic};

use crate::World;
use crate::objects::SlotsSnapshot;
use crate::update_list::UpdateList;

pub struct LayerState {
    pub name: String,
    pub settings: LayerSettings,
    /// The layer's own clock.
    pub clock: Clock,
    /// The layer's index in the layer order, or `None` until the commit places it.
    place: Option<usize>,
    pub(crate) update_list: UpdateList,
}

#[derive(Default)]
pub struct Layers {
    /// Each slot's generation, and its layer unless it is free.
    slots: Vec<(u32, Option<LayerState>)>,
    free: Vec<u32>,
    order: Vec<Layer>,
}

impl Layers {
    #[inline]
    pub fn get(&self, layer: Layer) -> Option<&LayerState> {
        self.slots.get(layer.index() as usize).filter(|slot| slot.0 == layer.generation())?.1.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, layer: Layer) -> Option<&mut LayerState> {
        self.slots.get_mut(layer.index() as usize).filter(|slot| slot.0 == layer.generation())?.1.as_mut()
    }

    #[inline]
    pub fn place(&self, layer: Layer) -> Option<usize> {
        self.get(layer)?.place
    }

    pub fn order(&self) -> &[Layer] {
        &self.order
    }

    pub fn in_order(&self) -> impl Iterator<Item = (Layer, &LayerState)> {
        self.order.iter().map(|&layer| (layer, &self[layer]))
    }

    /// The first layer with this name. Layers that are not placed yet come last.
    pub fn find(&self, name: &str) -> Option<Layer> {
        let named = (0..).zip(&self.slots).filter_map(|(index, (generation, state))| {
            let state = state.as_ref().filter(|state| state.name == name)?;
            Some((state.place.unwrap_or(usize::MAX), Layer::from_parts(index, *generation)))
        });
        named.min().map(|(_, layer)| layer)
    }

    /// Creates a layer that is not in the layer order yet.
    pub fn create(&mut self, name: &str, settings: LayerSettings) -> Layer {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push((1, None));
            self.slots.len() as u32 - 1
        });
        let layer = Layer::from_parts(index, self.slots[index as usize].0);
        self.occupy(layer, name, settings, Clock::default());
        layer
    }

    /// Fills an empty slot that is not on the free list.
    pub(crate) fn occupy(&mut self, layer: Layer, name: &str, settings: LayerSettings, clock: Clock) -> Option<()> {
        let (generation, state) = self.slots.get_mut(layer.index() as usize)?;
        let is_vacant = *generation == layer.generation() && state.is_none() && !self.free.contains(&layer.index());
        is_vacant.then(|| {
            *state = Some(LayerState {
                name: name.to_owned(),
                settings,
                clock,
                place: None,
                update_list: UpdateList::default(),
            })
        })
    }

    pub(crate) fn snapshot(&self) -> SlotsSnapshot {
        SlotsSnapshot { generations: self.slots.iter().map(|slot| slot.0).collect(), free: self.free.clone() }
    }

    /// Recreates the slots of a snapshot, all still empty. There must be no layers yet.
    pub(crate) fn restore(&mut self, snapshot: &SlotsSnapshot) -> Option<()> {
        snapshot.check()?;
        self.slots = snapshot.generations.iter().map(|&generation| (generation, None)).collect();
        self.free.clone_from(&snapshot.free);
        Some(())
    }

    fn reorder(&mut self, layer: Layer, place: Option<usize>) {
        self.order.retain(|&other| other != layer);
        if let Some(place) = place {
            self.order.insert(place.min(self.order.len()), layer);
        }
        for place in 0..self.order.len() {
            let layer = self.order[place];
            self[layer].place = Some(place);
        }
    }
}

pub fn check_time_scale(scale: f32) -> Result<()> {
    if scale.is_finite() && scale >= 0.0 {
        Ok(())
    } else {
        Err(diagnostic!("`time_scale` must be 0 or more, not {scale}"))
    }
}

impl Index<Layer> for Layers {
    type Output = LayerState;

    #[inline]
    fn index(&self, layer: Layer) -> &LayerState {
        self.get(layer).expect("the layer is alive")
    }
}

impl IndexMut<Layer> for Layers {
    #[inline]
    fn index_mut(&mut self, layer: Layer) -> &mut LayerState {
        self.get_mut(layer).expect("the layer is alive")
    }
}

impl World {
    /// Moves a live layer to index `place` in the layer order. An index past the end puts it last.
    pub fn place_layer(&mut self, layer: Layer, place: usize) {
        self.layers.reorder(layer, Some(place));
        self.names.order_changed();
    }

    /// Removes a live layer that has no placed objects left.
    pub fn remove_layer(&mut self, layer: Layer) {
        self.free_tables(|table| table.key.layer == layer);
        self.layers.reorder(layer, None);
        let (generation, state) = &mut self.layers.slots[layer.index() as usize];
        *state = None;
        if let Some(next) = generation.checked_add(1) {
            *generation = next;
            self.layers.free.push(layer.index());
        }
        self.names.order_changed();
    }
}
