// Declaring components, resources and messages in C.
#ifndef KUMIKI_C_DATA_H
#define KUMIKI_C_DATA_H

#include "fields.h"

KUMIKI_COLD void kumiki_register_data(KumikiData *data, bool is_behavior) {
    if (!kumiki_needs_drop(data->type())) {
        data->code.drop = NULL;
    }
    if (is_behavior && !data->lifecycle[0]) {
        data->lifecycle[0] = kumiki_do_nothing;
    }
    kumiki_register(&kumiki_registry.types, &data->entry);
}

KUMIKI_COLD KumikiStatus kumiki_create_data(KumikiTypeOf type, uint8_t *place) {
    kumiki_create(type(), place);
    return KUMIKI_STATUS_OK;
}

KUMIKI_COLD KumikiStatus kumiki_drop_data(KumikiTypeOf type, uint8_t *value) {
    kumiki_drop(type(), value);
    return KUMIKI_STATUS_OK;
}

KUMIKI_COLD KumikiStatus kumiki_read_data(KumikiTypeOf type, uint8_t *value, KumikiBytes encoded, uint32_t *lost) {
    *lost = kumiki_decode(encoded, type, value);
    return KUMIKI_STATUS_OK;
}

// Registers a type that has been described.
#define KUMIKI_DATA(T, its_role, data_name, view, behavior)                                                            \
    enum { kumiki_role_##T = KUMIKI_IS_##its_role, kumiki_is_behavior_##T = behavior };                                \
    static KumikiStatus kumiki_create_##T(uint8_t *place) { return kumiki_create_data(kumiki_type_##T, place); }       \
    static KumikiStatus kumiki_drop_##T(uint8_t *value) { return kumiki_drop_data(kumiki_type_##T, value); }           \
    static KumikiStatus kumiki_encode_##T(const uint8_t *value, KumikiSink out) {                                      \
        return kumiki_write_value(out, kumiki_type_##T, value);                                                        \
    }                                                                                                                  \
    static KumikiStatus kumiki_decode_##T(uint8_t *value, KumikiBytes encoded, uint32_t *lost) {                       \
        return kumiki_read_data(kumiki_type_##T, value, encoded, lost);                                                \
    }                                                                                                                  \
    KUMIKI_SHARED KumikiData kumiki_data_##T = {                                                                       \
        .entry = {.name = data_name, .file = __FILE__, .line = __LINE__, .is_view = view},                             \
        .role = KUMIKI_IS_##its_role,                                                                                  \
        .type = kumiki_type_##T,                                                                                       \
        .code = {kumiki_create_##T, kumiki_drop_##T, kumiki_encode_##T, kumiki_decode_##T, NULL}};                     \
    KUMIKI_AT_LOAD(data_##T, kumiki_register_data(&kumiki_data_##T, behavior))                                         \
    struct KumikiSemicolon

#define KUMIKI_OWN_DATA(T, role, is_behavior, ...)                                                                     \
    KUMIKI_STRUCT(T, __VA_ARGS__);                                                                                     \
    KUMIKI_DATA(T, role, #T, false, is_behavior)

// Each declares a struct, as `KUMIKI_STRUCT` does.
#define KUMIKI_COMPONENT(T, ...) KUMIKI_OWN_DATA(T, COMPONENT, false, __VA_ARGS__)
#define KUMIKI_BEHAVIOR(T, ...) KUMIKI_OWN_DATA(T, COMPONENT, true, __VA_ARGS__)
#define KUMIKI_RESOURCE(T, ...) KUMIKI_OWN_DATA(T, RESOURCE, false, __VA_ARGS__)
#define KUMIKI_MESSAGE(T, ...) KUMIKI_OWN_DATA(T, MESSAGE, false, __VA_ARGS__)
// A resource that is kept in the player's profile, and not in saves.
#define KUMIKI_PROFILE(T, ...) KUMIKI_OWN_DATA(T, PROFILE, false, __VA_ARGS__)

// Makes a struct a view of another plugin's type: `KUMIKI_VIEW(Health, COMPONENT, "combat.Health");`
#define KUMIKI_VIEW(T, role, name) KUMIKI_DATA(T, role, name, true, false)

#endif
