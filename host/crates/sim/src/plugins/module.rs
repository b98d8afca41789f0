//! One build of a plugin, connected to the engine.
#![expect(unsafe_code, reason = "calls into the plugin")]

use std::any::Any;
use std::mem::MaybeUninit;
use std::rc::Rc;
use std::sync::Arc;

use kumiki::abi::extensions::Extensions;
use kumiki::abi::manifest::{ExtensionInfo, Manifest, TypeInfo};
use kumiki::abi::plugin::{CallbackCode, CodeArrays, Plugin, TypeCode};
use kumiki::abi::root::{FindCapability, look_up};
use kumiki::abi::routines::{CoroutineTasks, RoutineCode};
use kumiki::abi::services::ServiceCode;
use kumiki::abi::{Capability, Sink, Status};
use kumiki::value::{Value, from_bytes};
use kumiki_base::{Failure, Result, diagnostic, mark_engine_thread};
use kumiki_world::Definition;
use semver::Version;

use super::extension::Extension;
use super::manifest::validate;
use super::needs::Need;

pub struct Module {
    pub manifest: Manifest,
    pub version: Version,
    pub needs: Vec<Need>,
    /// Identifies this build.
    pub hash: u128,
    /// One for each of the manifest's types, views included.
    pub definitions: Vec<Rc<Definition>>,
    /// One for each of the manifest's callbacks.
    pub callbacks: Vec<CallbackCode>,
    /// One for each of the manifest's routines.
    pub routines: Vec<RoutineCode>,
    /// Without this capability, a coroutine resumes only if its reads and waits have the same kinds and order.
    pub coroutine_tasks: Option<CoroutineTasks>,
    /// One for each of the manifest's services, views included.
    pub services: Vec<ServiceCode>,
    pub extensions: Vec<Arc<Extension>>,
    /// The files that the library carries, which are taken out of the manifest.
    pub assets: Vec<(String, Arc<[u8]>)>,
    _library: Arc<dyn Any + Send + Sync>,
}

impl Module {
    /// A plugin that `is_foreign` is not written in Rust. An error gives the cause and the fix.
    ///
    /// # Safety
    /// `plugin` is the lookup function of a plugin not connected before, whose code stays loaded while `library` lives.
    pub unsafe fn connect(
        plugin: FindCapability,
        engine: FindCapability,
        library: Arc<dyn Any + Send + Sync>,
        hash: u128,
        is_foreign: bool,
    ) -> Result<Self> {
        mark_engine_thread();
        // SAFETY: as the caller promises.
        unsafe { kumiki::glue::connect(engine, false) };
        // SAFETY: as the caller promises.
        unsafe {
            require_functions::<Plugin>(plugin)
                .and(require_functions::<Extensions>(plugin))
                .and(require_functions::<CoroutineTasks>(plugin))
        }?;
        // SAFETY: as the caller promises.
        let table: Plugin = unsafe { look_up(plugin) }
            .ok_or_else(|| diagnostic!("it does not offer {}", Plugin::ID).help("rebuild it for this engine"))?;
        let mut answer = Vec::new();
        // SAFETY: this is the first call, and `engine` lives for ever.
        match unsafe { (table.connect)(engine, Sink::new(&mut answer)) } {
            Status::OK => {}
            Status::FAILED => return Err(diagnostic!("{}", String::from_utf8_lossy(&answer)).help("update the engine")),
            _ => return Err(diagnostic!("it panicked while describing itself {}", Failure::take())),
        }
        let mut manifest: Manifest = from_bytes(&answer).ok_or_else(|| {
            if from_bytes::<Value>(&answer).is_none() {
                return diagnostic!("its manifest is wrongly encoded, or has text that is not UTF-8");
            }
            diagnostic!("it declares things that this engine does not know").help("update the engine")
        })?;
        for callback in &mut manifest.callbacks {
            callback.trigger = callback.optional_trigger.unwrap_or(callback.trigger);
        }
        validate(&manifest)?;
        let assets = manifest.assets.drain(..).map(|(path, bytes)| (path, bytes.0.into())).collect();
        // SAFETY: as the caller promises.
        let extension_table: Option<Extensions> = unsafe { look_up(plugin) };
        let extension = |(index, info): (u32, &ExtensionInfo)| {
            let code = extension_table.and_then(|table| (table.code)(index));
            let code = code.ok_or_else(|| diagnostic!("it has no code for `{}`", info.name).help("rebuild it"))?;
            Ok(Arc::new(Extension::new(&manifest.name, info.clone(), code, Arc::clone(&library))))
        };
        let extensions = (0..).zip(&manifest.extensions).map(extension).collect::<Result<_>>()?;
        let (mut types, mut callbacks) = (zeroed(manifest.types.len()), zeroed(manifest.callbacks.len()));
        let (mut routines, mut services) = (zeroed(manifest.routines.len()), zeroed(manifest.services.len()));
        let arrays = CodeArrays {
            types: types.as_mut_ptr().cast(),
            callbacks: callbacks.as_mut_ptr().cast(),
            routines: routines.as_mut_ptr().cast(),
            services: services.as_mut_ptr().cast(),
        };
        // SAFETY: the arrays have room for what the manifest lists. Their items consist of pointers, of which only a
        // type's `drop` and a service's `serve` are optional.
        let (types, callbacks, routines, services): (Vec<TypeCode>, _, _, _) = unsafe {
            Failure::check((table.code)(&arrays))
                .map_err(|failure| diagnostic!("it panicked while describing itself {failure}"))?;
            (
                filled(types, Some(1), |index| &manifest.types[index].name)?,
                filled(callbacks, None, |index| &manifest.callbacks[index].name)?,
                filled(routines, None, |index| &manifest.routines[index].name)?,
                filled(services, Some(1), |index| &manifest.services[index].name)?,
            )
        };
        let definitions = manifest.types.iter().zip(types).map(|(info, code)| {
            // SAFETY: the plugin gives each type's code in the manifest's order.
            Rc::new(unsafe { Definition::new(&manifest.name, info, code, Rc::new(Arc::clone(&library)), is_foreign) })
        });
        let version = Version::parse(&manifest.version);
        Ok(Self {
            definitions: definitions.collect(),
            version: version
                .map_err(|_| diagnostic!("its version {:?} is not one like \"1.2.0\"", manifest.version))?,
            needs: manifest.needs.iter().map(|need| Need::parse(need)).collect::<Result<_, _>>()?,
            hash,
            manifest,
            callbacks,
            routines,
            // SAFETY: as the caller promises.
            coroutine_tasks: unsafe { look_up(plugin) },
            services,
            extensions,
            assets,
            _library: library,
        })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The types that are the plugin's own.
    pub fn owned(&self) -> impl Iterator<Item = (&TypeInfo, &Rc<Definition>)> {
        self.manifest.types.iter().zip(&self.definitions).filter(|(info, _)| !info.is_view)
    }

    /// Creates and drops a value of each type, so that code that would crash there does so during validation.
    pub fn try_defaults(&self) -> Result<()> {
        let memory = bumpalo::Bump::new();
        for (info, definition) in self.manifest.types.iter().zip(&self.definitions) {
            let place = memory.alloc_layout(definition.layout());
            // SAFETY: the place has the type's layout, and holds a value when it is dropped.
            unsafe {
                definition
                    .create(place, &[])
                    .map_err(|failure| diagnostic!("the `Default` of `{}` panicked {failure}", info.name))?;
                // A panic in a drop is contained and reported when it happens in play.
                _ = definition.drop_value(place);
            }
        }
        Ok(())
    }
}

fn zeroed<T>(len: usize) -> Vec<MaybeUninit<T>> {
    (0..len).map(|_| MaybeUninit::zeroed()).collect()
}

/// # Safety
/// `item` points at an initialized struct of pointers.
unsafe fn has_null<T>(item: *const T, optional: Option<usize>) -> bool {
    let mut pointers = (0..size_of::<T>() / size_of::<usize>()).filter(|&index| Some(index) != optional);
    // SAFETY: as the caller promises.
    pointers.any(|index| unsafe { item.cast::<*const ()>().add(index).read() }.is_null())
}

/// # Safety
/// `plugin` is a plugin's lookup function, and `C` is a table of functions.
unsafe fn require_functions<C: Capability>(plugin: FindCapability) -> Result<()> {
    // SAFETY: as the caller promises.
    match unsafe { plugin(C::ID.as_ptr(), C::ID.len()) }.cast::<C>() {
        // SAFETY: as the caller promises.
        table if !table.is_null() && unsafe { has_null(table, None) } => {
            Err(diagnostic!("its table {} has a null pointer", C::ID).help("fill in each function"))
        }
        _ => Ok(()),
    }
}

/// # Safety
/// Each item is an initialized struct of pointers, and is valid if none but the one at index `optional` is null.
unsafe fn filled<'a, T>(
    items: Vec<MaybeUninit<T>>,
    optional: Option<usize>,
    name: impl Fn(usize) -> &'a str,
) -> Result<Vec<T>> {
    // SAFETY: as the caller promises.
    unsafe {
        match items.iter().position(|item| has_null(item.as_ptr(), optional)) {
            Some(index) => Err(diagnostic!("the code of `{}` has a null pointer", name(index)).help("fill it in")),
            None => Ok(items.into_iter().map(|item| item.assume_init()).collect()),
        }
    }
}
