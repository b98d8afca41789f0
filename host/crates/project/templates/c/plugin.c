#include <kumiki/plugin.h>

KUMIKI_PLUGIN(NAME);

// Give it to an object in a scene with `NAME.Counter = {}`.
KUMIKI_BEHAVIOR(Counter, (int32_t, count));

KUMIKI_ON(Counter, update) {
    // Edit this while `kumiki dev` runs. The count is kept.
    self->count += 1;
}
