//! Links the loaded plugins to the world's types, and builds the callback tables.
#![expect(unsafe_code, reason = "gives plugins pointers into the world")]

use std::rc::Rc;

use kumiki::abi::access::Access;
use kumiki::abi::manifest::{Trigger, TypeInfo};
use kumiki_base::activity::Label;
use kumiki_base::{Code, Diagnostic, diagnostic, nearest};
use kumiki_world::{Definition, Owner, Route, TypeKey};

use crate::plugins::order::{self, Stage};
use crate::plugins::registry::{Callback, CallbackId, Hooks, Link, LinkId, PluginId, TypeCallbacks};
use crate::schedule::backoff::Backoff;
use crate::{Module, Simulation};

impl Simulation {
    /// Rebuilds every derived table. The set of plugins must have no ordering cycle.
    pub(crate) fn link_all(&mut self) {
        let modules = self.registry.modules();
        self.registry.links.clear();
        self.registry.callbacks.clear();
        self.backoff = Backoff::default();
        for module in modules.values() {
            self.link_module(module);
        }
        self.registry.type_callbacks = (0..self.world.types.count()).map(|_| TypeCallbacks::default()).collect();
        self.registry.behaviors.clear();
        self.link_services();
        (0..self.registry.callbacks.len() as u32).map(CallbackId).for_each(|id| self.index_callback(id));
        for stage in Stage::ALL {
            let sorted = order::sort(&modules, stage).expect("cycles are refused before linking");
            let sorted = sorted.into_iter().map(|place| CallbackId(place as u32));
            match stage {
                Stage::Processors { late } => self.registry.processors[usize::from(late)] = sorted.collect(),
                Stage::Handlers => sorted.for_each(|id| {
                    if let Trigger::Handler { message, .. } = self.registry[id].trigger {
                        let ty = self.registry[self.link_of(id, message)].ty;
                        self.registry.type_callbacks[ty.index()].handlers.push(id);
                    }
                }),
            }
        }
    }

    /// The link of a type that a callback's manifest names by its index.
    #[inline]
    pub(crate) fn link_of(&self, callback: CallbackId, type_index: u32) -> LinkId {
        LinkId(self.registry[callback].first_link + type_index)
    }

    /// Reports why a view is not bound, unless that was already reported.
    pub(crate) fn report_unbound(&mut self, link: LinkId) {
        let Link { plugin, ty, route: Route::Unbound(why), .. } = &self.registry[link] else { return };
        let (plugin, name, why) = (*plugin, self.world.types[*ty].name.clone(), Rc::clone(why));
        if self.registry[plugin].unbound.insert(name, Rc::clone(&why)).is_none_or(|said| said != why) {
            self.problems.report(Code::ViewUnbound, Diagnostic::clone(&why));
        }
    }

    fn link_module(&mut self, module: &Module) {
        let plugin = self.registry.plugin_id(module.name(), self.options.seed);
        let first_link = self.registry.links.len() as u32;
        for (info, declared) in module.manifest.types.iter().zip(&module.definitions) {
            let link = self.link_type(plugin, info, declared);
            self.publish(&link, LinkId(self.registry.links.len() as u32));
            self.registry.links.push(link);
        }
        let links = || (first_link..).take(module.definitions.len()).map(LinkId);
        let is_bound = |sim: &Self, link: LinkId| !matches!(sim.registry[link].route, Route::Unbound(_));
        let unbound: Vec<&String> = links()
            .filter(|&link| !is_bound(self, link))
            .map(|link| &self.world.types[self.registry[link].ty].name)
            .collect();
        self.registry[plugin].unbound.retain(|name, _| unbound.contains(&name));
        for link in links() {
            // A view of an absent plugin's type, or of one that only a newer engine has, is reported when it is used.
            let ty = self.registry[link].ty;
            let is_newer_builtin = self.world.types[ty].is_absent() && !self.world.types[ty].name.contains('.');
            if !self.is_owner_absent(ty) && !is_newer_builtin {
                self.report_unbound(link);
            }
        }
        for (info, &code) in module.manifest.callbacks.iter().zip(&module.callbacks) {
            let used = || info.uses.iter().map(|&used| LinkId(first_link + used));
            used().for_each(|link| self.report_unbound(link));
            self.registry.callbacks.push(Callback {
                plugin,
                name: info.name.clone(),
                label: Label::new(module.name(), "", &info.name),
                code,
                trigger: info.trigger,
                runnable: self.is_running(plugin) && used().all(|link| is_bound(self, link)),
                requires: info
                    .requires
                    .iter()
                    .map(|&required| self.registry[LinkId(first_link + required)].ty)
                    .collect(),
                first_link,
            });
        }
    }

    fn link_type(&mut self, plugin: PluginId, info: &TypeInfo, declared: &Rc<Definition>) -> Link {
        let types = &mut self.world.types;
        let names = [&info.name].into_iter().chain(&info.was);
        let loaded = names.filter_map(|name| types.find(info.class, name)).find(|&ty| !types[ty].is_absent());
        let ty = loaded.unwrap_or_else(|| types.key(info.class, &info.name));
        let owner = self.world.types[ty].definition();
        let route = match &owner.owner {
            Owner::Absent => Err(self.why_absent(ty)),
            _ => Route::between(declared, owner).map_err(|(field, why)| {
                diagnostic!("its field `{field}` {why} in {}", owner.owner).help("change the view to match")
            }),
        };
        let viewer = &self.registry[plugin].name;
        let unbound = |why: Diagnostic| {
            Route::Unbound(why.context(format_args!("plugin `{viewer}` cannot use `{}`", info.name)).into())
        };
        let may_write = owner.owner == Owner::Engine || owner.owner == declared.owner;
        let patch_label = Label::new(viewer, "a patch of ", &info.name);
        Link {
            patch_label,
            plugin,
            ty,
            class: info.class,
            declared: Rc::clone(declared),
            route: route.unwrap_or_else(unbound),
            may_write,
        }
    }

    fn is_running(&self, plugin: PluginId) -> bool {
        let runs_in_editor = self.registry[plugin].module.as_ref().is_some_and(|it| it.manifest.runs_in_editor);
        !self.registry[plugin].has_crashed() && (!self.clock.is_editing || runs_in_editor)
    }

    fn is_owner_absent(&self, ty: TypeKey) -> bool {
        let owner = self.world.types[ty].name.split_once('.').map(|(owner, _)| owner);
        owner.is_some_and(|owner| !self.plugins().iter().any(|plugin| plugin.name == owner && plugin.is_loaded()))
    }

    fn why_absent(&self, ty: TypeKey) -> Diagnostic {
        let store = &self.world.types[ty];
        let class = format!("{:?}", store.class).to_lowercase();
        let near = nearest(&store.name, self.world.types.loaded_names(store.class));
        let hint = near.map(|near| format!("did you mean `{near}`?")).unwrap_or_default();
        match store.name.split_once('.') {
            Some((owner, _)) if self.is_owner_absent(ty) => {
                diagnostic!("plugin `{owner}` is not loaded").help("add its library")
            }
            Some((owner, _)) => diagnostic!("plugin `{owner}` has no such {class}").help(hint),
            None => diagnostic!("the engine has no such {class}").help(hint),
        }
    }

    /// Gives the plugin its id for the type, and the pointers for borrowing it without calling the engine.
    fn publish(&self, link: &Link, id: LinkId) {
        let access = std::ptr::from_ref(self.world.types[link.ty].access()).cast_mut();
        let access_if =
            |open: bool| if open && matches!(link.route, Route::Direct) { access } else { Access::closed() };
        // SAFETY: linking happens between frames, only a direct route opens an access, and a new world is relinked.
        unsafe { link.declared.binding().link(id.0, access_if(true), access_if(link.may_write)) };
    }

    fn index_callback(&mut self, id: CallbackId) {
        let Callback { plugin, trigger, .. } = self.registry[id];
        let (Trigger::Behavior { component, .. } | Trigger::Added { component } | Trigger::Removed { component }) =
            trigger
        else {
            return;
        };
        let ty = self.registry[self.link_of(id, component)].ty;
        self.marks.watch(ty);
        if !self.is_running(plugin) {
            return;
        }
        let type_callbacks = &mut self.registry.type_callbacks[ty.index()];
        if let Trigger::Behavior { lifecycle, .. } = trigger {
            type_callbacks.behavior[lifecycle as usize] = Some(id);
            if !self.registry.behaviors.contains(&ty) {
                self.registry.behaviors.push(ty);
            }
            return;
        }
        if type_callbacks.hooks.last().is_none_or(|hooks| hooks.plugin != plugin) {
            type_callbacks.hooks.push(Hooks { plugin, added: Vec::new(), removed: Vec::new() });
        }
        let hooks = type_callbacks.hooks.last_mut().expect("just pushed");
        if matches!(trigger, Trigger::Added { .. }) { &mut hooks.added } else { &mut hooks.removed }.push(id);
    }
}
