#include <kumiki/plugin.hpp>

using namespace kumiki;

KUMIKI_PLUGIN(NAME);

// Give it to an object in a scene with `NAME.Counter = {}`.
struct Counter {
    int count = 0;

    void update() {
        // Edit this while `kumiki dev` runs. The count is kept.
        count += 1;
    }
};
KUMIKI_BEHAVIOR(Counter, count);
