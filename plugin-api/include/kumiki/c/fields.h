// The types that a field can have in C, and the macros that declare more. A type is named by one word.
#ifndef KUMIKI_C_FIELDS_H
#define KUMIKI_C_FIELDS_H

#include <math.h>
#include <stdarg.h>

#include "../core/access.h"

#define KUMIKI_TYPE_OF(T) KUMIKI_TYPE_OF_(T)
#define KUMIKI_TYPE_OF_(T) kumiki_type_##T
#define KUMIKI_UNPACK(...) __VA_ARGS__
#define KUMIKI_APPLY(macro, ...) macro(__VA_ARGS__)
#define KUMIKI_COUNT(array) (sizeof(array) / sizeof *(array))

// A value of `T` with its defaults.
#define kumiki_default(T) kumiki_default_##T()
// Frees the strings and lists in the value that `value` points at. The engine does that for what it has been given.
#define kumiki_free(T, value) kumiki_drop(KUMIKI_TYPE_OF(T)(), (T *){value})

KUMIKI_FUNCTION void kumiki_create(const KumikiType *type, void *place) {
    memset(place, 0, type->size);
    for (size_t index = 0; index < type->count; index++) {
        if (type->kind == KUMIKI_KIND_ARRAY) {
            kumiki_create(type->item(), (char *)place + index * type->item()->size);
        } else if (type->members[index].type) {
            kumiki_create(type->members[index].type(), (char *)place + type->members[index].place);
        }
    }
    if (type->set_defaults) {
        type->set_defaults(place);
    }
}

KUMIKI_FUNCTION bool kumiki_needs_drop(const KumikiType *type) {
    bool needs = type->kind == KUMIKI_KIND_TEXT || type->kind == KUMIKI_KIND_LIST ||
                 (type->item && kumiki_needs_drop(type->item()));
    for (size_t index = 0; type->members && index < type->count; index++) {
        needs = needs || (type->members[index].type && kumiki_needs_drop(type->members[index].type()));
    }
    return needs;
}

KUMIKI_FUNCTION void kumiki_drop(const KumikiType *type, void *value) {
    for (size_t index = 0; type->members && index < type->count; index++) {
        if (type->members[index].type) {
            kumiki_drop(type->members[index].type(), (char *)value + type->members[index].place);
        }
    }
    char *items = type->container ? type->container->items(type, value) : value;
    size_t len = type->container ? type->container->len(type, value) : type->count;
    for (size_t index = 0; items && type->item && index < len; index++) {
        kumiki_drop(type->item(), items + index * type->item()->size);
    }
    if (type->kind == KUMIKI_KIND_TEXT || type->kind == KUMIKI_KIND_LIST) {
        memset(value, 0, type->size);
        free(items);
    }
}

// A string and a list both begin with a pointer and a length.
KUMIKI_FUNCTION void *kumiki_list_items(const KumikiType *type KUMIKI_UNUSED, void *value) {
    void *items;
    memcpy(&items, value, sizeof items);
    return items;
}

KUMIKI_FUNCTION size_t kumiki_list_len(const KumikiType *type KUMIKI_UNUSED, const void *value) {
    return *(const size_t *)((const char *)value + sizeof(void *));
}

KUMIKI_FUNCTION void kumiki_resize_list(const KumikiType *type, void *value, size_t len) {
    const KumikiType *item = type->item();
    char *items = kumiki_list_items(type, value);
    size_t old_len = kumiki_list_len(type, value);
    for (size_t index = len; index < old_len; index++) {
        kumiki_drop(item, items + index * item->size);
    }
    items = kumiki_reallocate(items, len * item->size);
    for (size_t index = old_len; index < len; index++) {
        kumiki_create(item, items + index * item->size);
    }
    memcpy(value, &items, sizeof items);
    memcpy((char *)value + sizeof items, &len, sizeof len);
}

KUMIKI_FUNCTION void kumiki_reset_list(const KumikiType *type, void *value, size_t len) {
    if (type->kind == KUMIKI_KIND_TEXT) {
        kumiki_resize_string(value, len);
    } else {
        kumiki_drop(type, value);
        kumiki_resize_list(type, value, len);
    }
}

// An option and a variant both begin with a number that says what they hold.
KUMIKI_FUNCTION size_t kumiki_choice(const KumikiType *type, const void *value) {
    return type->item ? *(const bool *)value : *(const uint32_t *)value;
}

KUMIKI_FUNCTION void *kumiki_chosen(const KumikiType *type, void *value) {
    size_t index = kumiki_choice(type, value);
    return (char *)value + (type->item ? type->align : index < type->count ? (size_t)type->members[index].place : 0);
}

KUMIKI_FUNCTION void kumiki_choose(const KumikiType *type, void *value, size_t index) {
    kumiki_drop(type, value);
    kumiki_create(type, value);
    if (type->item && index) {
        kumiki_create(type->item(), kumiki_chosen(type, value));
    }
    memcpy(value, &index, type->item ? sizeof(bool) : sizeof(uint32_t));
}

static const KumikiContainer kumiki_lists KUMIKI_UNUSED = {kumiki_list_len, kumiki_list_items, kumiki_reset_list};
static const KumikiContainer kumiki_choices KUMIKI_UNUSED = {kumiki_choice, kumiki_chosen, kumiki_choose};

// The remaining arguments are designators of a `KumikiType`.
#define KUMIKI_TYPE(T, type_name, type_kind, ...) KUMIKI_TYPE_(T, type_name, type_kind, __VA_ARGS__)
#define KUMIKI_TYPE_(T, type_name, type_kind, ...)                                                                     \
    KUMIKI_FUNCTION const KumikiType *kumiki_type_##T(void) {                                                          \
        static const KumikiType type = {                                                                               \
            .kind = KUMIKI_KIND_##type_kind, .name = type_name, .size = sizeof(T), .align = _Alignof(T), __VA_ARGS__}; \
        return &type;                                                                                                  \
    }                                                                                                                  \
    KUMIKI_FUNCTION T kumiki_default_##T(void) {                                                                       \
        T value;                                                                                                       \
        kumiki_create(kumiki_type_##T(), &value);                                                                      \
        return value;                                                                                                  \
    }                                                                                                                  \
    KUMIKI_FUNCTION void kumiki_schema_##T(KumikiSink out) { kumiki_put_schema(out, kumiki_type_##T); }                \
    struct KumikiSemicolon

#define KUMIKI_TYPE_WITH_MEMBERS(T, type_kind, all_members, ...)                                                       \
    static const KumikiMember kumiki_members_##T[] KUMIKI_UNUSED = {KUMIKI_UNPACK all_members{0}};                     \
    KUMIKI_TYPE(T, #T, type_kind, .members = kumiki_members_##T, .count = KUMIKI_COUNT(kumiki_members_##T) - 1,        \
                __VA_ARGS__)

#define KUMIKI_DECLARE_FIELD(T, field) KUMIKI_APPLY(KUMIKI_DECLARE_FIELD_, KUMIKI_UNPACK field)
#define KUMIKI_DECLARE_FIELD_(Type, name, ...) Type name;
#define KUMIKI_LIST_FIELD(T, field) KUMIKI_APPLY(KUMIKI_LIST_FIELD_, T, KUMIKI_UNPACK field)
#define KUMIKI_LIST_FIELD_(T, Type, name, ...) {#name, KUMIKI_TYPE_OF(Type), offsetof(T, name)},
#define KUMIKI_SET_DEFAULT(T, field) KUMIKI_APPLY(KUMIKI_SET_DEFAULT_, T, KUMIKI_UNPACK field)
#define KUMIKI_SET_DEFAULT_(T, Type, name, ...)                                                                        \
    __VA_OPT__({                                                                                                       \
        Type initial = __VA_ARGS__;                                                                                    \
        kumiki_free(Type, &((T *)value)->name);                                                                        \
        ((T *)value)->name = initial;                                                                                  \
    })

#define KUMIKI_DESCRIBE(T, ...)                                                                                        \
    KUMIKI_FUNCTION void kumiki_set_defaults_##T(void *value KUMIKI_UNUSED){KUMIKI_EACH(                               \
        KUMIKI_SET_DEFAULT, T,                                                                                         \
        __VA_ARGS__)} KUMIKI_TYPE_WITH_MEMBERS(T, RECORD, (KUMIKI_EACH(KUMIKI_LIST_FIELD, T, __VA_ARGS__)),            \
                                               .set_defaults = kumiki_set_defaults_##T)

// C has no struct without a member.
#define KUMIKI_FILLER(...) KUMIKI_FILLER_##__VA_OPT__(NONE)
#define KUMIKI_FILLER_ char unused;
#define KUMIKI_FILLER_NONE

// A struct. Each field is `(type, name)` or `(type, name, default)`.
#define KUMIKI_STRUCT(T, ...)                                                                                          \
    typedef struct T {                                                                                                 \
        KUMIKI_EACH(KUMIKI_DECLARE_FIELD, T, __VA_ARGS__) KUMIKI_FILLER(__VA_ARGS__)                                   \
    } T;                                                                                                               \
    KUMIKI_DESCRIBE(T, __VA_ARGS__)

#define KUMIKI_ENUMERATOR(T, name) T##_##name,
#define KUMIKI_LIST_ENUMERATOR(T, name) {#name, NULL, T##_##name},

// An enum, whose default is its first variant. `KUMIKI_ENUM(Mood, Calm, Angry)` has `Mood_Calm` and `Mood_Angry`.
#define KUMIKI_ENUM(T, ...)                                                                                            \
    typedef enum { KUMIKI_EACH(KUMIKI_ENUMERATOR, T, __VA_ARGS__) } T;                                                 \
    KUMIKI_TYPE_WITH_MEMBERS(T, ENUM, (KUMIKI_EACH(KUMIKI_LIST_ENUMERATOR, T, __VA_ARGS__)), )

#define KUMIKI_NUMBER_VARIANT(T, variant) KUMIKI_APPLY(KUMIKI_NUMBER_VARIANT_, T, KUMIKI_UNPACK variant)
#define KUMIKI_NUMBER_VARIANT_(T, Fields, name) T##_##name,

// An enum whose variants have fields. Each is `(struct, name)`. `kind` says which of them counts.
#define KUMIKI_VARIANTS(T, ...)                                                                                        \
    typedef struct T {                                                                                                 \
        enum { KUMIKI_EACH(KUMIKI_NUMBER_VARIANT, T, __VA_ARGS__) } kind;                                              \
        KUMIKI_EACH(KUMIKI_DECLARE_FIELD, T, __VA_ARGS__)                                                              \
    } T;                                                                                                               \
    KUMIKI_TYPE_WITH_MEMBERS(T, VARIANT, (KUMIKI_EACH(KUMIKI_LIST_FIELD, T, __VA_ARGS__)), .container = &kumiki_choices)

// A list, with `items` and `len`.
#define KUMIKI_LIST(T, Item)                                                                                           \
    typedef struct T {                                                                                                 \
        Item *items;                                                                                                   \
        size_t len;                                                                                                    \
    } T;                                                                                                               \
    KUMIKI_TYPE(T, "Vec", LIST, .item = KUMIKI_TYPE_OF(Item), .container = &kumiki_lists)

// Sets the length of the list that `list` points at. New items have their defaults.
#define kumiki_resize(T, list, len) kumiki_resize_list(KUMIKI_TYPE_OF(T)(), (T *){list}, len)

// A fixed number of `items`.
#define KUMIKI_ARRAY(T, Item, len)                                                                                     \
    typedef struct T {                                                                                                 \
        Item items[len];                                                                                               \
    } T;                                                                                                               \
    KUMIKI_TYPE(T, "", ARRAY, .item = KUMIKI_TYPE_OF(Item), .count = len)

// A `value` that counts only if `is_some`.
#define KUMIKI_OPTION(T, Item)                                                                                         \
    typedef struct T {                                                                                                 \
        bool is_some;                                                                                                  \
        Item value;                                                                                                    \
    } T;                                                                                                               \
    KUMIKI_TYPE(T, "Option", OPTION, .item = KUMIKI_TYPE_OF(Item), .container = &kumiki_choices)

KUMIKI_FUNCTION void kumiki_set_white(void *color) { *(KumikiColor *)color = (KumikiColor){1, 1, 1, 1}; }
KUMIKI_FUNCTION void kumiki_set_identity(void *rotation) { ((KumikiQuat *)rotation)->w = 1; }

KUMIKI_TYPE(bool, "bool", BOOL, );
KUMIKI_TYPE(int, "i32", SIGNED, );
KUMIKI_TYPE(int8_t, "i8", SIGNED, );
KUMIKI_TYPE(int16_t, "i16", SIGNED, );
KUMIKI_TYPE(int32_t, "i32", SIGNED, );
KUMIKI_TYPE(int64_t, "i64", SIGNED, );
KUMIKI_TYPE(uint8_t, "u8", UNSIGNED, );
KUMIKI_TYPE(uint16_t, "u16", UNSIGNED, );
KUMIKI_TYPE(uint32_t, "u32", UNSIGNED, );
KUMIKI_TYPE(uint64_t, "u64", UNSIGNED, );
KUMIKI_TYPE(size_t, "usize", UNSIGNED, );
KUMIKI_TYPE(float, "f32", FLOAT, );
KUMIKI_TYPE(double, "f64", FLOAT, );
KUMIKI_TYPE(KumikiString, "String", TEXT, .container = &kumiki_lists);
KUMIKI_TYPE(KumikiObject, "Object", OBJECT, );
KUMIKI_TYPE(KumikiLayer, "Layer", LAYER, );
KUMIKI_TYPE(KumikiAsset, "Asset", ASSET, );
KUMIKI_TYPE(KumikiColor, "Color", COLOR, .set_defaults = kumiki_set_white);
KUMIKI_TYPE(KumikiQuat, "Quat", ROTATION, .set_defaults = kumiki_set_identity);
KUMIKI_TYPE(KumikiVec2, "Vec2", ARRAY, .item = kumiki_type_float, .count = 2);
KUMIKI_TYPE(KumikiVec3, "Vec3", ARRAY, .item = kumiki_type_float, .count = 3);
KUMIKI_TYPE(KumikiVec4, "Vec4", ARRAY, .item = kumiki_type_float, .count = 4);
KUMIKI_TYPE_WITH_MEMBERS(KumikiCoroutine, RECORD, ({"0", kumiki_type_uint64_t, 0}, ), );
KUMIKI_TYPE_WITH_MEMBERS(KumikiVoice, RECORD, ({"0", kumiki_type_uint64_t, 0}, ), );
KUMIKI_DESCRIBE(KumikiTransform, (KumikiQuat, rotation), (KumikiVec3, position), (KumikiVec3, scale, {1, 1, 1}));

#ifdef __MINGW32__
#define KUMIKI_PRINTF(at) __attribute__((format(__MINGW_PRINTF_FORMAT, at, (at) + 1)))
#else
#define KUMIKI_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#endif

// A new string, formatted as by `printf`.
KUMIKI_FUNCTION KUMIKI_PRINTF(1) KumikiString kumiki_format(const char *format, ...) {
    KumikiString string = {0};
    va_list arguments;
    va_start(arguments, format);
    int len = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    kumiki_resize_string(&string, len > 0 ? (size_t)len : 0);
    va_start(arguments, format);
    (void)vsnprintf(string.text, string.len + 1, format, arguments);
    va_end(arguments);
    return string;
}

KUMIKI_FUNCTION void kumiki_replace_string(KumikiString *string, KumikiString with) {
    free(string->text);
    *string = with;
}

// Replaces the text of the string that `string` points at, formatted as by `printf`.
#define kumiki_set_string(string, ...) kumiki_replace_string(string, kumiki_format(__VA_ARGS__))

// The handle of a file under `assets/`.
KUMIKI_FUNCTION KumikiAsset kumiki_asset(const char *path) { return kumiki_engine.assets->intern(kumiki_str(path)); }

// Turns a transform about one of its parent's axes, which has a length of 1.
KUMIKI_FUNCTION void kumiki_rotate(KumikiTransform *transform, KumikiVec3 axis, float degrees) {
    float half = degrees * 0.00872664626F, w = cosf(half), sine = sinf(half);
    float x = axis.x * sine, y = axis.y * sine, z = axis.z * sine;
    KumikiQuat q = transform->rotation;
    q = (KumikiQuat){w * q.x + x * q.w + y * q.z - z * q.y, w * q.y - x * q.z + y * q.w + z * q.x,
                     w * q.z + x * q.y - y * q.x + z * q.w, w * q.w - x * q.x - y * q.y - z * q.z};
    float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    transform->rotation = (KumikiQuat){q.x / length, q.y / length, q.z / length, q.w / length};
}

#endif
