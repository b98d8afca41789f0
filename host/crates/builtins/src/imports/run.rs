//! Runs a plugin's importer or generator, and answers its calls.
#![expect(unsafe_code, reason = "this is the boundary")]

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use kumiki::abi::extensions::RawRun;
use kumiki::abi::imports::{Imports, RawAsset};
use kumiki::abi::manifest::ExtensionKind;
use kumiki::abi::{Pointer, Sink, Slice, Status, Text};
use kumiki::value::{from_bytes, to_bytes};
use kumiki::{Asset, Value};
use kumiki_assets::{FILE_LIMIT, ImportedData, LoadContext, Part, Source};
use kumiki_base::{Context, Diagnostic, Result, background, diagnostic};
use kumiki_importers::Image;
use kumiki_sim::{Extension, contain};
use kumiki_world::values::validate_schema;

use super::{arguments, output};

const PART_LIMIT: usize = 65_536;
/// Time is counted in these, so that a pause in a debugger is not a hang.
const TICK: Duration = Duration::from_millis(20);

pub static TABLE: Imports = Imports { path, bytes, text, data, image, add, warn, blame_line };

/// What a [`RawRun`] points at, within a `RefCell`.
struct Run {
    /// The file, or a generator's name and arguments.
    path: String,
    is_generator: bool,
    cx: LoadContext,
    parts: Vec<Part>,
    line: Option<u32>,
}

/// The plugin's code runs on yet another thread, which is left behind if it never returns.
pub fn import(extension: &Arc<Extension>, path: &str, cx: &mut LoadContext, limit: Duration) -> Result<Vec<Part>> {
    let is_generator = extension.info.kind == ExtensionKind::Generator;
    let arguments = match is_generator {
        true => arguments::read(&extension.info, path, cx)?,
        // A missing file gets the same error as in any other format.
        false => cx.read_bytes(path, FILE_LIMIT).map(|_| to_bytes(&Value::Keep))?,
    };
    let run = RefCell::new(Run { path: path.to_owned(), is_generator, cx: cx.clone(), parts: Vec::new(), line: None });
    let ((sender, receiver), code) = (crossbeam_channel::bounded(1), Arc::clone(extension));
    let work = move || {
        // SAFETY: the functions below take the pointer to be this type.
        let outcome = unsafe { code.run(&run, &arguments) };
        let Run { path, cx, parts, line, .. } = run.into_inner();
        let located =
            |error: Diagnostic| line.iter().fold(error, |it, &line| it.at(cx.display_path(&path), line as usize));
        let outcome = outcome.map(|()| parts).map_err(located);
        // Once the result has been seen, nothing here may keep the library open.
        drop((code, cx));
        _ = sender.send(outcome);
    };
    background::spawn(work).context("cannot start a thread to import it")?;
    // A browser has done the work by now, and cannot wait.
    if let Ok(outcome) = receiver.try_recv() {
        return outcome;
    }
    let mut ticks = (0..=limit.div_duration_f32(TICK) as u64).take_while(|_| !cx.is_outdated());
    ticks.find_map(|_| receiver.recv_timeout(TICK).ok()).unwrap_or_else(|| {
        let (what, seconds) = (extension.description(), limit.as_secs_f64());
        Err(diagnostic!(
            "{what} did not return within {seconds} s, which counts as an endless loop (see `hang_seconds`)"
        ))
    })
}

/// Appends what `body` returns, or its error.
///
/// # Safety
/// `run` is the pointer that [`import`] gave to the calling thread.
unsafe fn answer(run: *const RawRun, out: Option<Sink<'_>>, body: impl FnOnce(&mut Run) -> Result<Vec<u8>>) -> Status {
    contain(|| {
        // SAFETY: as the caller promises.
        let outcome = body(&mut unsafe { &*run.cast::<RefCell<Run>>() }.borrow_mut());
        let status = if outcome.is_ok() { Status::OK } else { Status::FAILED };
        let answer = outcome.unwrap_or_else(|error| error.to_string().into_bytes());
        out.into_iter().for_each(|mut out| out.append(&answer));
        status
    })
}

impl Run {
    /// Names the file in the error, unless it is the imported one, which the cache names.
    fn read<T>(&mut self, file: Asset, read: impl FnOnce(&mut LoadContext, &str) -> Result<T>) -> Result<T> {
        let path = file.name();
        read(&mut self.cx, &path)
            .map_err(|it| if path == self.path { it } else { it.in_file(self.cx.display_path(&path)) })
    }
}

unsafe extern "C" fn path(run: *const RawRun, out: Sink<'_>) {
    // SAFETY: the plugin passes the pointer that it was given.
    _ = unsafe {
        answer(run, Some(out), |run| Ok(if run.is_generator { Vec::new() } else { run.path.clone().into() }))
    };
}

unsafe extern "C" fn bytes(run: *const RawRun, file: Asset, out: Sink<'_>) -> Status {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { answer(run, Some(out), |run| run.read(file, |cx, path| cx.read_bytes(path, FILE_LIMIT))) }
}

unsafe extern "C" fn text(run: *const RawRun, file: Asset, out: Sink<'_>) -> Status {
    let read = |cx: &mut LoadContext, path: &str| {
        Ok(cx.read_text(path, FILE_LIMIT)?.replace("\r\n", "\n").replace('\r', "\n").into_bytes())
    };
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { answer(run, Some(out), |run| run.read(file, read)) }
}

unsafe extern "C" fn data(run: *const RawRun, file: Asset, schema: Slice<'_, u8>, out: Sink<'_>) -> Status {
    let read = |cx: &mut LoadContext, path: &str| {
        let schema = from_bytes(schema.get())
            .filter(|it| validate_schema(it).is_ok())
            .context("the schema of its type is impossible")?;
        let (value, errors) = match cx.is_from_plugin(path) {
            true => cx.import::<ImportedData>(path)?.0.read(&schema),
            false => cx.import::<Source>(path)?.0.read_as(&schema),
        };
        errors.into_iter().next().map_or_else(|| Ok(to_bytes(&value)), Err)
    };
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { answer(run, Some(out), |run| run.read(file, read)) }
}

unsafe extern "C" fn image(run: *const RawRun, file: Asset, mut size: Pointer<&mut [u32; 2]>, out: Sink<'_>) -> Status {
    let read = |cx: &mut LoadContext, path: &str| {
        let (image, _) = cx.import::<Image>(path)?;
        *size = image.size.into();
        Ok(image.pixels().as_flattened().to_vec())
    };
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { answer(run, Some(out), |run| run.read(file, read)) }
}

unsafe extern "C" fn add(run: *const RawRun, part: Text<'_>, asset: Pointer<&RawAsset<'_>>, out: Sink<'_>) -> Status {
    let add = |Run { path, cx, parts, .. }: &mut Run| {
        let name = part.get();
        if parts.iter().any(|part| part.name == name) {
            return Err(diagnostic!("it has two parts called `{name}`"));
        } else if parts.len() >= PART_LIMIT {
            return Err(diagnostic!("it has more than {PART_LIMIT} parts"));
        }
        let part = output::part(name, &asset, path, parts, cx);
        parts.push(if name.is_empty() { part? } else { part.context(format_args!("its part `{name}`"))? });
        Ok(if name.is_empty() { Vec::new() } else { format!("{path}#{name}").into_bytes() })
    };
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { answer(run, Some(out), add) }
}

unsafe extern "C" fn warn(run: *const RawRun, message: Text<'_>) {
    let warn = |run: &mut Run| {
        run.cx.warn(Diagnostic::new(message.get()));
        Ok(Vec::new())
    };
    // SAFETY: the plugin passes the pointer that it was given.
    _ = unsafe { answer(run, None, warn) };
}

unsafe extern "C" fn blame_line(run: *const RawRun, line: u32) {
    // SAFETY: the plugin passes the pointer that it was given.
    unsafe { &*run.cast::<RefCell<Run>>() }.borrow_mut().line = Some(line);
}
