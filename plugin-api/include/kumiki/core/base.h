// What the C and the C++ helper both stand on. The files in this folder compile as either language.
#ifndef KUMIKI_CORE_BASE_H
#define KUMIKI_CORE_BASE_H

#include <kumiki.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A variable that each source file defines, and of which a library has one.
#ifdef _WIN32
#define KUMIKI_SHARED __declspec(selectany)
#else
#define KUMIKI_SHARED __attribute__((weak, visibility("hidden")))
#endif

#ifdef __cplusplus
#define KUMIKI_ZERO                                                                                                    \
    {}
#define KUMIKI_OPTIONAL = {}
#else
#define KUMIKI_ZERO                                                                                                    \
    { 0 }
#define KUMIKI_OPTIONAL
#endif

#define KUMIKI_UNUSED __attribute__((unused))
#define KUMIKI_FUNCTION static inline KUMIKI_UNUSED
#define KUMIKI_INLINE KUMIKI_FUNCTION __attribute__((always_inline))
#define KUMIKI_COLD static KUMIKI_UNUSED __attribute__((cold, noinline))
#define KUMIKI_LIKELY(condition) __builtin_expect(!!(condition), 1)

// Expands to `macro(with, item)` for each of up to 170 items.
#define KUMIKI_EACH(macro, with, ...) __VA_OPT__(KUMIKI_SCAN(KUMIKI_SCAN(KUMIKI_EACH_(macro, with, __VA_ARGS__))))
#define KUMIKI_EACH_(macro, with, item, ...)                                                                           \
    macro(with, item) __VA_OPT__(KUMIKI_EACH_AGAIN KUMIKI_PARENTHESES(macro, with, __VA_ARGS__))
#define KUMIKI_EACH_AGAIN() KUMIKI_EACH_
#define KUMIKI_PARENTHESES ()
#define KUMIKI_SCAN(...) KUMIKI_SCAN_2(KUMIKI_SCAN_2(KUMIKI_SCAN_2(KUMIKI_SCAN_2(__VA_ARGS__))))
#define KUMIKI_SCAN_2(...) KUMIKI_SCAN_1(KUMIKI_SCAN_1(KUMIKI_SCAN_1(KUMIKI_SCAN_1(__VA_ARGS__))))
#define KUMIKI_SCAN_1(...) KUMIKI_SCAN_0(KUMIKI_SCAN_0(KUMIKI_SCAN_0(KUMIKI_SCAN_0(__VA_ARGS__))))
#define KUMIKI_SCAN_0(...) __VA_ARGS__

// Each of the engine's capabilities, as in `kumiki_engine.objects->destroy(cx, me)`.
typedef struct KumikiEngine {
#define KUMIKI_TABLE(name, Table, id) const Table *name;
    KUMIKI_CAPABILITIES(KUMIKI_TABLE)
#undef KUMIKI_TABLE
} KumikiEngine;

KUMIKI_SHARED KumikiEngine kumiki_engine = KUMIKI_ZERO;

KUMIKI_FUNCTION KumikiStr kumiki_str(const char *text) {
    KumikiStr str = {text, text ? strlen(text) : 0};
    return str;
}

KUMIKI_FUNCTION KumikiBytes kumiki_bytes(const void *start, size_t len) {
    KumikiBytes bytes = {(const uint8_t *)start, len};
    return bytes;
}

// Like `realloc`, but aborts if memory runs out, as a Rust plugin does.
KUMIKI_FUNCTION void *kumiki_reallocate(void *memory, size_t size) {
    void *moved = realloc(memory, size ? size : 1);
    if (!moved) {
        abort();
    }
    return moved;
}

// Owned text or bytes, followed by a zero byte. It starts as all zeros, and its owner frees `text`.
typedef struct KumikiString {
    char *text;
    size_t len;
    size_t capacity;
} KumikiString;

KUMIKI_FUNCTION void kumiki_resize_string(KumikiString *string, size_t len) {
    if (len >= string->capacity) {
        string->capacity = len + 1 + string->capacity;
        string->text = (char *)kumiki_reallocate(string->text, string->capacity);
    }
    string->len = len;
    string->text[len] = 0;
}

KUMIKI_FUNCTION void kumiki_append_to_string(void *to, KumikiBytes bytes) {
    KumikiString *string = (KumikiString *)to;
    kumiki_resize_string(string, string->len + bytes.len);
    if (bytes.len) {
        memcpy(string->text + string->len - bytes.len, bytes.start, bytes.len);
    }
}

// For the engine's functions that append their answer.
KUMIKI_FUNCTION KumikiSink kumiki_sink(KumikiString *string) {
    KumikiSink sink = {string, kumiki_append_to_string};
    return sink;
}

// The text of a string, which is never null.
KUMIKI_FUNCTION const char *kumiki_text(const KumikiString *string) { return string->text ? string->text : ""; }

#endif
