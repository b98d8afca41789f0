// Borrowing data, running queries, and updating a batch of behaviors.
#ifndef KUMIKI_CORE_ACCESS_H
#define KUMIKI_CORE_ACCESS_H

#include "entry.h"

#define KUMIKI_RESOURCES KUMIKI_ACCESS_RESOURCES
#define KUMIKI_PARAMETER_LIMIT 16

// Takes a type's fast borrow, or returns null if the engine must be called instead.
KUMIKI_INLINE void *kumiki_try_fast_borrow(KumikiContext *cx, KumikiAccess *access, size_t size, KumikiObject object,
                                           uint8_t mode, uint8_t origin) {
    uint32_t index = (uint32_t)object;
    if (!KUMIKI_LIKELY(index < cx->slot_count)) {
        return NULL;
    }
    KumikiSlot slot = cx->slots[index];
    if (!KUMIKI_LIKELY(slot.generation == object >> 32 && slot.table < access->column_count)) {
        return NULL;
    }
    KumikiColumn *column = (KumikiColumn *)&access->columns[slot.table];
    if (!KUMIKI_LIKELY((column->open & mode) && access->fast_borrow_call_id != cx->call_id)) {
        return NULL;
    }
    KumikiBorrow borrow = {index, mode, origin};
    uint8_t *value = column->data + slot.row * size;
    access->fast_borrow_call_id = cx->call_id;
    access->fast_borrow = borrow;
    if (mode == KUMIKI_ACCESS_WRITE) {
        column->written = access->written = true;
    }
    if (!value) {
        __builtin_unreachable();
    }
    return value;
}

// A query, at one of its chunks. `columns` has a pointer for each parameter: to the chunk's first component, or to a
// resource.
typedef struct KumikiQuery {
    uint32_t len;
    const KumikiObject *objects;
    uint8_t *columns[KUMIKI_PARAMETER_LIMIT];
    const KumikiUse *uses;
    size_t use_count;
    KumikiChunkSlice chunks;
} KumikiQuery;

// Borrows all that `uses` lists, until the callback ends. Without a component, there is one chunk of one row.
KUMIKI_FUNCTION KumikiStatus kumiki_open_query(KumikiContext *cx, KumikiLayer layer, const KumikiUse *uses,
                                               size_t count, KumikiQuery *query) {
    static const KumikiObject no_object = 0;
    static const KumikiChunk one_row = {1, &no_object, NULL};
    KumikiTerm terms[KUMIKI_PARAMETER_LIMIT];
    KumikiTermSlice all = {terms, 0};
    KumikiMatches matches = {{&one_row, 1}, {NULL, 0}};
    KumikiStatus status = KUMIKI_STATUS_OK;
    memset(query, 0, sizeof *query);
    for (size_t index = 0; index < count && status == KUMIKI_STATUS_OK; index++) {
        KumikiUse use = uses[index];
        if (kumiki_is_used_as(use, KUMIKI_IS_COMPONENT)) {
            KumikiTerm term = {use.data->binding.id, use.mode, use.presence};
            terms[all.len++] = term;
        } else if (use.data) {
            status = kumiki_engine.data_access->borrow(cx, use.data->binding.id, KUMIKI_RESOURCES, use.mode,
                                                       KUMIKI_ACCESS_BY_ARGUMENT, &query->columns[index]);
        }
    }
    if (all.len && status == KUMIKI_STATUS_OK) {
        status = kumiki_engine.data_access->query(cx, all, layer, &matches);
    }
    query->uses = uses;
    query->use_count = count;
    query->chunks = matches.chunks;
    query->chunks.len *= status == KUMIKI_STATUS_OK;
    return status;
}

KUMIKI_FUNCTION bool kumiki_next_chunk(KumikiQuery *query) {
    if (!query->chunks.len) {
        return false;
    }
    KumikiChunk chunk = *query->chunks.start++;
    query->chunks.len--;
    query->len = chunk.len;
    query->objects = chunk.objects;
    for (size_t index = 0; chunk.columns && index < query->use_count; index++) {
        if (kumiki_is_used_as(query->uses[index], KUMIKI_IS_COMPONENT)) {
            query->columns[index] = *chunk.columns++;
        }
    }
    return true;
}

// Calls `update` for each behavior in a batch, as `KumikiUpdateBatch` requires.
KUMIKI_INLINE KumikiStatus kumiki_run_batch(KumikiContext *cx, uint8_t *data, KumikiAccess *access, size_t size,
                                            KumikiCallbackCode update) {
    KumikiUpdateBatch *batch = (KumikiUpdateBatch *)(void *)data;
    KumikiUpdateEntry *next = batch->next;
    uint32_t kind = next->kind;
    do {
        KumikiBorrow self = {next->object_index, KUMIKI_ACCESS_WRITE, KUMIKI_ACCESS_BY_SELF};
        __atomic_store_n(&batch->next, ++next, __ATOMIC_RELAXED);
        KumikiSlot slot = cx->slots[self.object_index];
        const KumikiColumn *column = &access->columns[slot.table];
        if (KUMIKI_LIKELY(column->running)) {
            uint8_t *behavior = column->data + slot.row * size;
            access->fast_borrow_call_id = ++cx->call_id;
            access->fast_borrow = self;
            KumikiStatus status = update(cx, (uint64_t)slot.generation << 32 | self.object_index, behavior);
            if (!KUMIKI_LIKELY(status == KUMIKI_STATUS_OK && !cx->ends_batch)) {
                return status == KUMIKI_STATUS_OK ? KUMIKI_STATUS_INTERRUPTED : status;
            }
        }
    } while (next != batch->end && next->kind == kind);
    return KUMIKI_STATUS_OK;
}

#endif
