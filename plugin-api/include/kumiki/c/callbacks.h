// Declaring functions in C. The function's body follows each macro.
#ifndef KUMIKI_C_CALLBACKS_H
#define KUMIKI_C_CALLBACKS_H

#include "../core/output.h"
#include "context.h"

enum {
    kumiki_lifecycle_start,
    kumiki_lifecycle_update,
    kumiki_lifecycle_late_update,
    kumiki_lifecycle_stop,
    kumiki_lifecycle_enabled,
    kumiki_lifecycle_disabled,
    kumiki_lifecycle_reloaded,
    kumiki_lifecycle_restored,
};

#define KUMIKI_CX_AND_ME KumikiContext *cx KUMIKI_UNUSED, KumikiObject me KUMIKI_UNUSED

// A behavior's callback, which gets `self`, `cx` and `me`: `KUMIKI_ON(Walker, update) { ... }`
#define KUMIKI_ON(T, moment)                                                                                           \
    _Static_assert(kumiki_is_behavior_##T, "declare " #T " with KUMIKI_BEHAVIOR");                                     \
    static inline void T##_##moment(T *self, KUMIKI_CX_AND_ME);                                                        \
    static inline KumikiStatus kumiki_one_##T##_##moment(KumikiContext *cx, KumikiObject me, uint8_t *self) {          \
        T##_##moment((T *)(void *)self, cx, me);                                                                       \
        return kumiki_take_status();                                                                                   \
    }                                                                                                                  \
    static KumikiStatus kumiki_code_##T##_##moment(KumikiContext *cx, KumikiObject me, uint8_t *data) {                \
        int lifecycle = kumiki_lifecycle_##moment;                                                                     \
        return lifecycle == kumiki_lifecycle_update || lifecycle == kumiki_lifecycle_late_update                       \
                   ? kumiki_run_batch(cx, data, kumiki_data_##T.binding.write, sizeof(T), kumiki_one_##T##_##moment)   \
                   : kumiki_one_##T##_##moment(cx, me, data);                                                          \
    }                                                                                                                  \
    KUMIKI_AT_LOAD(on_##T##_##moment,                                                                                  \
                   kumiki_data_##T.lifecycle[kumiki_lifecycle_##moment] = kumiki_code_##T##_##moment)                  \
    static inline void T##_##moment(T *self KUMIKI_UNUSED, KUMIKI_CX_AND_ME)

// Fills one row for a handler or a hook.
KUMIKI_FUNCTION KumikiStatus kumiki_borrow_all(KumikiContext *cx, KumikiObject me, uint8_t *message,
                                               const KumikiUse *uses, size_t count, KumikiQuery *row) {
    KumikiStatus status = KUMIKI_STATUS_OK;
    for (size_t index = 0; index < count && status == KUMIKI_STATUS_OK; index++) {
        KumikiData *data = uses[index].data;
        row->columns[index] = message;
        if (data->role != KUMIKI_IS_MESSAGE && uses[index].mode) {
            KumikiObject holder = data->role == KUMIKI_IS_COMPONENT ? me : KUMIKI_RESOURCES;
            status = kumiki_engine.data_access->borrow(cx, data->binding.id, holder, uses[index].mode,
                                                       KUMIKI_ACCESS_BY_ARGUMENT, &row->columns[index]);
        } else if (uses[index].presence == KUMIKI_DATA_EXCLUDED) {
            row->len *= !kumiki_engine.data_access->has(cx, data->binding.id, me, true);
        }
    }
    return status;
}

#define KUMIKI_MODE_read KUMIKI_ACCESS_READ, KUMIKI_DATA_REQUIRED
#define KUMIKI_MODE_write KUMIKI_ACCESS_WRITE, KUMIKI_DATA_REQUIRED
#define KUMIKI_MODE_with 0, KUMIKI_DATA_REQUIRED
#define KUMIKI_MODE_without 0, KUMIKI_DATA_EXCLUDED
#define KUMIKI_QUALIFIER_read const
#define KUMIKI_QUALIFIER_write

#define KUMIKI_PARAMETER(macro, parameter) KUMIKI_APPLY(macro, KUMIKI_UNPACK parameter)
#define KUMIKI_AS_USE(mode, T, ...) {&kumiki_data_##T, KUMIKI_MODE_##mode},
#define KUMIKI_AS_PARAMETER(mode, T, ...) __VA_OPT__(, KUMIKI_QUALIFIER_##mode T *__VA_ARGS__ KUMIKI_UNUSED)
#define KUMIKI_AS_COLUMN(mode, T, ...)                                                                                 \
    __VA_OPT__(T *__VA_ARGS__ = (T *)(void *)*kumiki_column;)                                                          \
    kumiki_column++;
#define KUMIKI_AS_ARGUMENT(mode, T, ...)                                                                               \
    __VA_OPT__(, __VA_ARGS__ + ((int)kumiki_role_##T == (int)KUMIKI_IS_COMPONENT ? kumiki_row : 0))

#define KUMIKI_CALLBACK(function, its_trigger, ...)                                                                    \
    static inline void function(KUMIKI_CX_AND_ME KUMIKI_EACH(KUMIKI_PARAMETER, KUMIKI_AS_PARAMETER, __VA_ARGS__));     \
    static const KumikiUse kumiki_uses_##function[] = {KUMIKI_EACH(KUMIKI_PARAMETER, KUMIKI_AS_USE, __VA_ARGS__){0}};  \
    enum { kumiki_count_##function = KUMIKI_COUNT(kumiki_uses_##function) - 1 };                                       \
    _Static_assert(kumiki_count_##function <= KUMIKI_PARAMETER_LIMIT, "a callback has 16 parameters at most");         \
    static void kumiki_rows_##function(KumikiContext *cx, const KumikiQuery *kumiki_query) {                           \
        uint8_t *const *kumiki_column KUMIKI_UNUSED = kumiki_query->columns;                                           \
        KUMIKI_EACH(KUMIKI_PARAMETER, KUMIKI_AS_COLUMN, __VA_ARGS__)                                                   \
        for (size_t kumiki_row = 0, kumiki_len = kumiki_query->len; kumiki_row < kumiki_len; kumiki_row++) {           \
            (function)(                                                                                                \
                cx, kumiki_query->objects[kumiki_row] KUMIKI_EACH(KUMIKI_PARAMETER, KUMIKI_AS_ARGUMENT, __VA_ARGS__)); \
        }                                                                                                              \
    }                                                                                                                  \
    static KumikiCallback kumiki_callback_##function;                                                                  \
    static KumikiStatus kumiki_code_##function(KumikiContext *cx, KumikiObject me, uint8_t *message) {                 \
        return kumiki_run_callback(&kumiki_callback_##function, cx, me, message, kumiki_rows_##function);              \
    }                                                                                                                  \
    static KumikiCallback kumiki_callback_##function = {                                                               \
        .entry = {.name = #function, .file = __FILE__, .line = __LINE__},                                              \
        .trigger = KUMIKI_IS_##its_trigger,                                                                            \
        .code = kumiki_code_##function,                                                                                \
        .uses = kumiki_uses_##function,                                                                                \
        .use_count = kumiki_count_##function};                                                                         \
    KUMIKI_AT_LOAD(function, kumiki_register(&kumiki_registry.callbacks, &kumiki_callback_##function.entry))           \
    static inline void function(KUMIKI_CX_AND_ME KUMIKI_EACH(KUMIKI_PARAMETER, KUMIKI_AS_PARAMETER, __VA_ARGS__))

KUMIKI_FUNCTION KumikiStatus kumiki_run_callback(const KumikiCallback *callback, KumikiContext *cx, KumikiObject me,
                                                 uint8_t *message, void (*rows)(KumikiContext *, const KumikiQuery *)) {
    KumikiQuery query = {.len = 1, .objects = &me};
    bool is_processor = callback->trigger == KUMIKI_IS_PROCESSOR;
    KumikiStatus status = is_processor
                              ? kumiki_open_query(cx, cx->layer, callback->uses, callback->use_count, &query)
                              : kumiki_borrow_all(cx, me, message, callback->uses, callback->use_count, &query);
    if (kumiki_check_at(cx, status, callback->entry.file, callback->entry.line) && !is_processor) {
        rows(cx, &query);
    }
    while (kumiki_next_chunk(&query)) {
        rows(cx, &query);
    }
    return kumiki_take_status();
}

// Each of these gets `cx`, `me` and its parameters, which are `(read, Type, name)`, `(write, Type, name)`,
// `(with, Type)` or `(without, Type)`. A processor runs for each object that matches, or once if it names no component.
#define KUMIKI_PROCESSOR(function, ...) KUMIKI_CALLBACK(function, PROCESSOR, __VA_ARGS__)
#define KUMIKI_HANDLER(function, ...) KUMIKI_CALLBACK(function, HANDLER, __VA_ARGS__)
#define KUMIKI_ON_ADD(function, ...) KUMIKI_CALLBACK(function, ON_ADD, __VA_ARGS__)
#define KUMIKI_ON_REMOVE(function, ...) KUMIKI_CALLBACK(function, ON_REMOVE, __VA_ARGS__)

// Declares `function(cx, object, argument)`, which runs the body at the commit with `target` and `argument`. That is
// how to change another plugin's data. The argument is copied, so it must not point at a local.
#define KUMIKI_PATCH(function, T, Argument)                                                                            \
    static void kumiki_patch_##function(T *target, Argument argument);                                                 \
    static KumikiStatus kumiki_code_##function(uint8_t *argument, uint8_t *target) {                                   \
        kumiki_patch_##function((T *)(void *)target, *(Argument *)(void *)argument);                                   \
        return kumiki_take_status();                                                                                   \
    }                                                                                                                  \
    KUMIKI_FUNCTION void function(KumikiContext *cx, KumikiObject object, Argument argument) {                         \
        static const KumikiPatchCode code = {sizeof(Argument), _Alignof(Argument), kumiki_code_##function, NULL};      \
        kumiki_engine.data_access->patch(cx, kumiki_id(T), object, (uint8_t *)&argument, &code);                       \
    }                                                                                                                  \
    static void kumiki_patch_##function(T *target, Argument argument KUMIKI_UNUSED)

#define KUMIKI_REGISTER_SERVICE(function, service_name, view, Arguments, Answer, code)                                 \
    KUMIKI_SHARED KumikiService kumiki_service_##function = {                                                          \
        .entry = {.name = service_name, .file = __FILE__, .line = __LINE__, .is_view = view},                          \
        .arguments = KUMIKI_TYPE_OF(Arguments),                                                                        \
        .answer = KUMIKI_TYPE_OF(Answer),                                                                              \
        .serve = code};                                                                                                \
    KUMIKI_AT_LOAD(function, kumiki_register(&kumiki_registry.services, &kumiki_service_##function.entry))

// A service, which gets `cx` and the struct `arguments`, and fills in `answer`. It may only read the world.
#define KUMIKI_SERVICE(function, Arguments, Answer)                                                                    \
    static void function(KumikiContext *cx, const Arguments *arguments, Answer *answer);                               \
    static KumikiStatus kumiki_code_##function(KumikiContext *cx, KumikiBytes encoded, KumikiSink out) {               \
        KumikiStatus outer = kumiki_take_status();                                                                     \
        Arguments arguments;                                                                                           \
        Answer answer;                                                                                                 \
        kumiki_create(KUMIKI_TYPE_OF(Arguments)(), &arguments);                                                        \
        kumiki_create(KUMIKI_TYPE_OF(Answer)(), &answer);                                                              \
        kumiki_decode(encoded, KUMIKI_TYPE_OF(Arguments), &arguments);                                                 \
        function(cx, &arguments, &answer);                                                                             \
        KumikiStatus status =                                                                                          \
            kumiki_status ? kumiki_status : kumiki_write_value(out, KUMIKI_TYPE_OF(Answer), &answer);                  \
        kumiki_free(Arguments, &arguments);                                                                            \
        kumiki_free(Answer, &answer);                                                                                  \
        kumiki_status = outer;                                                                                         \
        return status;                                                                                                 \
    }                                                                                                                  \
    KUMIKI_REGISTER_SERVICE(function, #function, false, Arguments, Answer, kumiki_code_##function)                     \
    static void function(KumikiContext *cx KUMIKI_UNUSED, const Arguments *arguments KUMIKI_UNUSED, Answer *answer)

KUMIKI_FUNCTION bool kumiki_call(KumikiContext *cx, const KumikiService *service, const void *arguments, void *answer) {
    KumikiString sent = {0}, received = {0};
    kumiki_create(service->answer(), answer);
    KumikiStatus status = kumiki_write_value(kumiki_sink(&sent), service->arguments, arguments);
    if (status == KUMIKI_STATUS_OK) {
        status =
            kumiki_engine.services->call(cx, service->id, kumiki_bytes(sent.text, sent.len), kumiki_sink(&received));
        kumiki_check_at(cx, status, "", 0);
    } else {
        kumiki_status = status;
    }
    kumiki_decode(kumiki_bytes(received.text, received.len), service->answer, answer);
    free(sent.text);
    free(received.text);
    return status == KUMIKI_STATUS_OK;
}

// Declares `bool function(cx, &arguments, &answer)`, which calls another plugin's service. The caller owns the answer.
#define KUMIKI_SERVICE_VIEW(function, name, Arguments, Answer)                                                         \
    KUMIKI_REGISTER_SERVICE(function, name, true, Arguments, Answer, NULL)                                             \
    KUMIKI_FUNCTION bool function(KumikiContext *cx, const Arguments *arguments, Answer *answer) {                     \
        return kumiki_call(cx, &kumiki_service_##function, arguments, answer);                                         \
    }                                                                                                                  \
    struct KumikiSemicolon

KUMIKI_FUNCTION void kumiki_play(KumikiContext *cx, const KumikiRoutine *effect, const void *state) {
    KumikiString encoded = {0};
    if (kumiki_write_value(kumiki_sink(&encoded), effect->arguments, state) == KUMIKI_STATUS_OK) {
        kumiki_engine.routines->play(cx, cx->layer, effect->id, kumiki_bytes(encoded.text, encoded.len));
    } else {
        kumiki_status = KUMIKI_STATUS_FAILED;
    }
    free(encoded.text);
}

// Declares `function(cx, &state)`, which plays an effect. The body gets its own copy of the struct `state` and a
// `canvas` in each frame, on any thread, until it returns false.
#define KUMIKI_EFFECT(function, State)                                                                                 \
    static bool kumiki_effect_##function(State *state, KumikiCanvas *canvas);                                          \
    static KumikiStatus kumiki_advance_##function(void *state, KumikiCanvas *canvas) {                                 \
        return kumiki_effect_##function(state, canvas) ? KUMIKI_STATUS_OK : KUMIKI_STATUS_FINISHED;                    \
    }                                                                                                                  \
    static KumikiStatus kumiki_end_##function(void *state) {                                                           \
        kumiki_free(State, state);                                                                                     \
        free(state);                                                                                                   \
        return KUMIKI_STATUS_OK;                                                                                       \
    }                                                                                                                  \
    static KumikiStatus kumiki_begin_##function(KumikiBytes encoded, KumikiTask *out) {                                \
        static const KumikiEffectCode code = {kumiki_end_##function, kumiki_advance_##function};                       \
        *out = (KumikiTask){kumiki_reallocate(NULL, sizeof(State)), &code};                                            \
        kumiki_create(KUMIKI_TYPE_OF(State)(), out->state);                                                            \
        kumiki_decode(encoded, KUMIKI_TYPE_OF(State), out->state);                                                     \
        return KUMIKI_STATUS_OK;                                                                                       \
    }                                                                                                                  \
    static KumikiRoutine kumiki_routine_##function = {                                                                 \
        .entry = {.name = #function, .file = __FILE__, .line = __LINE__},                                              \
        .is_effect = true,                                                                                             \
        .arguments = KUMIKI_TYPE_OF(State),                                                                            \
        .create = kumiki_begin_##function};                                                                            \
    KUMIKI_AT_LOAD(function, kumiki_register(&kumiki_registry.routines, &kumiki_routine_##function.entry))             \
    KUMIKI_FUNCTION void function(KumikiContext *cx, const State *state) {                                             \
        kumiki_play(cx, &kumiki_routine_##function, state);                                                            \
    }                                                                                                                  \
    static bool kumiki_effect_##function(State *state, KumikiCanvas *canvas)

#endif
