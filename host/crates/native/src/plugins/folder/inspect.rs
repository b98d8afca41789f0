//! Static checks of a library file, which run none of its code.

use abi_stable::library::ROOT_MODULE_LOADER_NAME;
use kumiki::abi::root::ENTRY_POINT;
use kumiki_base::{Code, diagnostic};
use object::elf::{DF_1_NODELETE, DT_FLAGS_1, STB_GNU_UNIQUE};
use object::macho::{LC_CODE_SIGNATURE, LinkeditDataCommand};
use object::pe::IMAGE_SIZEOF_SYMBOL;
use object::read::elf::Dyn;
use object::read::macho::{FatArch, MachOFatFile32, MachOFile64};
use object::read::pe::PeFile64;
use object::{Architecture, File, LittleEndian, Object, ObjectKind, ObjectSection, ObjectSegment, ObjectSymbol};

use super::RefusalCause;
use crate::platform::{ARCHITECTURE, AbortSites, SYSTEM, SYSTEMS, System};

/// More padding than a linker leaves at the end of a file.
const MAX_PADDING: usize = 4096;

#[derive(Clone, Debug)]
pub struct Inspection {
    /// The library or one that it links can start threads, which might still run its code after it is replaced.
    pub spawns_threads: bool,
    pub aborts: AbortSites,
}

/// Checks that `bytes` are a complete library for this machine, with the entry symbol of a plugin.
pub(super) fn inspect(bytes: &[u8]) -> Result<Inspection, RefusalCause> {
    check_signature(bytes)?;
    let bytes = slice_for_this_processor(bytes)?;
    let file = File::parse(bytes).map_err(incomplete)?;
    check_complete(&file, bytes)?;
    if ARCHITECTURE != Architecture::Unknown && file.architecture() != ARCHITECTURE {
        return Err(other_processor(&format!("{:?}", file.architecture())));
    }
    if file.kind() != ObjectKind::Dynamic {
        return Err(not_a_library());
    }
    let exports = file.exports().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(incomplete)?;
    let is_exported = |name: &&str| exports.iter().any(|export| c_name(export.name().name()) == Some(name.as_bytes()));
    if ![ROOT_MODULE_LOADER_NAME, ENTRY_POINT].iter().any(is_exported) {
        return Err(RefusalCause::new(
            Code::LibraryForeign,
            diagnostic!("this is not a Kumiki plugin, because it has no entry point")
                .help("add `kumiki::plugin!();` to its src/lib.rs or `KUMIKI_PLUGIN(name);` to its C or C++, or move the file out of this folder"),
        ));
    }
    if !is_exported(&ROOT_MODULE_LOADER_NAME) {
        check_unloadable(&file, bytes)?;
    }
    let imports = file.imports().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(incomplete)?;
    let is_imported = |name: &&str| {
        imports.iter().any(|it| c_name(it.name().name()).is_some_and(|found| found.starts_with(name.as_bytes())))
    };
    let linked = file.import_libraries().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(incomplete)?;
    let is_runtime = |name: Vec<u8>| SYSTEM.runtime.iter().any(|start| name.starts_with(start.as_bytes()));
    let spawns_threads = SYSTEM.thread_starters.iter().any(is_imported)
        || !linked.iter().map(|library| library.name().to_ascii_lowercase()).all(is_runtime);
    Ok(Inspection { spawns_threads, aborts: AbortSites::find(&file) })
}

/// Refuses what a C++ compiler makes by default, and Rust's never does.
fn check_unloadable(file: &File<'_>, bytes: &[u8]) -> Result<(), RefusalCause> {
    let File::Elf64(file) = file else { return Ok(()) };
    let endian = file.endian();
    let entries = file.elf_section_table().dynamic(endian, bytes).ok().flatten().map_or(&[][..], |it| it.0);
    let cause = match file.dynamic_symbols().find(|symbol| symbol.elf_symbol().st_bind() == STB_GNU_UNIQUE) {
        Some(symbol) => {
            let name = symbol.name().unwrap_or_default();
            diagnostic!("it could never be unloaded, and would share statics such as `{name}` with its next build").help(
                "compile it with `-fvisibility=hidden`, and link it with `-Wl,--version-script=.kumiki/api/include/kumiki.map`",
            )
        }
        None if entries.iter().any(|it| it.d_tag(endian) == DT_FLAGS_1 && it.d_val(endian) & DF_1_NODELETE.0 != 0) => {
            diagnostic!("it could never be unloaded").help("link it without `-z nodelete`")
        }
        None => return Ok(()),
    };
    Err(RefusalCause::new(Code::LibraryRejected, cause))
}

pub(super) fn other_system(system: &System) -> RefusalCause {
    let (theirs, ours) = (system.name, SYSTEM.name);
    RefusalCause::new(
        Code::LibraryForeign,
        diagnostic!("this is a library for {theirs}").help(format!("build the plugin for {ours}, or remove the file")),
    )
}

fn c_name(symbol: Option<&[u8]>) -> Option<&[u8]> {
    symbol?.strip_prefix(SYSTEM.symbol_prefix.as_bytes())
}

fn check_signature(bytes: &[u8]) -> Result<(), RefusalCause> {
    if bytes.is_empty() {
        return Err(damaged("the file is empty"));
    }
    if bytes.iter().take(64).all(|&byte| byte == 0) {
        return Err(damaged("the file is half-written: it begins with zeros"));
    }
    let fits = |signature: &&[u8]| bytes.starts_with(signature) || signature.starts_with(bytes);
    match SYSTEMS.into_iter().find(|system| system.signatures.iter().any(fits)) {
        Some(system) if system == SYSTEM => Ok(()),
        Some(system) => Err(other_system(system)),
        None => Err(not_a_library()),
    }
}

/// A universal macOS library holds one library for each CPU architecture.
fn slice_for_this_processor(bytes: &[u8]) -> Result<&[u8], RefusalCause> {
    let Ok(universal) = MachOFatFile32::parse(bytes) else { return Ok(bytes) };
    let slice = universal.arches().iter().find(|slice| slice.architecture() == ARCHITECTURE);
    slice.ok_or_else(|| other_processor("other"))?.data(bytes).map_err(incomplete)
}

/// The system's loader trusts the headers, and faults if the file is shorter than they say.
fn check_complete(file: &File<'_>, bytes: &[u8]) -> Result<(), RefusalCause> {
    let segments = file.segments().map(|segment| segment.file_range());
    let sections = file.sections().filter_map(|section| section.file_range());
    let end = match file {
        // Those ranges leave out the padding, which Windows requires.
        File::Pe64(file) => file.section_table().max_section_file_offset().max(end_of_symbols(file)),
        _ => segments.chain(sections).map(|(start, length)| start.saturating_add(length)).max().unwrap_or(0),
    };
    if end > bytes.len() as u64 {
        return Err(damaged(&format!("the file is truncated: it has {} of at least {end} bytes", bytes.len())));
    }
    // Some programs give a file its full length first and fill it in afterwards.
    let is_filled = match file {
        // The section table comes last, and every section in it has a name.
        File::Elf32(_) | File::Elf64(_) => file.sections().all(|it| it.name_bytes().is_ok_and(|name| !name.is_empty())),
        // The signature comes last, and `codesign` leaves a lot of padding after it.
        File::MachO64(file) if has_code_signature(file) => true,
        _ => bytes.iter().rev().take(MAX_PADDING).any(|&byte| byte != 0),
    };
    if is_filled { Ok(()) } else { Err(damaged("the file is half-written: its end is not filled in")) }
}

/// The GNU toolchain ends the file with the symbol table and then the string table, which begins with its own length.
fn end_of_symbols(file: &PeFile64<'_>) -> u64 {
    let header = &file.nt_headers().file_header;
    let start = match header.pointer_to_symbol_table.get(LittleEndian) {
        0 => return 0,
        start => u64::from(start),
    };
    let names = start + u64::from(header.number_of_symbols.get(LittleEndian)) * IMAGE_SIZEOF_SYMBOL as u64;
    let length = file.data().get(names as usize..).and_then(<[u8]>::first_chunk);
    names + length.map_or(4, |&length| u32::from_le_bytes(length).into())
}

fn has_code_signature(file: &MachOFile64<'_>) -> bool {
    let mut commands = file.macho_load_commands().into_iter().flatten().map_while(Result::ok);
    let command = commands.find(|command| command.cmd() == LC_CODE_SIGNATURE);
    let place = command.and_then(|command| command.data::<LinkeditDataCommand<_>>().ok());
    place.is_some_and(|place| place.code_signature(file.endian(), file.data()).is_ok())
}

fn damaged(cause: &str) -> RefusalCause {
    RefusalCause::new(
        Code::LibraryDamaged,
        diagnostic!("{cause}").help("let the copy finish, or build or copy it again"),
    )
}

fn incomplete(error: object::Error) -> RefusalCause {
    damaged(&format!("the file is truncated, half-written or damaged ({error})"))
}

fn other_processor(found: &str) -> RefusalCause {
    RefusalCause::new(
        Code::LibraryForeign,
        diagnostic!("this is a library for {found} processors").help(format!("build the plugin for {ARCHITECTURE:?}")),
    )
}

fn not_a_library() -> RefusalCause {
    RefusalCause::new(
        Code::LibraryForeign,
        diagnostic!("this is not a shared library").help("build the plugin as a `cdylib`, or remove the file"),
    )
}
