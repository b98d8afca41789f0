// Encodes the schema of a type.
#ifndef KUMIKI_CORE_SCHEMA_H
#define KUMIKI_CORE_SCHEMA_H

#include <ctype.h>

#include "registry.h"

// Writes a field's name. Its value must follow.
KUMIKI_FUNCTION KumikiSink kumiki_key(KumikiSink out, const char *name) {
    kumiki_put_name(out, kumiki_str(name));
    return out;
}

KUMIKI_FUNCTION void kumiki_put_size(KumikiSink out, size_t size) { kumiki_put_int(out, size, false); }

KUMIKI_FUNCTION void kumiki_put_bool(KumikiSink out, bool value) {
    kumiki_put_tag(out, value ? KUMIKI_TAG_TRUE : KUMIKI_TAG_FALSE);
}

KUMIKI_FUNCTION void kumiki_put_variant(KumikiSink out, const char *name, size_t field_count) {
    kumiki_put_tag(out, KUMIKI_TAG_VARIANT);
    kumiki_put_counted(kumiki_key(out, name), KUMIKI_TAG_RECORD, field_count);
}

// Puts the plugin's name before a name that has no dot.
KUMIKI_FUNCTION void kumiki_put_qualified(KumikiSink out, KumikiStr name) {
    const char *plugin = kumiki_registry.plugin->name;
    size_t prefix = memchr(name.start, '.', name.len) ? 0 : strlen(plugin);
    kumiki_put_counted(out, KUMIKI_TAG_TEXT, prefix + (prefix > 0) + name.len);
    kumiki_put_bytes(out, plugin, prefix);
    kumiki_put_bytes(out, ".", prefix > 0);
    kumiki_put_bytes(out, name.start, name.len);
}

// Takes the next name off a list like "a, b". It is empty at the end.
KUMIKI_FUNCTION KumikiStr kumiki_next_name(const char **names) {
    KumikiStr name = kumiki_str(*names ? *names + strspn(*names, ", ") : "");
    name.len = strcspn(name.start, ",");
    *names = name.start + name.len;
    while (name.len && name.start[name.len - 1] == ' ') {
        name.len--;
    }
    return name;
}

KUMIKI_FUNCTION void kumiki_put_names(KumikiSink out, const char *names, void (*put)(KumikiSink, KumikiStr)) {
    size_t count = 0;
    for (const char *rest = names; kumiki_next_name(&rest).len;) {
        count++;
    }
    kumiki_put_counted(out, KUMIKI_TAG_LIST, count);
    for (; count; count--) {
        put(out, kumiki_next_name(&names));
    }
}

// The types in one schema. One with more gets an index out of range, which the engine refuses.
typedef struct KumikiNodes {
    const KumikiType *all[1024];
    size_t count;
} KumikiNodes;

KUMIKI_FUNCTION size_t kumiki_node(KumikiNodes *nodes, const KumikiType *type) {
    size_t index = 0;
    while (index < nodes->count && nodes->all[index] != type) {
        index++;
    }
    if (index == nodes->count && index < sizeof nodes->all / sizeof(void *)) {
        nodes->all[nodes->count++] = type;
    }
    return index;
}

// `record` is null for a variant without fields.
KUMIKI_FUNCTION void kumiki_put_fields(KumikiSink out, KumikiNodes *nodes, const KumikiType *record) {
    kumiki_put_counted(kumiki_key(out, "fields"), KUMIKI_TAG_LIST, record ? record->count : 0);
    for (size_t index = 0; record && index < record->count; index++) {
        const KumikiMember *field = &record->members[index];
        KumikiOptions options = kumiki_options_of(record, field->name);
        bool has_range = options.range[0] < options.range[1];
        kumiki_put_counted(out, KUMIKI_TAG_RECORD, 7 + has_range);
        kumiki_put_text(kumiki_key(out, "name"), kumiki_stored_name(field->name));
        kumiki_put_names(kumiki_key(out, "was"), options.was, kumiki_put_text);
        kumiki_put_size(kumiki_key(out, "offset"), (size_t)field->place);
        kumiki_put_size(kumiki_key(out, "node"), kumiki_node(nodes, field->type()));
        kumiki_put_text(kumiki_key(out, "unit"), kumiki_str(options.unit));
        kumiki_put_bool(kumiki_key(out, "is_multiline"), options.multiline);
        kumiki_put_bool(kumiki_key(out, "is_runtime"), options.runtime);
        if (has_range) {
            kumiki_put_tag(kumiki_key(out, "range"), KUMIKI_TAG_SOME);
            kumiki_put_counted(out, KUMIKI_TAG_LIST, 2);
            for (int end = 0; end < 2; end++) {
                kumiki_put_tag(out, KUMIKI_TAG_F64);
                kumiki_put_bytes(out, &options.range[end], sizeof(double));
            }
        }
    }
}

KUMIKI_FUNCTION void kumiki_put_variants(KumikiSink out, KumikiNodes *nodes, const KumikiType *type) {
    kumiki_put_counted(kumiki_key(out, "variants"), KUMIKI_TAG_LIST, type->count);
    for (const KumikiMember *variant = type->members; variant < type->members + type->count; variant++) {
        kumiki_put_counted(out, KUMIKI_TAG_RECORD, 3);
        kumiki_put_text(kumiki_key(out, "name"), kumiki_stored_name(variant->name));
        kumiki_put_names(kumiki_key(out, "was"), kumiki_options_of(type, variant->name).was, kumiki_put_text);
        kumiki_put_fields(out, nodes, variant->type ? variant->type() : NULL);
    }
    if (type->kind == KUMIKI_KIND_ENUM) {
        kumiki_put_tag(kumiki_key(out, "numbers"), KUMIKI_TAG_SOME);
        kumiki_put_counted(out, KUMIKI_TAG_LIST, type->count);
        for (const KumikiMember *variant = type->members; variant < type->members + type->count; variant++) {
            kumiki_put_int(out, (uint64_t)variant->place, variant->place < 0);
        }
    }
}

KUMIKI_FUNCTION void kumiki_put_node(KumikiSink out, KumikiNodes *nodes, const KumikiType *type) {
    // In the order of `KumikiKind`.
    static const struct {
        const char *name;
        size_t field_count;
    } kinds[] = {{"Bool", 0},  {"Int", 1},    {"Int", 1},    {"Float", 0}, {"Text", 0},  {"Rotation", 0},
                 {"Color", 0}, {"Object", 0}, {"Layer", 0},  {"Asset", 0}, {"Boxed", 1}, {"Option", 1},
                 {"List", 1},  {"Array", 2},  {"Record", 2}, {"Enum", 2},  {"Enum", 1}};
    kumiki_put_counted(out, KUMIKI_TAG_RECORD, 4);
    // The engine knows its own types without the prefix that they have in C.
    kumiki_put_text(kumiki_key(out, "name"), kumiki_str(type->name + (strncmp(type->name, "Kumiki", 6) ? 0 : 6)));
    kumiki_put_size(kumiki_key(out, "size"), type->size);
    kumiki_put_size(kumiki_key(out, "align"), type->align);
    kumiki_put_variant(kumiki_key(out, "kind"), kinds[type->kind].name, kinds[type->kind].field_count);
    if (type->kind == KUMIKI_KIND_SIGNED || type->kind == KUMIKI_KIND_UNSIGNED) {
        kumiki_put_bool(kumiki_key(out, "signed"), type->kind == KUMIKI_KIND_SIGNED);
    } else if (type->kind == KUMIKI_KIND_ARRAY) {
        kumiki_put_size(kumiki_key(out, "item"), kumiki_node(nodes, type->item()));
        kumiki_put_size(kumiki_key(out, "len"), type->count);
    } else if (type->item) {
        kumiki_put_size(kumiki_key(out, "0"), kumiki_node(nodes, type->item()));
    } else if (type->kind == KUMIKI_KIND_RECORD) {
        kumiki_put_fields(out, nodes, type);
        kumiki_put_bool(kumiki_key(out, "has_skipped"), type->has_skipped);
    } else if (type->members) {
        kumiki_put_variants(out, nodes, type);
    }
}

KUMIKI_COLD void kumiki_put_schema(KumikiSink out, KumikiTypeOf type) {
    KumikiNodes nodes = {{type()}, 1};
    // Writing a node finds further ones, so their number is known only at the end.
    KumikiString written = KUMIKI_ZERO;
    for (size_t index = 0; index < nodes.count; index++) {
        kumiki_put_node(kumiki_sink(&written), &nodes, nodes.all[index]);
    }
    kumiki_put_counted(out, KUMIKI_TAG_RECORD, 1);
    kumiki_put_counted(kumiki_key(out, "nodes"), KUMIKI_TAG_LIST, nodes.count);
    kumiki_put_bytes(out, written.text, written.len);
    free(written.text);
}

#endif
