//! Validating a plugin's manifest, so that the rest of the engine can index by what it says.

use std::collections::HashSet;

use kumiki::abi::manifest::{CallbackInfo, Class, Manifest, Trigger};
use kumiki_base::{Result, diagnostic};
use kumiki_world::values::validate_schema;

/// The keys of an `[[object]]` in a scene file, which cannot be used as plugin names.
pub const OBJECT_KEYS: [&str; 5] = ["name", "layer", "parent", "prefab", "active"];

pub fn validate(manifest: &Manifest) -> Result<()> {
    let Manifest { name, types, callbacks, routines, services, extensions, .. } = manifest;
    if OBJECT_KEYS.contains(&name.as_str()) {
        return Err(
            diagnostic!("no plugin may be called `{name}`, which is a key of scene files").help("rename its crate")
        );
    }
    if name.is_empty() || name.contains(['.', '/', '\\']) {
        return Err(diagnostic!("no plugin may be called {name:?}").help("name it with letters, digits and `_`"));
    }
    let own = (types.iter().filter(|info| !info.is_view).map(|info| &info.name))
        .chain(services.iter().filter(|info| !info.is_view).map(|info| &info.name))
        .chain(routines.iter().map(|info| &info.name))
        .chain(extensions.iter().map(|info| &info.name));
    let mut seen = HashSet::new();
    for declared in own {
        if declared.split_once('.').is_none_or(|(prefix, _)| prefix != name) {
            return Err(
                diagnostic!("it declares `{declared}`, whose name does not begin with `{name}.`").help("rename it")
            );
        }
        if !seen.insert(declared) {
            return Err(diagnostic!("it declares two things called `{declared}`").help("rename one of them"));
        }
    }
    let mut schemas = (types.iter().map(|info| (&info.name, &info.schema)))
        .chain(routines.iter().map(|info| (&info.name, &info.arguments)))
        .chain(extensions.iter().map(|info| (&info.name, &info.arguments)))
        .chain(services.iter().flat_map(|info| [(&info.name, &info.arguments), (&info.name, &info.answer)]));
    if let Some((declared, why)) =
        schemas.find_map(|(declared, schema)| Some((declared, validate_schema(schema).err()?)))
    {
        return Err(diagnostic!("the layout of `{declared}` is impossible: {why}").help("correct its schema"));
    }
    let mut endings = extensions.iter().flat_map(|info| info.endings.iter().map(move |ending| (&info.name, ending)));
    if let Some((importer, ending)) = endings.find(|(_, it)| it.is_empty() || it.contains(['/', '#', ',', ' ', '*'])) {
        return Err(diagnostic!("`{importer}` has the impossible file ending {ending:?}")
            .help("list each ending by itself, as in `extensions = [\"tmx\", \"tmj\"]`"));
    }
    match callbacks.iter().find(|callback| !names_valid_types(manifest, callback)) {
        Some(callback) => Err(diagnostic!("`{}` refers to a type that it cannot have", callback.name)
            .help("a handler takes a message, and a hook a component")),
        None => Ok(()),
    }
}

fn names_valid_types(manifest: &Manifest, callback: &CallbackInfo) -> bool {
    let info = |index: u32| manifest.types.get(index as usize);
    let is = |class: Class, index: u32| info(index).is_some_and(|info| info.class == class);
    callback.uses.iter().all(|&index| info(index).is_some())
        && callback.requires.iter().all(|&index| is(Class::Component, index))
        && match callback.trigger {
            Trigger::Never | Trigger::Restored | Trigger::Processor { .. } => true,
            Trigger::Handler { message, .. } => is(Class::Message, message),
            Trigger::Added { component } | Trigger::Removed { component } => is(Class::Component, component),
            Trigger::Behavior { component, .. } => {
                info(component).is_some_and(|info| info.class == Class::Component && !info.is_view)
            }
        }
}

#[cfg(test)]
mod tests {
    use kumiki::abi::manifest::{Lifecycle, TypeInfo};
    use kumiki::value::Schema;

    use super::*;

    /// Its types are a component, a message, and a view of a component.
    fn manifest(callback: CallbackInfo) -> Manifest {
        let info = |name: &str, class, is_view| TypeInfo {
            name: name.into(),
            class,
            is_view,
            schema: Schema::of::<(u32, String)>(),
            ..Default::default()
        };
        let types = vec![
            info("game.A", Class::Component, false),
            info("game.B", Class::Message, false),
            info("other.C", Class::Component, true),
        ];
        Manifest { name: "game".into(), types, callbacks: vec![callback], ..Default::default() }
    }

    #[test]
    fn a_callback_names_only_declared_types_of_the_class_that_it_needs() {
        let accepted = |callback: fn(u32) -> CallbackInfo| {
            Vec::from_iter(
                [0, 1, 2, 3, u32::MAX].into_iter().filter(|&index| validate(&manifest(callback(index))).is_ok()),
            )
        };
        fn on(trigger: Trigger) -> CallbackInfo {
            CallbackInfo { trigger, ..Default::default() }
        }
        assert_eq!(accepted(|index| CallbackInfo { uses: vec![index], ..Default::default() }), [0, 1, 2]);
        assert_eq!(accepted(|index| CallbackInfo { requires: vec![index], ..Default::default() }), [0, 2]);
        assert_eq!(accepted(|message| on(Trigger::Handler { message, alters: false, per_object: false })), [1]);
        assert_eq!(accepted(|component| on(Trigger::Added { component })), [0, 2]);
        assert_eq!(accepted(|component| on(Trigger::Removed { component })), [0, 2]);
        assert_eq!(accepted(|component| on(Trigger::Behavior { component, lifecycle: Lifecycle::Start })), [0]);
    }

    #[test]
    fn a_plugin_cannot_own_a_type_of_the_engine_or_of_another_plugin_or_one_without_a_layout() {
        let error = |change: fn(&mut TypeInfo)| {
            let mut manifest = manifest(CallbackInfo::default());
            change(&mut manifest.types[0]);
            validate(&manifest).unwrap_err().to_string()
        };
        assert!(error(|info| info.name = "Transform".into()).contains("does not begin with `game.`"));
        assert!(error(|info| info.name = "other.A".into()).contains("does not begin with `game.`"));
        assert!(error(|info| info.name = "game.B".into()).contains("two things called `game.B`"));
        assert!(error(|info| info.schema.nodes.clear()).contains("the layout of `game.A`"));
    }
}
