//! A simulation driven by script lines. It supports only the lines that the core can handle alone.

use std::ffi::c_void;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use kumiki::abi::root::look_up;
use kumiki::abi::{Capability, Slice};
use kumiki_assets::{AssetFolders, Settings};
use kumiki_base::Result;
use kumiki_sim::inspect::{self, Target};
use kumiki_sim::{Module, ReloadPlan, Simulation, SimulationOptions, SubsystemRegistry};
use serde_json::{Value, json};

use super::{Game, Scenes};

static SUBSYSTEMS: LazyLock<SubsystemRegistry> =
    LazyLock::new(|| SubsystemRegistry::default().with::<Scenes>().with::<crate::subsystems::Scoreboard>());

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// A linked plugin's statics belong to the simulation that loaded it last, so tests take turns, and within a test only
/// the newest session may run.
static PLUGINS_IN_USE: Mutex<()> = Mutex::new(());

thread_local! {
    static LOCK: MutexGuard<'static, ()> = PLUGINS_IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    static NEWEST: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

pub struct Session {
    /// `None` after [`Self::finish`].
    simulation: Option<Simulation>,
    number: u32,
    log_bytes_taken: usize,
    _game: Game,
}

#[expect(unsafe_code, reason = "this is the engine's side of the boundary")]
unsafe extern "C" fn find_capability(name: *const u8, len: usize) -> *const c_void {
    // SAFETY: the caller keeps the name valid for this call.
    SUBSYSTEMS.capability(unsafe { Slice::from_raw_parts(name, len) })
}

#[expect(unsafe_code, reason = "this is a plugin's side of the boundary")]
pub fn capability<C: Capability>() -> C {
    // SAFETY: `find_capability` is the engine's lookup function.
    unsafe { look_up(find_capability) }.unwrap()
}

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Game {
    pub fn start(&self) -> Session {
        self.start_with(&SUBSYSTEMS)
    }

    #[expect(unsafe_code, reason = "connects plugins")]
    pub fn start_with(&self, subsystems: &'static SubsystemRegistry) -> Session {
        LOCK.with(|_| {});
        _ = tracing_subscriber::fmt()
            .with_writer(|| LogWriter)
            .without_time()
            .with_level(false)
            .with_target(false)
            .try_init();
        LOG.lock().unwrap().clear();
        let mut simulation = Simulation::new(SimulationOptions {
            subsystems,
            folders: AssetFolders::new(self.path()),
            settings: Settings::default(),
            profile: self.path().join("profile"),
            seed: 0,
            parallel: !cfg!(miri),
        });
        let mut plan = ReloadPlan::default();
        for path in &self.plugins {
            let plugin = kumiki::glue::linked_plugin(&format!("in_process::plugins::{path}")).expect(path);
            // SAFETY: linked code stays in memory, and no earlier session runs it again.
            let module =
                unsafe { Module::connect(plugin, find_capability, std::sync::Arc::new(()), 0, false) }.unwrap();
            plan.added.insert(module.name().to_owned(), (Rc::new(module), path.into()));
        }
        assert_eq!(simulation.reload(&plan, Instant::now()), [""; 0]);
        simulation.change_scene("main").unwrap();
        NEWEST.set(NEWEST.get() + 1);
        Session { simulation: Some(simulation), number: NEWEST.get(), log_bytes_taken: 0, _game: self.clone() }
    }
}

impl Session {
    pub fn simulation(&mut self) -> &mut Simulation {
        assert_eq!(self.number, NEWEST.get(), "a newer session has taken over the plugins");
        self.simulation.as_mut().expect("the session has finished")
    }

    pub fn line(&mut self, line: &str) -> Value {
        match execute(self.simulation(), line) {
            Ok(mut answer) => {
                answer["ok"] = json!(true);
                answer
            }
            Err(error) => json!({ "ok": false, "error": error.to_string() }),
        }
    }

    /// The lines that plugins have logged since the last call, each as `[plugin] text`.
    pub fn take_log(&mut self) -> Vec<String> {
        let log = LOG.lock().unwrap();
        let fresh = str::from_utf8(&log[std::mem::replace(&mut self.log_bytes_taken, log.len())..]).unwrap();
        fresh.lines().filter(|line| line.starts_with('[')).map(str::to_owned).collect()
    }

    /// All of the log so far.
    pub fn stderr(&self) -> String {
        String::from_utf8(LOG.lock().unwrap().clone()).unwrap()
    }

    pub fn finish(&mut self) {
        self.simulation().close();
        self.simulation = None;
    }
}

fn execute(simulation: &mut Simulation, line: &str) -> Result<Value> {
    let target = |object: &str, path| Target { object: object.to_owned(), path };
    let value = |text: &str| serde_json::from_str(text).unwrap();
    match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
        ["step", frames] => (0..frames.parse().unwrap()).for_each(|_| simulation.step()),
        ["get", object, path] => {
            return Ok(json!({ "value": inspect::get(simulation.world(), &target(object, path))? }));
        }
        ["set", object, path, text] => {
            simulation.apply_edit(&inspect::set(simulation.world(), &target(object, path), &value(text))?)?;
        }
        ["expect", object, path, text] => inspect::expect(simulation.world(), &target(object, path), &value(text))?,
        ["scene", name] => simulation.change_scene(name)?,
        ["save", ..] => simulation.save(Path::new(&line["save ".len()..]))?,
        ["load", ..] => simulation.load(Path::new(&line["load ".len()..]))?,
        ["dump"] => return Ok(inspect::dump(simulation)),
        ["stats"] => return Ok(inspect::stats(simulation)),
        _ => panic!("`{line}` needs the end-to-end tests"),
    }
    Ok(json!({ "frame": simulation.frame() }))
}
