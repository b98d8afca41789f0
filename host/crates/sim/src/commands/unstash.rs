//! Bringing back the objects and components that an earlier edit of a scene or prefab file removed.

use kumiki::abi::manifest::Class;
use kumiki::value::Value;
use kumiki::{Layer, Object};
use kumiki_base::Code;
use kumiki_world::{MigrationReports, Staged, TypeKey};

use super::removed::RemovedComponent;
use crate::{Command, Core};

impl Core<'_> {
    /// Queues the return of a removed object, and of the descendants that were removed with it. `layer` replaces a
    /// layer that is gone. Adds each child and its parent to `parents`, for the caller to link once all are back.
    pub fn unstash_tree(&mut self, root: Object, layer: Layer, parents: &mut Vec<(Object, Object)>) {
        let mut waiting = vec![root];
        while let Some(object) = waiting.pop() {
            let Some(copy) = self.removed.objects.remove(&object) else { continue };
            let layer = Some(copy.layer).filter(|&it| self.world.layers.place(it).is_some()).unwrap_or(layer);
            if self.world.respawn_reserved(object, copy.sequence, layer, &copy.name).is_none() {
                continue;
            }
            let mut commands = Vec::from_iter(copy.is_inactive.then_some(Command::SetActive(object, false)));
            for component in copy.components {
                self.restage(object, component, &mut commands)
                    .into_iter()
                    .for_each(|it| self.world.add_to_pending(object, it));
            }
            self.enqueue(Command::Resume(object, None, Box::new(copy.coroutines)));
            [Command::Spawn(object)].into_iter().chain(commands).for_each(|command| self.enqueue(command));
            parents.extend(copy.parent.map(|parent| (object, parent)));
            let objects = &self.removed.objects;
            waiting.extend(
                copy.children.into_iter().rev().filter(|child| objects.get(child).is_some_and(|it| !it.has_origin)),
            );
        }
    }

    /// Queues the return of a removed component, if there is one. Returns the value that its file gave it at the time.
    pub fn unstash_component(&mut self, object: Object, ty: TypeKey, now: &Value) -> Option<Value> {
        let (all, types) = (self.removed.components.get_mut(&object)?, &self.world.types);
        let mut component = all.remove(all.iter().position(|it| types.find(Class::Component, &it.ty) == Some(ty))?);
        let (given, mut commands) = (std::mem::take(&mut component.given), Vec::new());
        if component.is_gone {
            return Some(given).filter(|given| given == now);
        }
        let staged = self.restage(object, component, &mut commands)?;
        [Command::Add(object, staged)].into_iter().chain(commands).for_each(|command| self.enqueue(command));
        Some(given)
    }

    /// Returns `None` if the type's code panics.
    fn restage(&mut self, object: Object, component: RemovedComponent, commands: &mut Vec<Command>) -> Option<Staged> {
        let ty = self.world.types.current_key(Class::Component, &component.ty);
        let staged =
            self.world.stage_all(ty, &component.ty, [&component.value.0[..]].into_iter(), &mut MigrationReports::new());
        let (staged, parts) =
            staged.inspect_err(|error| self.problems.report_distinct(Code::DataPanic, error)).ok()?.pop()?;
        self.world.replace_set_aside(object, ty, parts);
        commands.extend(component.is_disabled.then_some(Command::SetEnabled(object, ty, false)));
        self.enqueue(Command::Resume(object, component.has_started.then_some(ty), Box::new(component.coroutines)));
        Some(staged)
    }
}
