//! Component lifecycle callbacks: `start` and `stop`, and the add and remove hooks, which always run in pairs.

use kumiki::abi::manifest::{Lifecycle, Trigger};
use kumiki::{Layer, Object};
use kumiki_world::{Flag, Staged, TableId, TypeKey};

use crate::Simulation;
use crate::commands::command::Command;
use crate::commands::marks::TypeLifecycle;
use crate::plugins::registry::{CallbackId, Hooks, PluginId};

impl Simulation {
    /// Puts the hooks and the `start` of a new component at the back of the queue.
    #[inline]
    fn initialize_later(&mut self, object: Object, ty: TypeKey) {
        if self.marks.get(ty).is_some() {
            self.enqueue(PluginId::ENGINE, Command::Initialize(object, ty));
        }
    }

    /// Puts a pending object into the world.
    #[inline(never)]
    pub(crate) fn place_object(&mut self, sender: PluginId, object: Object) {
        match self.world.place(object) {
            Some(types) if types.may_meet(self.marks.watched) => self.visit_watched(object, Self::initialize_later),
            Some(_) => {}
            None => self.drop_command(sender, Command::Spawn(object)),
        }
    }

    /// Adds a component to a placed object, replacing any existing one of that type.
    #[inline(never)]
    pub(crate) fn add_component(&mut self, object: Object, staged: Staged) {
        let ty = staged.ty();
        if self.world.has(object, ty) {
            self.remove_component(object, ty);
        }
        self.world.attach(object, staged);
        self.initialize_later(object, ty);
    }

    #[inline(never)]
    pub(crate) fn initialize(&mut self, object: Object, ty: TypeKey) {
        if self.scene.is_closing || self.world.enabled(object, ty).is_none() {
            return;
        }
        for place in 0..self.registry.type_callbacks(ty).hooks.len() {
            let hooks = &self.registry.type_callbacks(ty).hooks[place];
            let can_pair = hooks.added.iter().all(|&id| self.registry[id].runnable);
            if can_pair && self.marks.watch(ty).notified(hooks.plugin).insert(object) {
                for index in 0..hooks.added.len() {
                    self.call_for(self.registry.type_callbacks(ty).hooks[place].added[index], object);
                }
            }
        }
        if self.registry.type_callbacks(ty).behavior[Lifecycle::Start as usize].is_some()
            && self.marks.watch(ty).started.insert(object)
        {
            self.call_behavior(object, ty, Lifecycle::Start);
        }
    }

    /// Calls a behavior if it has started. Does nothing for any other component.
    pub(crate) fn call_started(&mut self, object: Object, ty: TypeKey, lifecycle: Lifecycle) {
        if self.marks.get(ty).is_some_and(|marks| marks.started.contains(object)) {
            self.call_behavior(object, ty, lifecycle);
        }
    }

    #[inline(never)]
    pub(crate) fn remove_component(&mut self, object: Object, ty: TypeKey) {
        if self.marks.get(ty).is_some() {
            self.run_removal_callbacks(object, ty);
            self.end_coroutines_on(object, Some(ty));
        }
        self.world.detach(object, ty);
    }

    /// Destroys an object and its descendants, children first.
    #[inline(never)]
    pub(crate) fn destroy_tree(&mut self, root: Object) {
        let Some(table) = self.world.table_of(root) else { return };
        let is_unnoticed = !table.mask().may_meet(self.marks.watched)
            && self.world.first_child(root).is_none()
            && !self.world.objects.has(root, Flag::InCoroutines);
        if is_unnoticed { self.world.despawn(root) } else { self.destroy_tree_with_callbacks(root) }
    }

    #[inline(never)]
    fn destroy_tree_with_callbacks(&mut self, root: Object) {
        self.world.objects.set(root, Flag::Dying, true);
        let mut next = Some(root);
        while let Some(mut object) = next {
            while let Some(child) = self.world.first_child(object) {
                object = child;
            }
            next = if object == root { None } else { self.world.parent(object) };
            self.for_each_watched(object, Self::run_removal_callbacks);
            self.release_coroutines(object);
            self.world.despawn(object);
        }
    }

    /// Removes layers with their objects, in update order, and with those objects' children wherever they are.
    pub(crate) fn remove_layers(&mut self, layers: &[Layer]) {
        let is_inside = |&table: &_| layers.contains(&self.world.tables[table].key.layer);
        let tables: Vec<_> = self.world.tables.all().iter().copied().filter(is_inside).collect();
        let objects = self.world.in_update_order(&tables);
        for &object in &objects {
            self.world.objects.set(object, Flag::Dying, true);
        }
        objects.into_iter().for_each(|object| self.destroy_tree(object));
        self.end_effects_in(layers);
        self.scratch.dispatch_cache.forget();
        layers.iter().for_each(|&layer| self.world.remove_layer(layer));
    }

    /// Propagates a change of active state or parent down the tree, and then notifies the affected behaviors.
    pub(crate) fn refresh_active(&mut self, root: Object) {
        let mut changed = std::mem::take(&mut self.marks.spare_objects);
        let mut next = Some(root);
        while let Some(object) = next {
            next = if self.world.refresh_active(object) {
                changed.push(object);
                self.for_each_coroutine_on(object, Self::retime);
                self.world.next_in_tree(root, object)
            } else {
                self.world.next_beside(root, object)
            };
        }
        for object in changed.drain(..) {
            self.for_each_watched(object, |sim, object, ty| {
                if sim.world.enabled(object, ty) == Some(true) {
                    let lifecycle = if sim.world.is_active(object) { Lifecycle::Enabled } else { Lifecycle::Disabled };
                    sim.call_started(object, ty, lifecycle);
                }
            });
        }
        self.marks.spare_objects = changed;
    }

    /// Runs the chosen plugins' `on_restore` hooks, and then each started behavior's `restored` in update order.
    pub(crate) fn run_restored(&mut self, is_chosen: impl Fn(&String) -> bool) {
        let is_chosen: Vec<bool> = self.registry.plugins.iter().map(|plugin| is_chosen(&plugin.name)).collect();
        let is_due = |sim: &Self, id: CallbackId| is_chosen[sim.registry[id].plugin.0 as usize];
        for id in (0..self.registry.callbacks.len() as u32).map(CallbackId) {
            if self.registry[id].trigger == Trigger::Restored && is_due(self, id) {
                self.enter_layer(Layer::NONE);
                self.call_function(id, Object::NONE);
            }
        }
        self.call_all_started(Lifecycle::Restored, &is_chosen);
    }

    /// Calls the started behaviors of the chosen plugins in update order. An empty callback shows that it is empty when
    /// it is first called, so that the type's other behaviors cost nothing.
    fn call_all_started(&mut self, lifecycle: Lifecycle, is_chosen: &[bool]) {
        let callback = |ty: TypeKey| self.registry.type_callbacks(ty).behavior[lifecycle as usize];
        let is_due = |&ty: &TypeKey| callback(ty).is_some_and(|id| is_chosen[self.registry[id].plugin.0 as usize]);
        let mut due = Vec::from_iter(self.registry.behaviors.iter().copied().filter(is_due));
        self.world.tidy_update_lists();
        for layer in self.world.layers.order().to_vec() {
            let mut block = 0;
            loop {
                due.retain(|&ty| !self.is_idle(ty, lifecycle));
                let Some(entries) = self.world.next_update_block(layer, due.iter().copied().collect(), &mut block)
                else {
                    break;
                };
                for entry in Vec::from_iter(entries.iter().copied().filter(|it| due.contains(&TypeKey::at(it.kind)))) {
                    let object = self.world.objects.at(entry.object_index);
                    object.into_iter().for_each(|it| self.call_started(it, TypeKey::at(entry.kind), lifecycle));
                }
            }
        }
    }

    /// After a reload: calls `reloaded` on the behaviors of these plugins, and queues any outstanding hooks and starts.
    pub(crate) fn run_owed_callbacks(&mut self, loaded: &[&String]) {
        let is_new: Vec<bool> = self.registry.plugins.iter().map(|plugin| loaded.contains(&&plugin.name)).collect();
        self.call_all_started(Lifecycle::Reloaded, &is_new);
        let mut tables = Vec::new();
        for (ty, store) in self.world.types.iter() {
            let Some(marks) = self.marks.get(ty) else { continue };
            let callbacks = self.registry.type_callbacks(ty);
            let notified = |hooks: &Hooks| marks.notified.iter().find(|it| it.0 == hooks.plugin).map(|it| &it.1);
            let started = callbacks.behavior[Lifecycle::Start as usize].map(|_| Some(&marks.started));
            let sets = Vec::from_iter(callbacks.hooks.iter().map(notified).chain(started));
            let is_settled = |&object: &Object| sets.iter().all(|set| set.is_some_and(|set| set.contains(object)));
            let owes = |&id: &TableId| !self.world.tables[id].objects().iter().all(is_settled);
            tables.extend(store.tables().iter().copied().filter(owes));
        }
        tables.sort_by_key(|table| table.index());
        tables.dedup();
        for object in self.world.in_update_order(&tables) {
            self.for_each_watched(object, Self::initialize_later);
        }
    }

    /// Runs a component's outstanding `stop` and remove hooks, and clears its lifecycle state.
    fn run_removal_callbacks(&mut self, object: Object, ty: TypeKey) {
        self.call_started(object, ty, Lifecycle::Stop);
        for place in 0..self.registry.type_callbacks(ty).hooks.len() {
            let hooks = &self.registry.type_callbacks(ty).hooks[place];
            if self.marks.watch(ty).notified(hooks.plugin).contains(object) {
                for index in 0..hooks.removed.len() {
                    self.call_for(self.registry.type_callbacks(ty).hooks[place].removed[index], object);
                }
            }
        }
        let TypeLifecycle { started, notified } = self.marks.watch(ty);
        for set in [started].into_iter().chain(notified.iter_mut().map(|(_, notified)| notified)) {
            set.remove(object);
        }
    }

    /// Visits the components of a placed object that have lifecycle callbacks: by name, then behaviors as attached.
    #[inline(always)]
    fn for_each_watched(&mut self, object: Object, visit: impl FnMut(&mut Self, Object, TypeKey)) {
        if self.world.table_of(object).is_some_and(|table| table.mask().may_meet(self.marks.watched)) {
            self.visit_watched(object, visit);
        }
    }

    #[inline(never)]
    fn visit_watched(&mut self, object: Object, mut visit: impl FnMut(&mut Self, Object, TypeKey)) {
        let mut types = std::mem::take(&mut self.marks.spare_types);
        self.world.list_types(object, &mut types);
        for ty in types.drain(..) {
            if self.marks.get(ty).is_some() {
                visit(self, object, ty);
            }
        }
        self.marks.spare_types = types;
    }
}
