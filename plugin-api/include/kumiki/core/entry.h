// The library's entry point, and the manifest of what it has registered.
#ifndef KUMIKI_CORE_ENTRY_H
#define KUMIKI_CORE_ENTRY_H

#include "schema.h"

// Begins a declaration's record with its name and its earlier names. `field_count` more fields must follow.
KUMIKI_FUNCTION void kumiki_put_entry(KumikiSink out, const KumikiEntry *entry, size_t field_count) {
    kumiki_put_counted(out, KUMIKI_TAG_RECORD, 3 + field_count);
    (entry->is_view ? kumiki_put_text : kumiki_put_qualified)(kumiki_key(out, "name"), kumiki_str(entry->name));
    kumiki_put_names(kumiki_key(out, "was"), kumiki_options_of(NULL, entry->name).was, kumiki_put_qualified);
    kumiki_put_bool(kumiki_key(out, "is_view"), entry->is_view);
}

KUMIKI_FUNCTION void kumiki_put_data(KumikiSink out, const KumikiEntry *entry) {
    static const char *const classes[] = {"Component", "Resource", "Resource", "Message"};
    const KumikiData *data = (const KumikiData *)entry;
    kumiki_put_entry(out, entry, 3);
    kumiki_put_variant(kumiki_key(out, "class"), classes[data->role], 0);
    kumiki_put_bool(kumiki_key(out, "is_profile"), data->role == KUMIKI_IS_PROFILE);
    kumiki_put_schema(kumiki_key(out, "schema"), data->type);
}

KUMIKI_FUNCTION bool kumiki_is_used_as(KumikiUse use, KumikiRole role) { return use.data && use.data->role == role; }

KUMIKI_FUNCTION void kumiki_put_uses(KumikiSink out, const KumikiCallback *callback, bool only_required) {
    KumikiString indices = KUMIKI_ZERO;
    size_t count = 0;
    for (const KumikiUse *use = callback->uses; use < callback->uses + callback->use_count; use++) {
        bool is_required = kumiki_is_used_as(*use, KUMIKI_IS_COMPONENT) && use->presence == KUMIKI_DATA_REQUIRED;
        if (only_required ? is_required && callback->trigger != KUMIKI_IS_PROCESSOR : use->data != NULL) {
            kumiki_put_size(kumiki_sink(&indices), kumiki_position(kumiki_registry.types, use->data));
            count++;
        }
    }
    kumiki_put_counted(out, KUMIKI_TAG_LIST, count);
    kumiki_put_bytes(out, indices.text, indices.len);
    free(indices.text);
}

// The first parameter of a role. Without one its type's index is out of range, and the engine refuses the callback.
KUMIKI_FUNCTION KumikiUse kumiki_first_use(const KumikiCallback *callback, KumikiRole role) {
    KumikiUse none = KUMIKI_ZERO;
    for (size_t index = 0; index < callback->use_count; index++) {
        if (kumiki_is_used_as(callback->uses[index], role)) {
            return callback->uses[index];
        }
    }
    return none;
}

KUMIKI_FUNCTION void kumiki_put_callback(KumikiSink out, const KumikiEntry *entry) {
    const KumikiCallback *callback = (const KumikiCallback *)entry;
    KumikiOptions options = kumiki_options_of(NULL, entry->name);
    KumikiUse component = kumiki_first_use(callback, KUMIKI_IS_COMPONENT);
    KumikiUse message = kumiki_first_use(callback, KUMIKI_IS_MESSAGE);
    kumiki_put_entry(out, entry, 5);
    kumiki_put_names(kumiki_key(out, "before"), options.before, kumiki_put_qualified);
    kumiki_put_names(kumiki_key(out, "after"), options.after, kumiki_put_qualified);
    kumiki_put_uses(kumiki_key(out, "uses"), callback, false);
    kumiki_put_uses(kumiki_key(out, "requires"), callback, true);
    kumiki_key(out, "trigger");
    if (callback->trigger == KUMIKI_IS_PROCESSOR) {
        kumiki_put_variant(out, "Processor", 3);
        kumiki_put_bool(kumiki_key(out, "late"), options.late);
        kumiki_put_bool(kumiki_key(out, "per_layer"), component.data != NULL);
        kumiki_put_bool(kumiki_key(out, "apply_patches"), options.apply_patches);
    } else if (callback->trigger == KUMIKI_IS_HANDLER) {
        kumiki_put_variant(out, "Handler", 3);
        kumiki_put_size(kumiki_key(out, "message"), kumiki_position(kumiki_registry.types, message.data));
        kumiki_put_bool(kumiki_key(out, "alters"), message.mode == KUMIKI_ACCESS_WRITE);
        kumiki_put_bool(kumiki_key(out, "per_object"), callback->takes_object || component.data);
    } else {
        kumiki_put_variant(out, callback->trigger == KUMIKI_IS_ON_ADD ? "Added" : "Removed", 1);
        kumiki_put_size(kumiki_key(out, "component"), kumiki_position(kumiki_registry.types, component.data));
    }
}

// Writes the callbacks of the behaviors, and returns their number.
KUMIKI_FUNCTION size_t kumiki_put_behaviors(KumikiSink out) {
    static const char *const names[KUMIKI_LIFECYCLES][2] = {
        {"Start", "start"},     {"Update", "update"},     {"LateUpdate", "late_update"}, {"Stop", "stop"},
        {"Enabled", "enabled"}, {"Disabled", "disabled"}, {"Reloaded", "reloaded"},      {"Restored", "restored"}};
    size_t count = 0, type_index = 0;
    for (const KumikiEntry *entry = kumiki_registry.types; entry; entry = entry->next, type_index++) {
        for (int moment = 0; moment < KUMIKI_LIFECYCLES; moment++) {
            if (((const KumikiData *)entry)->lifecycle[moment]) {
                char name[256];
                (void)snprintf(name, sizeof name, "%s::%s", entry->name, names[moment][1]);
                kumiki_put_counted(out, KUMIKI_TAG_RECORD, 2);
                kumiki_put_qualified(kumiki_key(out, "name"), kumiki_str(name));
                kumiki_put_variant(kumiki_key(out, "trigger"), "Behavior", 2);
                kumiki_put_size(kumiki_key(out, "component"), type_index);
                kumiki_put_variant(kumiki_key(out, "moment"), names[moment][0], 0);
                count++;
            }
        }
    }
    return count;
}

KUMIKI_FUNCTION void kumiki_put_routine(KumikiSink out, const KumikiEntry *entry) {
    kumiki_put_entry(out, entry, 2);
    kumiki_put_bool(kumiki_key(out, "is_effect"), ((const KumikiRoutine *)entry)->is_effect);
    kumiki_put_schema(kumiki_key(out, "arguments"), ((const KumikiRoutine *)entry)->arguments);
}

KUMIKI_FUNCTION void kumiki_put_service(KumikiSink out, const KumikiEntry *entry) {
    kumiki_put_entry(out, entry, 2);
    kumiki_put_schema(kumiki_key(out, "arguments"), ((const KumikiService *)entry)->arguments);
    kumiki_put_schema(kumiki_key(out, "answer"), ((const KumikiService *)entry)->answer);
}

KUMIKI_FUNCTION void kumiki_put_ending(KumikiSink out, KumikiStr ending) {
    size_t start = strspn(ending.start, "*.");
    kumiki_put_counted(out, KUMIKI_TAG_TEXT, ending.len - start);
    for (size_t index = start; index < ending.len; index++) {
        kumiki_put_tag(out, (uint8_t)tolower((unsigned char)ending.start[index]));
    }
}

KUMIKI_FUNCTION const KumikiType *kumiki_empty_record(void) {
    static const KumikiType type = {.kind = KUMIKI_KIND_RECORD, .name = "", .size = 0, .align = 1};
    return &type;
}

KUMIKI_FUNCTION void kumiki_put_importer(KumikiSink out, const KumikiEntry *entry) {
    kumiki_put_entry(out, entry, 3);
    kumiki_put_names(kumiki_key(out, "endings"), ((const KumikiImporter *)entry)->endings, kumiki_put_ending);
    kumiki_put_size(kumiki_key(out, "output"), ((const KumikiImporter *)entry)->output);
    kumiki_put_schema(kumiki_key(out, "arguments"), kumiki_empty_record);
}

// `more` further items must follow.
KUMIKI_FUNCTION void kumiki_put_list(KumikiSink out, const KumikiEntry *list, size_t more,
                                     void (*put)(KumikiSink, const KumikiEntry *)) {
    kumiki_put_counted(out, KUMIKI_TAG_LIST, kumiki_position(list, NULL) + more);
    for (; list; list = list->next) {
        put(out, list);
    }
}

KUMIKI_FUNCTION bool kumiki_is_listed(const KumikiEntry *list, const char *name) {
    return list && (strcmp(list->name, name) == 0 || kumiki_is_listed(list->next, name));
}

// Options that name nothing would be ignored, and a mistyped `was` would lose data.
KUMIKI_FUNCTION bool kumiki_has_subject(const KumikiOptions *options) {
    const char *name = options->entry.name;
    if (!options->owner) {
        return kumiki_is_listed(kumiki_registry.types, name) || kumiki_is_listed(kumiki_registry.callbacks, name) ||
               kumiki_is_listed(kumiki_registry.routines, name);
    }
    bool is_found = false;
    for (size_t index = 0; options->owner()->members && index < options->owner()->count; index++) {
        is_found |= strcmp(options->owner()->members[index].name, name) == 0;
    }
    return is_found;
}

KUMIKI_COLD KumikiStatus kumiki_connect(KumikiFindCapability find, KumikiSink out) {
#define KUMIKI_TABLE(name, Table, id) kumiki_engine.name = (const Table *)find((const uint8_t *)(id), sizeof(id) - 1);
    KUMIKI_CAPABILITIES(KUMIKI_TABLE)
#undef KUMIKI_TABLE
    for (const KumikiEntry *entry = kumiki_registry.options; entry; entry = entry->next) {
        if (!kumiki_has_subject((const KumikiOptions *)entry)) {
            kumiki_engine.report->failed(kumiki_str("these options name something that is not declared"),
                                         kumiki_str(entry->file), (uint32_t)entry->line);
            return KUMIKI_STATUS_PANICKED;
        }
    }
    const KumikiPluginInfo *plugin = kumiki_registry.plugin;
    kumiki_put_counted(out, KUMIKI_TAG_RECORD, 9);
    kumiki_put_text(kumiki_key(out, "name"), kumiki_str(plugin->name));
    kumiki_put_text(kumiki_key(out, "version"), kumiki_str(plugin->version ? plugin->version : "0.1.0"));
    kumiki_put_names(kumiki_key(out, "needs"), plugin->needs, kumiki_put_text);
    kumiki_put_bool(kumiki_key(out, "runs_in_editor"), plugin->runs_in_editor);
    kumiki_put_list(kumiki_key(out, "types"), kumiki_registry.types, 0, kumiki_put_data);
    kumiki_put_list(kumiki_key(out, "routines"), kumiki_registry.routines, 0, kumiki_put_routine);
    kumiki_put_list(kumiki_key(out, "services"), kumiki_registry.services, 0, kumiki_put_service);
    kumiki_put_list(kumiki_key(out, "extensions"), kumiki_registry.importers, 0, kumiki_put_importer);
    KumikiString behaviors = KUMIKI_ZERO;
    size_t behavior_count = kumiki_put_behaviors(kumiki_sink(&behaviors));
    kumiki_put_list(kumiki_key(out, "callbacks"), kumiki_registry.callbacks, behavior_count, kumiki_put_callback);
    kumiki_put_bytes(out, behaviors.text, behaviors.len);
    free(behaviors.text);
    return KUMIKI_STATUS_OK;
}

KUMIKI_COLD KumikiStatus kumiki_fill_code(const KumikiCodeArrays *arrays) {
    KumikiCodeArrays out = *arrays;
    for (KumikiEntry *entry = kumiki_registry.callbacks; entry; entry = entry->next) {
        *out.callbacks++ = ((KumikiCallback *)entry)->code;
    }
    for (KumikiEntry *entry = kumiki_registry.types; entry; entry = entry->next, out.types++) {
        KumikiData *data = (KumikiData *)entry;
        *out.types = data->code;
        out.types->binding = &data->binding;
        for (int moment = 0; moment < KUMIKI_LIFECYCLES; moment++) {
            if (data->lifecycle[moment]) {
                *out.callbacks++ = data->lifecycle[moment];
            }
        }
    }
    for (KumikiEntry *entry = kumiki_registry.routines; entry; entry = entry->next, out.routines++) {
        out.routines->id = &((KumikiRoutine *)entry)->id;
        out.routines->create = ((KumikiRoutine *)entry)->create;
    }
    for (KumikiEntry *entry = kumiki_registry.services; entry; entry = entry->next, out.services++) {
        out.services->id = &((KumikiService *)entry)->id;
        out.services->serve = ((KumikiService *)entry)->serve;
    }
    return KUMIKI_STATUS_OK;
}

KUMIKI_FUNCTION KumikiExtensionCode kumiki_importer_code(uint32_t index) {
    const KumikiEntry *entry = kumiki_registry.importers;
    for (; entry && index; index--) {
        entry = entry->next;
    }
    return entry ? ((const KumikiImporter *)entry)->code : NULL;
}

KUMIKI_FUNCTION const void *kumiki_find_table(const KumikiPluginInfo *info, const uint8_t *name, size_t len) {
    static const KumikiPlugin plugin = {kumiki_connect, kumiki_fill_code};
    static const KumikiExtensions extensions = {kumiki_importer_code};
    kumiki_registry.plugin = info;
#define KUMIKI_IS(id) (len == sizeof(id) - 1 && memcmp(name, id, len) == 0)
    if (KUMIKI_IS(KUMIKI_PLUGIN_ID)) {
        return &plugin;
    }
    if (KUMIKI_IS(KUMIKI_EXTENSIONS_ID)) {
        return &extensions;
    }
    return KUMIKI_IS(KUMIKI_COROUTINE_TASKS_ID) && kumiki_engine.journals ? &kumiki_engine.journals->tasks : NULL;
#undef KUMIKI_IS
}

// Makes the library a plugin. Write it once: `KUMIKI_PLUGIN(shop, .version = "1.2.0", .needs = "physics, ui 0.1");`
#define KUMIKI_PLUGIN(plugin, ...)                                                                                     \
    KUMIKI_EXPORT const void *kumiki_find(const uint8_t *name, size_t len) {                                           \
        static const KumikiPluginInfo info = {.name = #plugin, __VA_ARGS__};                                           \
        return kumiki_find_table(&info, name, len);                                                                    \
    }                                                                                                                  \
    struct KumikiSemicolon

// Runs `statement` while the library is loaded.
#define KUMIKI_AT_LOAD(name, statement)                                                                                \
    __attribute__((constructor)) static void kumiki_load_##name(void) { statement; }

#define KUMIKI_OPTIONS_(id, subject, owner_type, ...)                                                                  \
    KUMIKI_SHARED KumikiOptions kumiki_options_##id = {                                                                \
        .entry = {.name = #subject, .file = __FILE__, .line = __LINE__}, .owner = owner_type, __VA_ARGS__};            \
    KUMIKI_AT_LOAD(options_##id, kumiki_register(&kumiki_registry.options, &kumiki_options_##id.entry))                \
    struct KumikiSemicolon

// Options of a type, a coroutine, a processor or a handler: `KUMIKI_OPTIONS(drift, .after = "steer", .late = true);`
#define KUMIKI_OPTIONS(subject, ...) KUMIKI_OPTIONS_(subject, subject, NULL, __VA_ARGS__)

// Options of a field or a variant: `KUMIKI_FIELD(Health, points, .was = "hp", .range = {0, 100});`
#define KUMIKI_FIELD(T, member, ...) KUMIKI_OPTIONS_(T##_##member, member, KUMIKI_TYPE_OF(T), __VA_ARGS__)

#endif
