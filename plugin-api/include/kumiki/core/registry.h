// What a plugin declares. Each declaration adds itself to a list while the library is loaded.
#ifndef KUMIKI_CORE_REGISTRY_H
#define KUMIKI_CORE_REGISTRY_H

#include "value.h"

typedef struct KumikiEntry {
    // Without a dot, it gets the plugin's prefix, unless it is a view's.
    const char *name;
    const char *file;
    int line;
    bool is_view KUMIKI_OPTIONAL;
    struct KumikiEntry *next KUMIKI_OPTIONAL;
} KumikiEntry;

typedef enum { KUMIKI_IS_COMPONENT, KUMIKI_IS_RESOURCE, KUMIKI_IS_PROFILE, KUMIKI_IS_MESSAGE } KumikiRole;

#define KUMIKI_LIFECYCLES 8

// A component, a resource or a message.
typedef struct KumikiData {
    KumikiEntry entry;
    KumikiRole role;
    KumikiTypeOf type;
    KumikiTypeCode code;
    KumikiBinding binding;
    // A behavior has the first at least.
    KumikiCallbackCode lifecycle[KUMIKI_LIFECYCLES];
} KumikiData;

// One parameter of a callback. Without `data`, it borrows nothing.
typedef struct KumikiUse {
    KumikiData *data;
    uint8_t mode;
    uint8_t presence;
} KumikiUse;

typedef enum { KUMIKI_IS_PROCESSOR, KUMIKI_IS_HANDLER, KUMIKI_IS_ON_ADD, KUMIKI_IS_ON_REMOVE } KumikiTrigger;

typedef struct KumikiCallback {
    KumikiEntry entry;
    KumikiTrigger trigger;
    KumikiCallbackCode code;
    const KumikiUse *uses;
    size_t use_count;
    bool takes_object KUMIKI_OPTIONAL;
} KumikiCallback;

// A coroutine or an effect.
typedef struct KumikiRoutine {
    KumikiEntry entry;
    bool is_effect;
    KumikiTypeOf arguments;
    KumikiStatus (*create)(KumikiBytes arguments, KumikiTask *out);
    uint32_t id KUMIKI_OPTIONAL;
} KumikiRoutine;

typedef struct KumikiService {
    KumikiEntry entry;
    KumikiTypeOf arguments;
    KumikiTypeOf answer;
    KumikiStatus (*serve)(KumikiContext *cx, KumikiBytes arguments, KumikiSink answer);
    uint32_t id KUMIKI_OPTIONAL;
} KumikiService;

typedef struct KumikiImporter {
    KumikiEntry entry;
    const char *endings;
    uint32_t output;
    KumikiExtensionCode code;
} KumikiImporter;

// What `KUMIKI_OPTIONS` and `KUMIKI_FIELD` say about what `entry` names. A list of names is one string, with commas.
typedef struct KumikiOptions {
    KumikiEntry entry;
    // The struct or enum, if it is about a member.
    KumikiTypeOf owner;
    // The earlier names of a type, a coroutine, a field or a variant.
    const char *was KUMIKI_OPTIONAL;
    // The order of a processor or a handler.
    const char *before KUMIKI_OPTIONAL;
    const char *after KUMIKI_OPTIONAL;
    bool late KUMIKI_OPTIONAL;
    bool apply_patches KUMIKI_OPTIONAL;
    // How the editor treats a field.
    double range[2] KUMIKI_OPTIONAL;
    const char *unit KUMIKI_OPTIONAL;
    bool multiline KUMIKI_OPTIONAL;
    bool runtime KUMIKI_OPTIONAL;
} KumikiOptions;

typedef struct KumikiPluginInfo {
    const char *name;
    const char *version KUMIKI_OPTIONAL;
    const char *needs KUMIKI_OPTIONAL;
    bool runs_in_editor KUMIKI_OPTIONAL;
} KumikiPluginInfo;

typedef struct KumikiRegistry {
    const KumikiPluginInfo *plugin;
    KumikiEntry *types, *callbacks, *routines, *services, *importers, *options;
} KumikiRegistry;

KUMIKI_SHARED KumikiRegistry kumiki_registry = KUMIKI_ZERO;

// Keeps a list in source order, whatever order the linker has chosen. An entry that a header declares comes here once
// for each source file.
KUMIKI_COLD bool kumiki_register(KumikiEntry **list, KumikiEntry *entry) {
    for (; *list && *list != entry; list = &(*list)->next) {
        int order = strcmp((*list)->file, entry->file);
        if (order > 0 || (order == 0 && (*list)->line > entry->line)) {
            break;
        }
    }
    if (*list != entry) {
        entry->next = *list;
        *list = entry;
    }
    return true;
}

// The number of entries before `entry`, or of all of them.
KUMIKI_FUNCTION size_t kumiki_position(const KumikiEntry *list, const void *entry) {
    size_t count = 0;
    for (; list && list != entry; list = list->next) {
        count++;
    }
    return count;
}

KUMIKI_FUNCTION KumikiOptions kumiki_options_of(const KumikiType *owner, const char *name) {
    for (const KumikiEntry *entry = kumiki_registry.options; entry; entry = entry->next) {
        const KumikiOptions *options = (const KumikiOptions *)entry;
        const char *its_owner = options->owner ? options->owner()->name : "";
        if (strcmp(entry->name, name) == 0 && strcmp(its_owner, owner ? owner->name : "") == 0) {
            return *options;
        }
    }
    KumikiOptions none = KUMIKI_ZERO;
    return none;
}

KUMIKI_FUNCTION KumikiStatus kumiki_do_nothing(KumikiContext *cx, KumikiObject me, uint8_t *data) {
    (void)cx, (void)me, (void)data;
    return KUMIKI_STATUS_OK;
}

#endif
