// What a callback does in C. All else is in `kumiki_engine`, which has each table of <kumiki.h>.
#ifndef KUMIKI_C_CONTEXT_H
#define KUMIKI_C_CONTEXT_H

#include "data.h"

// How the running callback will end.
KUMIKI_SHARED KumikiStatus kumiki_status = KUMIKI_STATUS_OK;

KUMIKI_INLINE KumikiStatus kumiki_take_status(void) {
    KumikiStatus status = kumiki_status;
    if (!KUMIKI_LIKELY(status == KUMIKI_STATUS_OK)) {
        kumiki_status = KUMIKI_STATUS_OK;
    }
    return status;
}

// Frees the message. The first failure is the one that is reported.
KUMIKI_COLD void kumiki_fail_at(KumikiStatus status, KumikiString message, const char *file, int line) {
    if (kumiki_status == KUMIKI_STATUS_OK) {
        kumiki_engine.report->failed(kumiki_str(message.text), kumiki_str(file), (uint32_t)line);
        kumiki_status = status;
    }
    free(message.text);
}

KUMIKI_FUNCTION bool kumiki_check_at(KumikiContext *cx, KumikiStatus status, const char *file, int line) {
    if (status != KUMIKI_STATUS_OK) {
        KumikiString message = {0};
        kumiki_engine.data_access->explain(cx, kumiki_sink(&message));
        kumiki_fail_at(status, message, file, line);
    }
    return status == KUMIKI_STATUS_OK;
}

// Makes the running callback fail, with a message that is formatted as by `printf`.
#define kumiki_fail(...) kumiki_fail_at(KUMIKI_STATUS_FAILED, kumiki_format(__VA_ARGS__), __FILE__, __LINE__)
// Whether a call of one of the engine's functions has succeeded. If not, the running callback fails with the reason.
#define kumiki_check(cx, status) kumiki_check_at(cx, status, __FILE__, __LINE__)

KUMIKI_FUNCTION void kumiki_log(uint32_t level, KumikiString message) {
    kumiki_engine.report->log(kumiki_str(kumiki_registry.plugin->name), level, kumiki_str(message.text));
    free(message.text);
}

// These format as `printf` does.
#define kumiki_info(...) kumiki_log(KUMIKI_REPORT_INFO, kumiki_format(__VA_ARGS__))
#define kumiki_warn(...) kumiki_log(KUMIKI_REPORT_WARNING, kumiki_format(__VA_ARGS__))
#define kumiki_error(...) kumiki_log(KUMIKI_REPORT_ERROR, kumiki_format(__VA_ARGS__))

#define kumiki_id(T) (kumiki_data_##T.binding.id)

KUMIKI_INLINE void *kumiki_borrow(KumikiContext *cx, KumikiData *data, size_t size, KumikiObject object, uint8_t mode,
                                  const char *file, int line) {
    KumikiAccess *access = mode == KUMIKI_ACCESS_WRITE ? data->binding.write : data->binding.read;
    uint8_t *fast = kumiki_try_fast_borrow(cx, access, size, object, mode, KUMIKI_ACCESS_BY_GUARD);
    if (KUMIKI_LIKELY(fast)) {
        return fast;
    }
    uint8_t *value = NULL;
    uint32_t id = data->binding.id;
    kumiki_check_at(cx, kumiki_engine.data_access->borrow(cx, id, object, mode, KUMIKI_ACCESS_BY_GUARD, &value), file,
                    line);
    return value;
}

KUMIKI_FUNCTION void kumiki_release_data(KumikiContext *cx, KumikiData *data, KumikiObject object, const void *value) {
    KumikiAccess *access = data->binding.read;
    if (access->fast_borrow_call_id == cx->call_id && access->fast_borrow.object_index == (uint32_t)object &&
        access->fast_borrow.origin == KUMIKI_ACCESS_BY_GUARD) {
        access->fast_borrow_call_id = 0;
    } else {
        kumiki_engine.data_access->release(cx, data->binding.id, object, (uint8_t *)value);
    }
}

// These borrow a component, or with `KUMIKI_RESOURCES` a resource, until it is released or the callback ends.
#define kumiki_get(cx, T, object)                                                                                      \
    ((const T *)kumiki_borrow(cx, &kumiki_data_##T, sizeof(T), object, KUMIKI_ACCESS_READ, __FILE__, __LINE__))
#define kumiki_get_mut(cx, T, object)                                                                                  \
    ((T *)kumiki_borrow(cx, &kumiki_data_##T, sizeof(T), object, KUMIKI_ACCESS_WRITE, __FILE__, __LINE__))
#define kumiki_release(cx, T, object, value) kumiki_release_data(cx, &kumiki_data_##T, object, (const T *){value})
#define kumiki_has(cx, T, object) kumiki_engine.data_access->has(cx, kumiki_id(T), object, false)

// Gives the engine the value that `value` points at, with its strings and lists.
#define kumiki_item(T, value) ((KumikiItem){kumiki_id(T), (uint8_t *)(T *){value}})

// Commands. `kumiki_spawn` takes one or more `kumiki_item`s, and returns the new object.
#define kumiki_add(cx, T, object, value) kumiki_engine.data_access->add(cx, object, kumiki_item(T, value))
#define kumiki_remove(cx, T, object) kumiki_engine.data_access->remove(cx, kumiki_id(T), object)
#define kumiki_send(cx, T, object, value) kumiki_engine.data_access->send(cx, object, kumiki_item(T, value))
#define kumiki_broadcast(cx, T, value) kumiki_engine.data_access->broadcast(cx, kumiki_item(T, value))
#define kumiki_destroy(cx, object) kumiki_engine.objects->destroy(cx, object)
#define kumiki_spawn(cx, layer, name, ...)                                                                             \
    kumiki_engine.objects->spawn(                                                                                      \
        cx, layer, kumiki_str(name),                                                                                   \
        (KumikiItemSlice){(KumikiItem[]){__VA_ARGS__}, sizeof((KumikiItem[]){__VA_ARGS__}) / sizeof(KumikiItem)})

// The first object with this name, or 0.
KUMIKI_FUNCTION KumikiObject kumiki_find_object(KumikiContext *cx, const char *name) {
    return kumiki_engine.objects->find(cx, kumiki_str(name));
}

// `code` is one such as `KUMIKI_KEY_SPACE`, `KUMIKI_MOUSE_LEFT` or `KUMIKI_PAD_SOUTH`.
KUMIKI_FUNCTION KumikiButtonState kumiki_button(KumikiContext *cx, uint16_t code) {
    return kumiki_engine.controls->button(cx, KUMIKI_SOURCE_ALL, code);
}

// An action of `kumiki.toml`.
KUMIKI_FUNCTION KumikiButtonState kumiki_action(KumikiContext *cx, const char *name) {
    return kumiki_engine.controls->action(cx, KUMIKI_SOURCE_ALL, kumiki_str(name));
}

// An axis of `kumiki.toml`.
KUMIKI_FUNCTION KumikiAxes kumiki_axis(KumikiContext *cx, const char *name) {
    return kumiki_engine.controls->axis(cx, KUMIKI_SOURCE_ALL, kumiki_str(name));
}

KUMIKI_FUNCTION void kumiki_load_data(KumikiContext *cx, KumikiAsset file, KumikiTypeOf type, KumikiWriteSchema schema,
                                      void *value) {
    KumikiString encoded = {0};
    kumiki_engine.assets->data(cx, file, schema, kumiki_sink(&encoded));
    kumiki_decode(kumiki_bytes(encoded.text, encoded.len), type, value);
    free(encoded.text);
}

// Reads a data file, or what an importer has made of one, into the `T` that `value` points at.
#define kumiki_data(cx, T, file, value) kumiki_load_data(cx, file, KUMIKI_TYPE_OF(T), kumiki_schema_##T, (T *){value})

#endif
