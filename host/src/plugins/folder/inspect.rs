//! What a library's bytes show without running any of them.

use abi_stable::library::ROOT_MODULE_LOADER_NAME;
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, BinaryFormat, File, Object, ObjectKind, ObjectSection, ObjectSegment};

use super::{Fault, RefusalKind};
use crate::platform::{ARCHITECTURE, LIBRARY_FORMAT, SYMBOL_PREFIX, SYSTEM_NAME, THREAD_STARTERS};

/// How the files of each format begin, and the system that uses it.
const SIGNATURES: [(&[u8], BinaryFormat, &str); 4] = [
    (b"\x7FELF", BinaryFormat::Elf, "Linux"),
    (b"MZ", BinaryFormat::Pe, "Windows"),
    (b"\xCF\xFA\xED\xFE", BinaryFormat::MachO, "macOS"),
    (b"\xCA\xFE\xBA\xBE", BinaryFormat::MachO, "macOS"),
];

/// More padding than a linker leaves at the end of a file.
const LONGEST_PADDING: usize = 4096;

pub(super) struct Inspection {
    pub(super) spawns_threads: bool,
}

/// Checks that `bytes` are a whole library for this machine, with the entry symbol of a plugin.
pub(super) fn inspect(bytes: &[u8]) -> Result<Inspection, Fault> {
    check_signature(bytes)?;
    let bytes = slice_for_this_processor(bytes)?;
    let file = File::parse(bytes).map_err(incomplete)?;
    check_whole(&file, bytes)?;
    if ARCHITECTURE != Architecture::Unknown && file.architecture() != ARCHITECTURE {
        return Err(other_processor(&format!("{:?}", file.architecture())));
    }
    if file.kind() != ObjectKind::Dynamic {
        return Err(not_a_library());
    }
    let exports = file.exports().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(incomplete)?;
    if !exports.iter().any(|export| is_symbol(export.name().name(), ROOT_MODULE_LOADER_NAME)) {
        return Err(RefusalKind::Foreign.because(
            "this is not a Kumiki plugin, for it has no entry point; \
             add `kumiki::plugin!();` to its src/lib.rs, or move the file out of this folder",
        ));
    }
    let imports = file.imports().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(incomplete)?;
    let spawns_threads =
        imports.iter().any(|import| THREAD_STARTERS.iter().any(|starter| is_symbol(import.name().name(), starter)));
    Ok(Inspection { spawns_threads })
}

pub(super) fn other_system(system: &str) -> Fault {
    RefusalKind::Foreign
        .because(format!("this is a library for {system}; build the plugin for {SYSTEM_NAME}, or remove the file"))
}

fn is_symbol(found: Option<&[u8]>, name: &str) -> bool {
    found.and_then(|found| found.strip_prefix(SYMBOL_PREFIX.as_bytes())) == Some(name.as_bytes())
}

fn check_signature(bytes: &[u8]) -> Result<(), Fault> {
    if bytes.is_empty() {
        return Err(damaged("the file is empty"));
    }
    if bytes.iter().take(64).all(|&byte| byte == 0) {
        return Err(damaged("the file is half-written: it begins with zeros"));
    }
    match SIGNATURES.iter().find(|(signature, ..)| bytes.starts_with(signature) || signature.starts_with(bytes)) {
        Some((_, format, _)) if *format == LIBRARY_FORMAT => Ok(()),
        Some((_, _, system)) => Err(other_system(system)),
        None => Err(not_a_library()),
    }
}

/// A universal macOS library holds one library for each processor.
fn slice_for_this_processor(bytes: &[u8]) -> Result<&[u8], Fault> {
    let Ok(universal) = MachOFatFile32::parse(bytes) else { return Ok(bytes) };
    let slice = universal.arches().iter().find(|slice| slice.architecture() == ARCHITECTURE);
    slice.ok_or_else(|| other_processor("other"))?.data(bytes).map_err(incomplete)
}

/// The system's loader trusts the headers, and faults on what they promise and the file lacks.
fn check_whole(file: &File<'_>, bytes: &[u8]) -> Result<(), Fault> {
    let segments = file.segments().map(|segment| segment.file_range());
    let sections = file.sections().filter_map(|section| section.file_range());
    let end = segments.chain(sections).map(|(start, length)| start.saturating_add(length)).max().unwrap_or(0);
    if end > bytes.len() as u64 {
        return Err(damaged(&format!("the file is truncated: it has {} of at least {end} bytes", bytes.len())));
    }
    // Some programs give a file its full length first and fill it in afterwards.
    let unfilled = match file.format() {
        // The table of sections comes last, and each one in it has a name.
        BinaryFormat::Elf => file.sections().any(|section| section.name_bytes().unwrap_or_default().is_empty()),
        _ => bytes.iter().rev().take(LONGEST_PADDING).all(|&byte| byte == 0),
    };
    if unfilled { Err(damaged("the file is half-written: its end is not filled in")) } else { Ok(()) }
}

fn damaged(cause: &str) -> Fault {
    RefusalKind::Damaged.because(format!("{cause}; let the copy finish, or build or copy it again"))
}

fn incomplete(error: object::Error) -> Fault {
    damaged(&format!("the file is truncated, half-written or damaged ({error})"))
}

fn other_processor(found: &str) -> Fault {
    RefusalKind::Foreign
        .because(format!("this is a library for {found} processors; build the plugin for {ARCHITECTURE:?}"))
}

fn not_a_library() -> Fault {
    RefusalKind::Foreign.because("this is not a shared library; build the plugin as a `cdylib`, or remove the file")
}
