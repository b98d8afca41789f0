// Descriptions of types, and the value encoding of what they describe.
#ifndef KUMIKI_CORE_VALUE_H
#define KUMIKI_CORE_VALUE_H

#include "base.h"

typedef enum {
    KUMIKI_KIND_BOOL,
    KUMIKI_KIND_SIGNED,
    KUMIKI_KIND_UNSIGNED,
    KUMIKI_KIND_FLOAT,
    KUMIKI_KIND_TEXT,
    KUMIKI_KIND_ROTATION,
    KUMIKI_KIND_COLOR,
    KUMIKI_KIND_OBJECT,
    KUMIKI_KIND_LAYER,
    KUMIKI_KIND_ASSET,
    KUMIKI_KIND_BOXED,
    KUMIKI_KIND_OPTION,
    KUMIKI_KIND_LIST,
    KUMIKI_KIND_ARRAY,
    KUMIKI_KIND_RECORD,
    KUMIKI_KIND_ENUM,
    // An enum whose variants have fields.
    KUMIKI_KIND_VARIANT,
} KumikiKind;

typedef struct KumikiType KumikiType;
// Types refer to each other through functions, so that one can contain a list of itself.
typedef const KumikiType *(*KumikiTypeOf)(void);

// A field with its offset, or a variant with its number or the record of its fields.
typedef struct KumikiMember {
    const char *name;
    KumikiTypeOf type;
    int64_t place;
} KumikiMember;

// Reaches into a text, a list, an option or a box. For a variant, the length is the index of the current one.
typedef struct KumikiContainer {
    size_t (*len)(const KumikiType *type, const void *value);
    void *(*items)(const KumikiType *type, void *value);
    // Replaces the contents with default ones.
    void (*reset)(const KumikiType *type, void *value, size_t len);
} KumikiContainer;

struct KumikiType {
    KumikiKind kind;
    const char *name;
    size_t size;
    size_t align;
    // The number of members, or the length of an array.
    size_t count KUMIKI_OPTIONAL;
    const KumikiMember *members KUMIKI_OPTIONAL;
    KumikiTypeOf item KUMIKI_OPTIONAL;
    const KumikiContainer *container KUMIKI_OPTIONAL;
    bool has_skipped KUMIKI_OPTIONAL;
    // In C, sets the fields that have a default of their own.
    void (*set_defaults)(void *value) KUMIKI_OPTIONAL;
};

// A member is stored without one underscore at either end, so that `_2d` and `default_` can be written.
KUMIKI_FUNCTION KumikiStr kumiki_stored_name(const char *name) {
    KumikiStr stored = kumiki_str(name + (name[0] == '_'));
    stored.len -= stored.len && stored.start[stored.len - 1] == '_';
    return stored;
}

KUMIKI_FUNCTION void kumiki_put_bytes(KumikiSink out, const void *start, size_t len) {
    out.append(out.buffer, kumiki_bytes(start, len));
}

KUMIKI_FUNCTION void kumiki_put_tag(KumikiSink out, uint8_t tag) { kumiki_put_bytes(out, &tag, 1); }

KUMIKI_FUNCTION void kumiki_put_count(KumikiSink out, uint64_t count) {
    for (; count >= 0x80; count >>= 7) {
        kumiki_put_tag(out, (uint8_t)(count | 0x80));
    }
    kumiki_put_tag(out, (uint8_t)count);
}

KUMIKI_FUNCTION void kumiki_put_counted(KumikiSink out, uint8_t tag, size_t count) {
    kumiki_put_tag(out, tag);
    kumiki_put_count(out, count);
}

KUMIKI_FUNCTION void kumiki_put_name(KumikiSink out, KumikiStr name) {
    kumiki_put_count(out, name.len);
    kumiki_put_bytes(out, name.start, name.len);
}

KUMIKI_FUNCTION void kumiki_put_text(KumikiSink out, KumikiStr text) {
    kumiki_put_tag(out, KUMIKI_TAG_TEXT);
    kumiki_put_name(out, text);
}

// With its sign in the lowest bit, the number can take 65 bits.
KUMIKI_FUNCTION void kumiki_put_int(KumikiSink out, uint64_t bits, bool is_negative) {
    uint64_t rest = is_negative ? ~bits : bits;
    kumiki_put_tag(out, KUMIKI_TAG_INT);
    kumiki_put_tag(out, (uint8_t)((rest & 63) << 1 | is_negative | (rest > 63 ? 0x80 : 0)));
    if (rest > 63) {
        kumiki_put_count(out, rest >> 6);
    }
}

KUMIKI_FUNCTION uint64_t kumiki_load_bits(const void *value, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, value, size);
    return bits;
}

// The tag of a type that is encoded as its own bytes.
KUMIKI_FUNCTION uint8_t kumiki_fixed_tag(const KumikiType *type) {
    return type->kind == KUMIKI_KIND_FLOAT ? (type->size == 4 ? KUMIKI_TAG_F32 : KUMIKI_TAG_F64)
                                           : (uint8_t)(KUMIKI_TAG_ROTATION + (type->kind - KUMIKI_KIND_ROTATION));
}

// Tells the engine why a value cannot be encoded.
KUMIKI_COLD bool kumiki_refuse_value(const char *field, unsigned long long number, const char *expected) {
    char message[256];
    (void)snprintf(message, sizeof message, "`%s` holds %llu, which is no valid `%s`", field, number, expected);
    kumiki_engine.report->failed(kumiki_str(message), kumiki_str(""), 0);
    return false;
}

// Appends a value. `field` names it in the error, if this returns false.
KUMIKI_FUNCTION bool kumiki_encode(KumikiSink out, const KumikiType *type, const void *value, const char *field) {
    const KumikiContainer *container = type->container;
    size_t len = container ? container->len(type, value) : type->count;
    const char *items = (const char *)(container ? container->items(type, (void *)value) : value);
    bool is_valid = true;
    switch (type->kind) {
    case KUMIKI_KIND_BOOL:
        kumiki_put_tag(out, *items ? KUMIKI_TAG_TRUE : KUMIKI_TAG_FALSE);
        return true;
    case KUMIKI_KIND_SIGNED:
    case KUMIKI_KIND_UNSIGNED: {
        uint64_t bits = kumiki_load_bits(value, type->size), sign = (uint64_t)1 << (8 * type->size - 1);
        bool is_negative = type->kind == KUMIKI_KIND_SIGNED && (bits & sign);
        kumiki_put_int(out, is_negative ? bits | ~(sign - 1) : bits, is_negative);
        return true;
    }
    case KUMIKI_KIND_TEXT:
        kumiki_put_counted(out, KUMIKI_TAG_TEXT, len);
        kumiki_put_bytes(out, items, len);
        return true;
    case KUMIKI_KIND_ASSET: {
        KumikiAsset asset = *(const KumikiAsset *)value;
        KumikiString path = KUMIKI_ZERO;
        kumiki_engine.asset_contents->name(asset, kumiki_sink(&path));
        kumiki_put_text(out, kumiki_str(path.text));
        free(path.text);
        // An asset that code has made has the highest bit set, and may have been freed.
        return path.len || (int32_t)asset <= 0 || kumiki_refuse_value(field, asset, "Asset");
    }
    case KUMIKI_KIND_BOXED:
        return kumiki_encode(out, type->item(), items, field);
    case KUMIKI_KIND_OPTION:
        kumiki_put_tag(out, len ? KUMIKI_TAG_SOME : KUMIKI_TAG_NONE);
        return !len || kumiki_encode(out, type->item(), items, field);
    case KUMIKI_KIND_LIST:
    case KUMIKI_KIND_ARRAY:
        if (len && !items) {
            return kumiki_refuse_value(field, len, "length of a null list");
        }
        kumiki_put_counted(out, KUMIKI_TAG_LIST, len);
        for (size_t index = 0; index < len && is_valid; index++) {
            is_valid = kumiki_encode(out, type->item(), items + index * type->item()->size, field);
        }
        return is_valid;
    case KUMIKI_KIND_RECORD:
        kumiki_put_counted(out, KUMIKI_TAG_RECORD, len);
        for (const KumikiMember *member = type->members; member < type->members + len && is_valid; member++) {
            kumiki_put_name(out, kumiki_stored_name(member->name));
            is_valid = kumiki_encode(out, member->type(), items + member->place, member->name);
        }
        return is_valid;
    case KUMIKI_KIND_ENUM:
        for (len = 0; len < type->count && memcmp(&type->members[len].place, value, type->size) != 0;) {
            len++;
        }
        __attribute__((fallthrough));
    case KUMIKI_KIND_VARIANT:
        if (len >= type->count) {
            return kumiki_refuse_value(field, container ? len : kumiki_load_bits(value, type->size), type->name);
        }
        kumiki_put_tag(out, KUMIKI_TAG_VARIANT);
        kumiki_put_name(out, kumiki_stored_name(type->members[len].name));
        if (type->members[len].type) {
            return kumiki_encode(out, type->members[len].type(), items, field);
        }
        kumiki_put_counted(out, KUMIKI_TAG_RECORD, 0);
        return true;
    default:
        kumiki_put_tag(out, kumiki_fixed_tag(type));
        kumiki_put_bytes(out, value, type->size);
        return true;
    }
}

typedef struct KumikiReader {
    KumikiBytes rest;
    // How many values did not fit, or were malformed.
    uint32_t lost;
} KumikiReader;

// Nothing after malformed bytes can be trusted, so those end the input.
KUMIKI_FUNCTION const uint8_t *kumiki_take(KumikiReader *input, uint64_t len) {
    if (len > input->rest.len) {
        input->rest.len = 0;
        input->lost++;
        return NULL;
    }
    input->rest = kumiki_bytes(input->rest.start + len, input->rest.len - len);
    return input->rest.start - len;
}

KUMIKI_FUNCTION uint8_t kumiki_take_byte(KumikiReader *input) {
    const uint8_t *byte = kumiki_take(input, 1);
    return byte ? *byte : 0;
}

// A number of over 63 bits reads as the greatest.
KUMIKI_FUNCTION uint64_t kumiki_take_number(KumikiReader *input) {
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += shift < 63 ? 7 : 0) {
        byte = kumiki_take_byte(input);
        number = shift < 63 ? number | (uint64_t)(byte & 0x7f) << shift : UINT64_MAX;
    }
    return number;
}

// Every item takes a byte at least, so a larger count is malformed.
KUMIKI_FUNCTION size_t kumiki_take_count(KumikiReader *input) {
    uint64_t count = kumiki_take_number(input);
    return count <= input->rest.len || kumiki_take(input, count) ? (size_t)count : 0;
}

KUMIKI_FUNCTION KumikiStr kumiki_take_name(KumikiReader *input) {
    size_t len = kumiki_take_count(input);
    KumikiStr name = {(const char *)kumiki_take(input, len), len};
    return name;
}

// The index of the member whose name is next in the input, or `type->count`.
KUMIKI_FUNCTION size_t kumiki_take_member(KumikiReader *input, const KumikiType *type) {
    KumikiStr name = kumiki_take_name(input);
    size_t index = 0;
    for (; index < type->count; index++) {
        KumikiStr stored = kumiki_stored_name(type->members[index].name);
        if (stored.len == name.len && name.len && memcmp(stored.start, name.start, name.len) == 0) {
            break;
        }
    }
    return index;
}

KUMIKI_FUNCTION void kumiki_skip(KumikiReader *input, unsigned depth) {
    uint8_t tag = kumiki_take_byte(input);
    if (tag > KUMIKI_TAG_LAYER || depth >= KUMIKI_MAX_DEPTH) {
        kumiki_take(input, UINT64_MAX);
    } else if (tag >= KUMIKI_TAG_ROTATION) {
        kumiki_take(input, tag < KUMIKI_TAG_OBJECT ? 16 : 8);
    } else if (tag == KUMIKI_TAG_F32 || tag == KUMIKI_TAG_F64) {
        kumiki_take(input, tag == KUMIKI_TAG_F32 ? 4 : 8);
    } else if (tag == KUMIKI_TAG_INT) {
        kumiki_take_number(input);
    } else if (tag == KUMIKI_TAG_TEXT || tag == KUMIKI_TAG_BYTES) {
        kumiki_take_name(input);
    } else if (tag == KUMIKI_TAG_SOME || tag >= KUMIKI_TAG_LIST) {
        size_t count = tag == KUMIKI_TAG_SOME || tag == KUMIKI_TAG_VARIANT ? 1 : kumiki_take_count(input);
        for (count *= tag == KUMIKI_TAG_MAP ? 2 : 1; count && input->rest.len; count--) {
            if (tag >= KUMIKI_TAG_RECORD) {
                kumiki_take_name(input);
            }
            kumiki_skip(input, depth + 1);
        }
    }
}

KUMIKI_FUNCTION bool kumiki_has_tag(const KumikiType *type, uint8_t tag) {
    switch (type->kind) {
    case KUMIKI_KIND_BOOL:
        return tag == KUMIKI_TAG_FALSE || tag == KUMIKI_TAG_TRUE;
    case KUMIKI_KIND_SIGNED:
    case KUMIKI_KIND_UNSIGNED:
        return tag == KUMIKI_TAG_INT;
    case KUMIKI_KIND_TEXT:
    case KUMIKI_KIND_ASSET:
        return tag == KUMIKI_TAG_TEXT;
    case KUMIKI_KIND_OPTION:
        return tag == KUMIKI_TAG_NONE || tag == KUMIKI_TAG_SOME;
    case KUMIKI_KIND_LIST:
    case KUMIKI_KIND_ARRAY:
        return tag == KUMIKI_TAG_LIST;
    case KUMIKI_KIND_RECORD:
        return tag == KUMIKI_TAG_RECORD;
    case KUMIKI_KIND_ENUM:
    case KUMIKI_KIND_VARIANT:
        return tag == KUMIKI_TAG_VARIANT;
    default:
        return tag == kumiki_fixed_tag(type);
    }
}

KUMIKI_FUNCTION void kumiki_take_int(KumikiReader *input, const KumikiType *type, void *value) {
    uint8_t first = kumiki_take_byte(input);
    uint64_t high = first & 0x80 ? kumiki_take_number(input) : 0, rest = high << 6 | (first >> 1 & 63);
    bool is_signed = type->kind == KUMIKI_KIND_SIGNED, is_negative = first & 1;
    if (high >> 58 || rest > UINT64_MAX >> (64 - 8 * type->size + is_signed) || is_negative > is_signed) {
        input->lost++;
        return;
    }
    rest = is_negative ? ~rest : rest;
    memcpy(value, &rest, type->size);
}

// Overwrites the parts of `value` that the input has. A part that does not fit, or has no type, is skipped.
KUMIKI_FUNCTION void kumiki_take_value(KumikiReader *input, KumikiTypeOf type_of, void *value, unsigned depth) {
    const KumikiType *type = type_of ? type_of() : NULL;
    if (type && type->kind == KUMIKI_KIND_BOXED) {
        kumiki_take_value(input, type->item, type->container->items(type, value), depth);
        return;
    }
    uint8_t tag = input->rest.len ? *input->rest.start : KUMIKI_TAG_KEEP;
    if (!type || !kumiki_has_tag(type, tag) || depth >= KUMIKI_MAX_DEPTH) {
        input->lost += type && tag != KUMIKI_TAG_KEEP;
        kumiki_skip(input, depth);
        return;
    }
    kumiki_take_byte(input);
    const KumikiContainer *container = type->container;
    switch (type->kind) {
    case KUMIKI_KIND_BOOL:
        *(bool *)value = tag == KUMIKI_TAG_TRUE;
        break;
    case KUMIKI_KIND_SIGNED:
    case KUMIKI_KIND_UNSIGNED:
        kumiki_take_int(input, type, value);
        break;
    case KUMIKI_KIND_TEXT: {
        KumikiStr text = kumiki_take_name(input);
        container->reset(type, value, text.len);
        if (text.len) {
            memcpy(container->items(type, value), text.start, text.len);
        }
        break;
    }
    case KUMIKI_KIND_ASSET:
        *(KumikiAsset *)value = kumiki_engine.assets->intern(kumiki_take_name(input));
        break;
    case KUMIKI_KIND_OPTION:
        if (container->len(type, value) != (tag == KUMIKI_TAG_SOME)) {
            container->reset(type, value, tag == KUMIKI_TAG_SOME);
        }
        if (tag == KUMIKI_TAG_SOME) {
            kumiki_take_value(input, type->item, container->items(type, value), depth + 1);
        }
        break;
    case KUMIKI_KIND_LIST:
    case KUMIKI_KIND_ARRAY: {
        size_t len = kumiki_take_count(input), size = type->item()->size;
        if (container) {
            container->reset(type, value, len);
        }
        char *items = (char *)(container ? container->items(type, value) : value);
        for (size_t index = 0; index < len; index++) {
            bool has_room = container || index < type->count;
            kumiki_take_value(input, has_room ? type->item : NULL, has_room ? items + index * size : NULL, depth + 1);
        }
        break;
    }
    case KUMIKI_KIND_RECORD:
        for (size_t left = kumiki_take_count(input); left && input->rest.len; left--) {
            size_t index = kumiki_take_member(input, type);
            if (index < type->count) {
                const KumikiMember *field = &type->members[index];
                kumiki_take_value(input, field->type, (char *)value + field->place, depth + 1);
            } else {
                kumiki_skip(input, depth + 1);
            }
        }
        break;
    case KUMIKI_KIND_ENUM:
    case KUMIKI_KIND_VARIANT: {
        size_t index = kumiki_take_member(input, type);
        if (index == type->count) {
            input->lost++;
        } else if (!container) {
            memcpy(value, &type->members[index].place, type->size);
        } else if (container->len(type, value) != index) {
            container->reset(type, value, index);
        }
        KumikiTypeOf fields = index < type->count ? type->members[index].type : NULL;
        kumiki_take_value(input, fields, fields && container ? container->items(type, value) : NULL, depth + 1);
        break;
    }
    default: {
        const uint8_t *bytes = kumiki_take(input, type->size);
        if (bytes && value) {
            memcpy(value, bytes, type->size);
        }
    }
    }
}

// Overwrites the parts of `value` that `encoded` has, and returns how many did not fit.
KUMIKI_FUNCTION uint32_t kumiki_decode(KumikiBytes encoded, KumikiTypeOf type, void *value) {
    KumikiReader input = {encoded, 0};
    if (encoded.len) {
        kumiki_take_value(&input, type, value, 0);
    }
    return input.lost;
}

KUMIKI_FUNCTION KumikiStatus kumiki_write_value(KumikiSink out, KumikiTypeOf type, const void *value) {
    return kumiki_encode(out, type(), value, type()->name) ? KUMIKI_STATUS_OK : KUMIKI_STATUS_FAILED;
}

#endif
