// Importers in C. They run on background threads, so they keep their own error and cannot use `kumiki_fail`.
#ifndef KUMIKI_C_IMPORTERS_H
#define KUMIKI_C_IMPORTERS_H

#include "../core/output.h"
#include "fields.h"

typedef struct {
    // For `kumiki_engine.imports` and the `kumiki_output_` functions.
    const KumikiRun *run;
    // Why the importer has failed.
    KumikiString error;
    KumikiString contents;
} KumikiImport;

KUMIKI_FUNCTION const KumikiString *kumiki_read_import(KumikiImport *file, bool as_text) {
    const KumikiImports *imports = kumiki_engine.imports;
    KumikiString path = {0}, contents = {0};
    imports->path(file->run, kumiki_sink(&path));
    kumiki_resize_string(&contents, 0);
    KumikiStatus status =
        (as_text ? imports->text : imports->bytes)(file->run, kumiki_asset(path.text), kumiki_sink(&contents));
    free(path.text);
    kumiki_replace_string(status == KUMIKI_STATUS_OK ? &file->contents : &file->error, contents);
    return status == KUMIKI_STATUS_OK ? &file->contents : NULL;
}

// The imported file's contents, which last until the importer returns, or null. Lines of text end in `\n` alone.
#define kumiki_import_text(file) kumiki_read_import(file, true)
#define kumiki_import_bytes(file) kumiki_read_import(file, false)

// A status for the importer to return. `line` is that of the mistake in the imported file, or 0.
#define kumiki_import_error(file, line, ...) kumiki_import_error_(file, line, kumiki_format(__VA_ARGS__))

KUMIKI_FUNCTION KumikiStatus kumiki_import_error_(KumikiImport *file, uint32_t line, KumikiString message) {
    if (line) {
        kumiki_engine.imports->blame_line(file->run, line);
    }
    kumiki_replace_string(&file->error, message);
    return KUMIKI_STATUS_FAILED;
}

KUMIKI_FUNCTION KumikiStatus kumiki_run_importer(const KumikiRun *run, KumikiStatus (*importer)(KumikiImport *)) {
    KumikiImport file = {.run = run};
    KumikiStatus status = importer(&file);
    if (status != KUMIKI_STATUS_OK) {
        kumiki_engine.report->failed(kumiki_str(file.error.text), kumiki_str(""), 0);
    }
    free(file.error.text);
    free(file.contents.text);
    return status;
}

// An importer of the files with these endings, such as "csv, tsv". `kind` is DATA, IMAGE, MODEL or SOUND. The body gets
// `file`, and returns the status of a `kumiki_output_` function.
#define KUMIKI_IMPORTER(function, file_endings, kind)                                                                  \
    static KumikiStatus function(KumikiImport *file);                                                                  \
    static KumikiStatus kumiki_code_##function(const KumikiRun *run, KumikiBytes arguments KUMIKI_UNUSED) {            \
        return kumiki_run_importer(run, function);                                                                     \
    }                                                                                                                  \
    static KumikiImporter kumiki_importer_##function = {                                                               \
        .entry = {.name = #function, .file = __FILE__, .line = __LINE__},                                              \
        .endings = file_endings,                                                                                       \
        .output = KUMIKI_IMPORTS_##kind,                                                                               \
        .code = kumiki_code_##function};                                                                               \
    KUMIKI_AT_LOAD(function, kumiki_register(&kumiki_registry.importers, &kumiki_importer_##function.entry))           \
    static KumikiStatus function(KumikiImport *file)

#endif
