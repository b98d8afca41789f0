//! Binding services by name, and calling one from within another plugin's callback.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::rc::Rc;
use std::sync::atomic::Ordering;

use kumiki::abi::manifest::{ServiceInfo, ServiceRole};
use kumiki::abi::{InvalidArgument, Sink, Slice, Status};
use kumiki::value::{Reader, Schema, Value, to_bytes};
use kumiki::{Field, Layer, Object};
use kumiki_base::activity::{self, Label};
use kumiki_base::{Code, Context, Diagnostic, Failure, Result, diagnostic, did_you_mean};
use kumiki_world::Migrator;
use kumiki_world::values::missing_field;

use crate::plugins::registry::PluginId;
use crate::schedule::call::Running;
use crate::{Module, Simulation};

/// Nested service calls fail at this depth, well before the stack overflows.
const DEPTH_LIMIT: u32 = 64;

/// A service in a build, by its index in the manifest.
#[derive(Clone)]
struct Declared(Rc<Module>, usize);

impl Declared {
    fn info(&self) -> &ServiceInfo {
        &self.0.manifest.services[self.1]
    }
}

/// A gizmo or a tool. It is valid until the next reload.
pub struct EditorService(Declared);

impl EditorService {
    pub fn info(&self) -> &ServiceInfo {
        self.0.info()
    }
}

#[derive(Clone)]
struct Bound {
    view: Declared,
    owner: Declared,
    plugin: PluginId,
    label: Label,
    /// Whether the arguments and the answer need no converting.
    same: (bool, bool),
}

/// One entry for each view of a service, indexed by the view's id: the plugin that declares the view, and the service
/// that it is bound to or the reason that it is unbound.
#[derive(Default)]
pub struct Services {
    views: Vec<(PluginId, Result<Bound>)>,
    depth: u32,
    /// The error of the last call that failed.
    pub last_error: String,
}

impl Simulation {
    pub(crate) fn link_services(&mut self) {
        let modules = self.registry.modules();
        let all = modules
            .values()
            .flat_map(|module| (0..module.services.len()).map(|index| Declared(Rc::clone(module), index)));
        let (views, owners): (Vec<Declared>, Vec<Declared>) = all.partition(|declared| declared.info().is_view);
        self.services.views.clear();
        for view in views {
            view.0.services[view.1].id.store(self.services.views.len() as u32, Ordering::Relaxed);
            let (viewer, name) = (view.0.name().to_owned(), view.info().name.clone());
            let provider = name.split('.').next().unwrap_or_default();
            let bound = match owners
                .iter()
                .find(|owner| owner.info().name == name && owner.info().role == ServiceRole::Plugins)
            {
                Some(owner) => self.bind_service(view, owner.clone()),
                None if modules.contains_key(provider) => {
                    let hint = did_you_mean(&name, owners.iter().map(|owner| owner.info().name.as_str()));
                    Err(diagnostic!("plugin `{provider}` has no such service").help(hint))
                }
                None => Err(diagnostic!("plugin `{provider}` is not loaded").help("add its library")),
            };
            let bound = bound.context(format_args!("plugin `{viewer}` cannot call `{name}`"));
            if let (Err(why), true) = (&bound, modules.contains_key(provider)) {
                self.problems.report_distinct(Code::ViewUnbound, why);
            }
            self.services.views.push((self.registry.plugin_id(&viewer, self.options.seed), bound));
        }
    }

    /// Returns the answer as the caller declares it, or the status and message of the error.
    pub(crate) fn call_service(&mut self, id: usize, arguments: &[u8]) -> Result<Vec<u8>, (Status, Diagnostic)> {
        let Some((_, bound)) = self.services.views.get(id).filter(|(viewer, _)| *viewer == self.caller()) else {
            InvalidArgument("a service's id is not one of this plugin's").raise()
        };
        let Bound { view, owner, plugin, label, same } = bound.clone().map_err(|why| (Status::UNBOUND, why))?;
        let name = &owner.info().name;
        let refused = |why: &str| Err((Status::FAILED, diagnostic!("service `{name}` {why}")));
        let Some(serve) = owner.0.services[owner.1].serve.filter(|_| !self.registry[plugin].has_crashed()) else {
            return refused("is suspended until its plugin is reloaded");
        };
        if self.services.depth == DEPTH_LIMIT {
            return refused(&format!(
                "is {DEPTH_LIMIT} service calls deep; look for services that call each other without end"
            ));
        }
        let mut arguments = arguments.to_vec();
        self.convert(&mut arguments, &owner.info().arguments, same.0)
            .or_else(|why| refused(&format!("cannot take its arguments: {why}")).map(drop))?;
        let mut answer = Vec::new();
        let (borrowed_before, context) = (self.borrows.columns.len(), Rc::clone(&self.context));
        self.services.depth += 1;
        let caller = std::mem::replace(&mut self.running, Running::coroutine(plugin));
        let outer = context.engine.replace(std::ptr::from_mut(self).cast());
        // SAFETY: `owner` keeps the code in memory, and the caller's callback is still running.
        let status =
            activity::during(label, || unsafe { serve(&context, Slice::new(&arguments), Sink::new(&mut answer)) });
        context.engine.set(outer);
        self.running = caller;
        self.services.depth -= 1;
        self.reopen_columns(borrowed_before);
        match status {
            Status::OK => {
                let converted = self.convert(&mut answer, &view.info().answer, same.1);
                converted.map_or_else(
                    |why| refused(&format!("gave an answer that its view cannot hold: {why}")),
                    |()| Ok(answer),
                )
            }
            Status::PANICKED => {
                self.report_failure(plugin, &format!("service `{name}`"), Object::NONE, status, Failure::take(), "");
                refused("panicked")
            }
            _ => match Failure::take() {
                // Only the two ends of a call chain are named, or the message would grow with every call.
                failure if self.services.depth > 0 && failure.message == self.services.last_error => {
                    Err((status, Diagnostic::new(failure.message)))
                }
                failure => Err((status, diagnostic!("service `{name}` failed {failure}"))),
            },
        }
    }

    /// The gizmos and the tools of the running plugins.
    pub fn editor_services(&self) -> Vec<EditorService> {
        let modules = self.registry.modules();
        let all = modules.values().flat_map(|it| (0..it.services.len()).map(|index| Declared(Rc::clone(it), index)));
        all.filter(|declared| declared.info().role != ServiceRole::Plugins).map(EditorService).collect()
    }

    /// Calls a gizmo or a tool between frames. Only a panic is reported as a problem.
    pub fn call_editor_service<T: Field>(
        &mut self,
        service: &EditorService,
        layer: Layer,
        arguments: &Value,
    ) -> Result<T> {
        let (Declared(module, index), name) = (&service.0, &service.info().name);
        let plugin = self.registry.plugin_id(module.name(), self.options.seed);
        let serve = module.services[*index].serve.filter(|_| !self.registry[plugin].has_crashed());
        let serve = serve.ok_or_else(|| diagnostic!("`{name}` is suspended until its plugin is reloaded"))?;
        let (arguments, mut answer) = (to_bytes(arguments), Vec::new());
        self.enter_layer(layer);
        self.running = Running::coroutine(plugin);
        // SAFETY: `module` keeps the code in memory.
        let status = self.call_plugin(Label::new(module.name(), "", name), |context| unsafe {
            serve(context, Slice::new(&arguments), Sink::new(&mut answer))
        });
        if status == Status::OK {
            return Ok(Reader::new(&answer).read_new());
        }
        let failure = Failure::take();
        let error = diagnostic!("`{name}` failed {failure}");
        if status == Status::PANICKED {
            self.report_failure(plugin, &format!("`{name}`"), Object::NONE, status, failure, "");
        }
        Err(error)
    }

    fn bind_service(&mut self, view: Declared, owner: Declared) -> Result<Bound> {
        let (ours, theirs, provider) = (view.info(), owner.info(), owner.0.name());
        for (part, ours, theirs) in
            [("argument", &ours.arguments, &theirs.arguments), ("answer", &ours.answer, &theirs.answer)]
        {
            if let Some((path, why)) = missing_field((ours, Schema::ROOT), (theirs, Schema::ROOT)) {
                let field = if path.is_empty() { String::new() } else { format!(" `{}`", path.join(".")) };
                return Err(
                    diagnostic!("its {part}{field} {why} in plugin `{provider}`").help("change the view to match")
                );
            }
        }
        let same = (ours.arguments == theirs.arguments, ours.answer == theirs.answer);
        let label = Label::new(provider, "service ", &theirs.name);
        Ok(Bound { plugin: self.registry.plugin_id(provider, self.options.seed), label, same, view, owner })
    }

    /// Fails if a value does not fit, because an error serves the caller better than a silent default.
    fn convert(&self, encoded: &mut Vec<u8>, schema: &Schema, is_same: bool) -> Result<()> {
        let mut migrator = Migrator::new(schema, &self.world);
        if !is_same {
            migrator.convert(encoded);
        }
        migrator.report.losses.pop_first().map_or(Ok(()), |(_, (_, why))| Err(why))
    }
}
