//! The commit: applies commands in the order in which they were queued.
#![expect(unsafe_code, reason = "commands are taken out of their batch where they lie")]

use std::ptr;

use kumiki::abi::access::RESOURCES;
use kumiki::abi::manifest::Lifecycle;
use kumiki::value::Reader;
use kumiki::{Layer, LayerSettings, Object};
use kumiki_base::{Code, diagnostic};
use kumiki_world::Mismatch;

use crate::Simulation;
use crate::boundary::access_error::describe_mismatch;
use crate::commands::command::{Command, QueuedCommand};
use crate::commands::queue::DELIVERY_LIMIT;
use crate::plugins::registry::PluginId;

impl Simulation {
    /// Applies every queued command, including those that are queued meanwhile.
    pub fn commit(&mut self) {
        self.queue.is_committing = true;
        self.enter_layer(Layer::NONE);
        self.scratch.dispatch_cache.forget();
        while let Some(mut batch) = self.queue.next_batch() {
            self.profiler.count(&batch);
            self.apply_all(&mut batch);
            self.queue.recycle(batch);
        }
        self.queue.is_committing = false;
        self.close_queue();
        self.world.clear_staging();
        self.world.tidy_update_lists();
        self.report_faults();
        if self.resume_returned() {
            self.commit();
        }
    }

    pub(crate) fn report_faults(&mut self) {
        for (ty, Mismatch { field, why }) in self.world.mismatches.drain(..) {
            // Reported once per field, whatever the values.
            let ty = &self.world.types[ty].name;
            self.problems.report_once(Code::ViewUnbound, format!("`{ty}` {field}"), || describe_mismatch(ty, &why));
        }
        for (ty, failure) in self.world.faults.drain(..) {
            let cause = format!("`{ty}` {}", failure.location);
            self.problems.report_once(Code::DataPanic, cause, || {
                diagnostic!("the `Default`, `Drop` or serde code of `{ty}` panicked {failure}")
            });
        }
    }

    /// Drains the batch. Reads only the fields of each command, because copying it whole would stall the CPU.
    #[inline(never)]
    pub(super) fn apply_all(&mut self, batch: &mut Vec<QueuedCommand>) {
        // SAFETY: the commands stay where they are, and the batch no longer owns them.
        let commands = unsafe {
            let len = batch.len();
            batch.set_len(0);
            std::slice::from_raw_parts(batch.as_ptr(), len)
        };
        // SAFETY: each arm takes ownership of its command's contents, and no command is visited twice.
        commands.iter().for_each(|command| unsafe { self.apply(command) });
    }

    /// Handles the high-volume commands inline. Each arm's guard checks that the command's target exists.
    ///
    /// # Safety
    /// The command is not used again, nor dropped.
    #[inline(always)]
    unsafe fn apply(&mut self, &QueuedCommand { sender, ref command }: &QueuedCommand) {
        let world = &self.world;
        let is_placed = |object: Object| object != RESOURCES && world.objects.place(object).is_some();
        // SAFETY: as the caller promises.
        unsafe {
            match *command {
                Command::Spawn(object) => self.place_object(sender, object),
                // If the object was already destroyed with an ancestor, the command does not count as dropped.
                Command::Destroy { object, .. } => self.destroy_tree(object),
                Command::Add(object, ref staged) if is_placed(object) => self.add_component(object, ptr::read(staged)),
                Command::Remove(object, ty) if world.has(object, ty) => self.remove_component(object, ty),
                Command::Patch(object, ref patch) => self.apply_patch(sender, object, ptr::read(patch)),
                Command::Send(object, ref message) => self.deliver(sender, object, ptr::read(message)),
                Command::Initialize(object, ty) => self.initialize(object, ty),
                _ => self.apply_other(sender, ptr::read(command)),
            }
        }
    }

    /// Applies all other commands. The last arm drops those whose target is gone.
    #[inline(never)]
    fn apply_other(&mut self, sender: PluginId, command: Command) {
        let world = &self.world;
        let is_placed = |object: Object| object != RESOURCES && world.objects.place(object).is_some();
        let has_place = |layer: Layer| world.layers.place(layer).is_some();
        match command {
            Command::SetEnabled(object, ty, enabled) if world.enabled(object, ty).is_some() => {
                if self.world.set_enabled(object, ty, enabled) && self.world.is_active(object) {
                    self.call_started(object, ty, if enabled { Lifecycle::Enabled } else { Lifecycle::Disabled });
                }
            }
            Command::Stash(object, None) => self.stash_tree(object),
            Command::Stash(object, Some(part)) => self.stash_component(object, part.0, part.1),
            Command::SetActive(object, active) if is_placed(object) => {
                self.world.set_active(object, active);
                self.refresh_active(object);
            }
            Command::SetParent(object, parent) if is_placed(object) => self.reparent(sender, object, parent),
            Command::SetLayer(object, layer) if is_placed(object) && has_place(layer) => {
                self.move_to_layer(object, layer)
            }
            Command::SetName(object, name) if is_placed(object) => self.world.set_name(object, &name),
            Command::Assign(object, ty, encoded) if world.locate(object, ty).is_some() => {
                _ = self.world.assign(object, ty, &encoded)
            }
            Command::Broadcast(message) if self.queue.deliveries <= DELIVERY_LIMIT => self.deliver_to_all(message),
            Command::StopCoroutine(key) => self.end_coroutine(key, false),
            Command::RestartCoroutine(id) => self.restart_coroutine(id),
            Command::Resume(object, started, coroutines) => self.resume_removed(object, started, *coroutines),
            Command::Play(layer, routine, arguments) if has_place(layer) => self.play_effect(layer, routine, arguments),
            Command::AddLayer(layer) if world.layers.get(layer).is_some() => {
                let settings = std::mem::take(&mut self.world.layers[layer].settings);
                self.configure_layer(sender, layer, settings);
                self.world.place_layer(layer, usize::MAX);
            }
            Command::EditLayer(layer, encoded) if has_place(layer) => {
                let mut settings = world.layers[layer].settings;
                Reader::new(&encoded).read_into(&mut settings);
                self.configure_layer(sender, layer, settings);
            }
            Command::MoveLayer(layer, place) if has_place(layer) => self.world.place_layer(layer, place),
            Command::RemoveLayer(layer) if has_place(layer) => self.remove_layers(&[layer]),
            Command::ChangeScene(name) => self.scene.next = Some(name),
            Command::Request(request) => self.save_files.requests.push(request),
            Command::Subsystem { queue, .. } => self.apply_subsystem_command(sender, queue),
            Command::Quit => self.scene.wants_to_quit = true,
            command => self.drop_command(sender, command),
        }
    }

    fn reparent(&mut self, sender: PluginId, object: Object, parent: Option<Object>) {
        match parent {
            // The parent was alive when this was queued, so it was dying, and its new child is destroyed too.
            Some(parent) if !self.world.objects.is_alive(parent) => self.destroy_tree(object),
            Some(parent) if self.world.would_cycle(object, parent) => {
                let plugin = &self.registry[sender].name;
                self.problems.report_once(Code::ParentCycle, format!("plugin `{plugin}`"), || {
                    let (child, parent) = (self.world.describe(object), self.world.describe(parent));
                    diagnostic!(
                        "plugin `{plugin}` asked for {child} to become a child of {parent}, which would make a cycle, \
                         so nothing changed"
                    )
                    .help(format!("take {parent} from under {child} first"))
                });
            }
            _ => {
                self.world.set_parent(object, parent);
                self.refresh_active(object);
            }
        }
    }

    fn move_to_layer(&mut self, root: Object, layer: Layer) {
        let mut next = Some(root);
        while let Some(object) = next {
            self.world.set_layer(object, layer);
            self.for_each_coroutine_on(object, Self::retime);
            next = self.world.next_in_tree(root, object);
        }
    }

    fn configure_layer(&mut self, sender: PluginId, layer: Layer, mut settings: LayerSettings) {
        let state = &mut self.world.layers[layer];
        if let Err(why) = kumiki_world::check_time_scale(settings.time_scale) {
            let plugin = &self.registry[sender].name;
            self.problems.report_once(Code::BadSetting, format!("plugin `{plugin}`"), || {
                diagnostic!("plugin `{plugin}` cannot change layer `{}`: {why}", state.name)
            });
            settings.time_scale = state.settings.time_scale;
        }
        state.settings = settings;
        self.enter_layer(Layer::NONE);
    }
}
