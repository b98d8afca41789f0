//! The functions through which the engine runs an importer, a generator or a job.

use glam::{Vec2, Vec3};

use super::{catch_panic_status, engine, full_name, report};
use crate::abi::extensions::RawRun;
use crate::abi::{Slice, Status};
use crate::asset::arguments_text;
use crate::value::{Reader, to_bytes};
use crate::{Asset, Color, Field, Import, ImportOutput, Job, Result};

/// Implemented by the struct that holds the arguments of an importer or a generator, to run that function.
pub trait ImportBody: Field {
    fn run(self, file: &Import) -> Result<impl ImportOutput>;
}

/// Implemented by the struct that holds the arguments of a job, to run that function.
pub trait JobBody: Field {
    fn run(self, job: &Job) -> Result<impl Field>;
}

#[diagnostic::on_unimplemented(
    message = "an importer or a generator cannot return `{Self}`",
    note = "return a `Result` of `MeshData`, `ModelData`, `ImageData`, `SoundData`, `PrefabData` or a `Field`"
)]
pub trait ImportResult {
    const KIND: u32;
}

impl<T: ImportOutput> ImportResult for Result<T> {
    const KIND: u32 = T::KIND;
}

/// # Safety
/// The arguments are those that the engine passed to an importer or a generator.
pub unsafe extern "C" fn run_import<A: ImportBody>(run: *const RawRun, arguments: Slice<'_, u8>) -> Status {
    // SAFETY: as the caller promises, and the body only borrows it.
    let file = unsafe { Import::new(run) };
    catch_panic_status(|| {
        let output = Reader::new(arguments.get()).read_new::<A>().run(&file);
        let Err(error) = output.and_then(|output| file.add(None, &output)) else { return Status::OK };
        // SAFETY: as the caller promises.
        error.line().inspect(|&line| unsafe { (engine().imports.blame_line)(run, line) });
        report(error)
    })
}

/// # Safety
/// The arguments are those that the engine passed to a job.
pub unsafe extern "C" fn run_job<A: JobBody>(run: *const RawRun, arguments: Slice<'_, u8>) -> Status {
    // SAFETY: as the caller promises, and the body only borrows it.
    let job = unsafe { Job::new(run) };
    catch_panic_status(|| {
        Reader::new(arguments.get()).read_new::<A>().run(&job).map_or_else(report, |result| {
            // SAFETY: as the caller promises.
            unsafe { (engine().job_threads.finish)(run, Slice::new(&to_bytes(&result))) };
            Status::OK
        })
    })
}

/// The asset that stands for a call of a generator.
pub fn generated_asset(module: &str, name: &str, arguments: &impl Field) -> Asset {
    let asset = Asset::new(&(full_name(module, name) + &arguments_text(arguments)));
    crate::routine::hold_in_coroutine(asset);
    asset
}

/// # Safety
/// The type has no padding.
pub unsafe trait PlainData: Copy {}

macro_rules! plain_data {
    ($($type:ty),*) => {$(
        // SAFETY: it consists of numbers of one size.
        unsafe impl PlainData for $type {}
    )*};
}

plain_data!(u32, f32, [u8; 4], Vec2, Vec3, Color);

pub fn bytes_of<T: PlainData>(items: &[T]) -> Slice<'_, u8> {
    // SAFETY: every byte of plain data is initialized.
    unsafe { Slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}
