// A callback's access to the world. All else is in `kumiki_engine`, which has each table of <kumiki.h>.
#ifndef KUMIKI_CPP_CONTEXT_HPP
#define KUMIKI_CPP_CONTEXT_HPP

#include "parameters.hpp"

namespace kumiki {

// This frame's input. A control is a `Key`, a `MouseButton`, a `PadButton`, or the name of an action in `kumiki.toml`.
struct Input {
    KumikiContext *cx;
    KumikiSource source = KUMIKI_SOURCE_ALL;

    template <class Control> KumikiButtonState state(Control control) const {
        if constexpr (std::is_enum_v<Control>) {
            return kumiki_engine.controls->button(cx, source, static_cast<uint16_t>(control));
        } else {
            return kumiki_engine.controls->action(cx, source, detail::str(control));
        }
    }

    bool held(auto control) const { return state(control).held; }
    bool pressed(auto control) const { return state(control).pressed; }
    bool released(auto control) const { return state(control).released; }
    float strength(auto control) const { return state(control).strength; }
    float axis(auto negative, auto positive) const { return strength(positive) - strength(negative); }

    Vec2 axis_2d(std::string_view name) const {
        return std::bit_cast<Vec2>(kumiki_engine.controls->axis(cx, source, detail::str(name)));
    }

    // Only the input of one gamepad.
    Input pad(uint32_t number) const { return {cx, KUMIKI_SOURCE_KEYBOARD + 1 + number}; }
    Vec2 cursor() const { return std::bit_cast<Vec2>(kumiki_engine.frame->input(cx)->cursor); }
    Vec2 mouse_motion() const { return std::bit_cast<Vec2>(kumiki_engine.frame->input(cx)->mouse_motion); }
    Vec2 scroll() const { return std::bit_cast<Vec2>(kumiki_engine.frame->input(cx)->scroll); }
};

namespace detail {
template <auto function> struct Routine;
}

// Its methods do what those of a Rust plugin's `Context` do. It cannot outlive the callback.
class Context {
  public:
    KumikiContext *raw;

    explicit Context(KumikiContext *raw) : raw(raw), timestep(raw->delta) {}

    // Throws unless one of the engine's functions has succeeded.
    void check(KumikiStatus status, Location at = {}) const { detail::check(raw, status, at); }

    float delta() const { return timestep; }
    double time() const { return kumiki_engine.frame->time(raw).layer_seconds; }
    uint64_t frame() const { return kumiki_engine.frame->time(raw).frame; }
    Input input() const { return {raw}; }
    Layer layer() const { return {raw->layer}; }

    // From `low` up to `high`, as the game's seed decides.
    float random(float low = 0, float high = 1) const {
        return low + (high - low) * static_cast<float>(kumiki_engine.frame->random(raw) >> 40) * 0x1p-24F;
    }

    template <class T> [[gnu::always_inline]] Ref<const T> get(Object object, Location at = {}) const {
        return {raw, object, KUMIKI_ACCESS_BY_GUARD, false, at};
    }

    template <class T> [[gnu::always_inline]] Ref<T> get_mut(Object object, Location at = {}) const {
        return {raw, object, KUMIKI_ACCESS_BY_GUARD, false, at};
    }

    template <class T> Ref<const T> resource(Location at = {}) const { return get<T>({KUMIKI_RESOURCES}, at); }
    template <class T> Ref<T> resource_mut(Location at = {}) const { return get_mut<T>({KUMIKI_RESOURCES}, at); }

    template <class T> bool has(Object object) const {
        return kumiki_engine.data_access->has(raw, id<T>(), object.bits, false);
    }

    // Calls `function` as a processor would be, for the objects of every layer. They stay borrowed until the callback
    // ends.
    template <class F> void each(F function, Location at = {}) const {
        detail::run_query(typename detail::Signature<F>::Parameters{}, *this, raw, {}, at, function);
    }

    template <class... T> void add(Object object, T... components) const {
        (kumiki_engine.data_access->add(raw, object.bits, detail::item(store(components))), ...);
    }

    template <class T> void remove(Object object) const {
        kumiki_engine.data_access->remove(raw, id<T>(), object.bits);
    }

    template <class T> void set_enabled(Object object, bool is_enabled) const {
        kumiki_engine.data_access->set_enabled(raw, id<T>(), object.bits, is_enabled);
    }

    // Runs `change`, which takes a component or a resource, at the commit. It must not capture by reference.
    template <class F> void patch(Object object, F change, Location at = {}) const {
        send_patch(object, change, at, typename detail::Signature<F>::Parameters{});
    }

    template <class F> void patch_resource(F change, Location at = {}) const { patch({KUMIKI_RESOURCES}, change, at); }

    template <class T> void send(Object object, T message) const {
        kumiki_engine.data_access->send(raw, object.bits, detail::item(store(message)));
    }

    template <class T> void broadcast(T message) const {
        kumiki_engine.data_access->broadcast(raw, detail::item(store(message)));
    }

    template <class... T> Object spawn(Layer in, std::string_view name, T... components) const {
        return {with_items([&](auto all) { return kumiki_engine.objects->spawn(raw, in.bits, detail::str(name), all); },
                           store(components)...)};
    }

    template <class... T> Object spawn_prefab(Layer in, Asset prefab, T... overrides) const {
        return {with_items([&](auto all) { return kumiki_engine.assets->spawn_prefab(raw, in.bits, prefab.id, all); },
                           store(overrides)...)};
    }

    bool destroy(Object object) const { return kumiki_engine.objects->destroy(raw, object.bits); }
    bool is_alive(Object object) const { return kumiki_engine.objects->is(raw, object.bits, KUMIKI_OBJECTS_ALIVE); }
    void set_active(Object object, bool is_on) const { kumiki_engine.objects->set_active(raw, object.bits, is_on); }
    void set_parent(Object object, Object to) const { kumiki_engine.objects->set_parent(raw, object.bits, to.bits); }
    Object find(std::string_view name) const { return {kumiki_engine.objects->find(raw, detail::str(name))}; }
    Layer find_layer(std::string_view name) const { return {kumiki_engine.layers->find(raw, detail::str(name))}; }
    Object parent(Object object) const { return relative(object, KUMIKI_OBJECTS_PARENT); }

    std::vector<Object> children(Object object) const {
        std::vector<Object> all;
        for (Object child = relative(object, KUMIKI_OBJECTS_FIRST_CHILD); child;) {
            all.push_back(child);
            child = relative(child, KUMIKI_OBJECTS_NEXT_SIBLING);
        }
        return all;
    }

    std::string name(Object object, Location at = {}) const {
        std::string text;
        check(kumiki_engine.objects->name(raw, object.bits, detail::sink(text)), at);
        return text;
    }

    Layer layer_of(Object object, Location at = {}) const {
        Layer found;
        check(kumiki_engine.objects->layer_of(raw, object.bits, &found.bits), at);
        return found;
    }

    Transform world_transform(Object object, Location at = {}) const {
        KumikiTransform transform = {};
        float matrix[16];
        check(kumiki_engine.objects->world_transform(raw, object.bits, &transform, matrix), at);
        return std::bit_cast<Transform>(transform);
    }

    // Reads a data file, or what an importer has made of one.
    template <class T> T data(Asset file) const {
        std::string encoded;
        auto schema = [](KumikiSink out) { kumiki_put_schema(out, detail::type_of<T>); };
        kumiki_engine.assets->data(raw, file.id, schema, detail::sink(encoded));
        return detail::decode<T>(detail::bytes(encoded));
    }

    Voice play_sound(Asset file, float volume = 1, float pitch = 1) const {
        KumikiPlaying playing = {file.id, volume, pitch, 0, 0, 0, 0, false, false};
        return {kumiki_engine.sounds->play(raw, raw->layer, &playing)};
    }

    // Starts a coroutine on an object: `cx.start<fade>(me, 2.0F)`.
    template <auto coroutine, class... A> Coroutine start(Object object, A &&...arguments) const {
        static_assert(!detail::Routine<coroutine>::is_effect, "an effect is started with `play`");
        auto [routine, encoded] = detail::Routine<coroutine>::call(std::forward<A>(arguments)...);
        return {kumiki_engine.routines->start(raw, object.bits, *routine, detail::bytes(encoded))};
    }

    // Plays an effect in the running layer: `cx.play<spark>(position)`.
    template <auto effect, class... A> void play(A &&...arguments) const {
        static_assert(detail::Routine<effect>::is_effect, "a coroutine is started with `start`");
        auto [routine, encoded] = detail::Routine<effect>::call(std::forward<A>(arguments)...);
        kumiki_engine.routines->play(raw, raw->layer, *routine, detail::bytes(encoded));
    }

    void stop(Coroutine coroutine) const { kumiki_engine.routines->stop(raw, coroutine.bits); }
    void restart(Coroutine coroutine) const { kumiki_engine.restarts->restart(raw, coroutine.bits); }
    bool is_held(Coroutine coroutine) const { return kumiki_engine.restarts->is_held(raw, coroutine.bits); }

    bool is_running(Coroutine coroutine) const {
        return kumiki_engine.routines->state(raw, coroutine.bits) == KUMIKI_ROUTINES_RUNNING;
    }

    void change_scene(std::string_view name) const { kumiki_engine.layers->change_scene(raw, detail::str(name)); }
    void save(std::string_view name) const { kumiki_engine.saves->save(raw, detail::str(name)); }
    void load(std::string_view name) const { kumiki_engine.saves->load(raw, detail::str(name)); }
    void quit() const { kumiki_engine.frame->quit(raw); }

  private:
    float timestep;

    template <class T> static uint32_t id() { return detail::data_of<T>().binding.id; }
    template <class T> static detail::Stored<T> store(T &value) { return detail::Stored<T>::make(std::move(value)); }

    template <class... T> static KumikiObject with_items(auto spawn, detail::Stored<T>... stored) {
        KumikiItem items[] = {detail::item(std::move(stored))..., {}};
        return spawn(KumikiItemSlice{items, sizeof...(T)});
    }

    Object relative(Object object, uint32_t relation) const {
        return {kumiki_engine.objects->relative(raw, object.bits, relation)};
    }

    template <class F, class T> void send_patch(Object object, F &change, Location at, detail::List<T &>) const {
        struct Patch {
            F change;
            Location at;
        };
        using Stored = detail::Stored<Patch>;
        auto run = [](uint8_t *closure, uint8_t *target) {
            Patch &patch = Stored::at(closure);
            KumikiStatus status = detail::contain(patch.at, [&] { patch.change(detail::Stored<T>::at(target)); });
            Stored::drop(closure);
            return status;
        };
        static const KumikiPatchCode code = {sizeof(Stored), alignof(Stored), run, Stored::drop};
        Stored stored = Stored::make(Patch{std::move(change), at});
        kumiki_engine.data_access->patch(raw, id<T>(), object.bits, reinterpret_cast<uint8_t *>(&stored), &code);
    }
};

} // namespace kumiki

#endif
