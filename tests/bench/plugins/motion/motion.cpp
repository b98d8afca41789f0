// The processor and the behavior of src/lib.rs, in C++.
#include <kumiki/plugin.hpp>

using namespace kumiki;

KUMIKI_PLUGIN(motion_cpp);

struct Velocity {
    Vec3 linear;
};
KUMIKI_COMPONENT(Velocity, linear);

static void drift(Context cx, Transform &transform, const Velocity &velocity) {
    transform.position += velocity.linear * cx.delta();
}
KUMIKI_PROCESSOR(drift);

struct Mover {
    Vec3 velocity;

    void update(Context cx, Object me) const { cx.get_mut<Transform>(me)->position += velocity * cx.delta(); }
};
KUMIKI_BEHAVIOR(Mover, velocity);

struct Spawner {
    uint32_t drifters = 0, movers = 0;
    Vec3 velocity;

    void start(Context cx, Object me) const {
        for (uint32_t index = 0; index < drifters; index++) {
            cx.spawn(cx.layer_of(me), "", Transform{}, Velocity{velocity});
        }
        for (uint32_t index = 0; index < movers; index++) {
            cx.spawn(cx.layer_of(me), "", Transform{}, Mover{velocity});
        }
    }
};
KUMIKI_BEHAVIOR(Spawner, drifters, movers, velocity);
