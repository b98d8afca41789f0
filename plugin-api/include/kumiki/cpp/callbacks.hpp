// Behaviors, processors, handlers and hooks in C++. The engine supplies their parameters by type, in any order.
#ifndef KUMIKI_CPP_CALLBACKS_HPP
#define KUMIKI_CPP_CALLBACKS_HPP

#include "context.hpp"

namespace kumiki::detail {

template <class T, auto method>
[[gnu::always_inline]] inline KumikiStatus run_method(KumikiContext *cx, KumikiObject me, uint8_t *self) {
    invoke(
        typename Signature<decltype(method)>::Parameters{},
        {cx, {me}, nullptr, Registered<T>::declared.location}, [self](auto &&...all) __attribute__((always_inline)) {
            (Stored<T>::at(self).*method)(all...);
        });
    return KUMIKI_STATUS_OK;
}

template <class T, auto method, bool is_batch>
KumikiStatus behavior_code(KumikiContext *cx, KumikiObject me, uint8_t *data) {
    return contain(Registered<T>::declared.location, [=] {
        if constexpr (is_batch) {
            return kumiki_run_batch(cx, data, data_of<T>().binding.write, sizeof(Stored<T>), run_method<T, method>);
        } else {
            return run_method<T, method>(cx, me, data);
        }
    });
}

template <class T> bool add_behavior() {
    KumikiCallbackCode *code = data_of<T>().lifecycle;
    *code = kumiki_do_nothing;
#define KUMIKI_METHOD(method, is_batch)                                                                                \
    constexpr bool has_##method = requires { requires std::is_member_function_pointer_v<decltype(&T::method)>; };      \
    if constexpr (has_##method) {                                                                                      \
        *code = behavior_code<T, &T::method, is_batch>;                                                                \
    }                                                                                                                  \
    code++
    KUMIKI_METHOD(start, false);
    KUMIKI_METHOD(update, true);
    KUMIKI_METHOD(late_update, true);
    KUMIKI_METHOD(stop, false);
    KUMIKI_METHOD(enabled, false);
    KUMIKI_METHOD(disabled, false);
    KUMIKI_METHOD(reloaded, false);
    KUMIKI_METHOD(restored, false);
#undef KUMIKI_METHOD
    static_assert(has_start || has_update || has_late_update || has_stop || has_enabled || has_disabled ||
                      has_reloaded || has_restored,
                  "a behavior needs a public method such as `start` or `update`");
    return true;
}

template <auto function, KumikiTrigger trigger, class... P> bool add_callback(List<P...>, KumikiEntry entry) {
    static const KumikiUse uses[] = {Parameter<P>::use()..., {}};
    static KumikiCallback callback;
    KumikiCallbackCode code = [](KumikiContext *cx, [[maybe_unused]] KumikiObject me, [[maybe_unused]] uint8_t *data) {
        Location at = {callback.entry.file, callback.entry.line};
        auto call = [](auto &&...all) { function(all...); };
        return contain(at, [&] {
            if constexpr (trigger == KUMIKI_IS_PROCESSOR) {
                run_query(List<P...>{}, Context(cx), cx, {cx->layer}, at, call);
            } else {
                invoke(List<P...>{}, {cx, {me}, data, at}, call);
            }
        });
    };
    if (!callback.code) {
        bool takes_object = ((std::is_same_v<P, Object> || std::is_pointer_v<P>) || ...);
        callback = {entry, trigger, code, uses, sizeof...(P), takes_object};
    }
    return kumiki_register(&kumiki_registry.callbacks, &callback.entry);
}

} // namespace kumiki::detail

// Names the fields of a class with methods such as `start` and `update`.
#define KUMIKI_BEHAVIOR(T, ...)                                                                                        \
    KUMIKI_COMPONENT(T, __VA_ARGS__);                                                                                  \
    [[maybe_unused]] static const bool kumiki_behavior_##T = ::kumiki::detail::add_behavior<T>()

#define KUMIKI_CALLBACK(function, trigger)                                                                             \
    [[maybe_unused]] static const bool kumiki_callback_##function =                                                    \
        ::kumiki::detail::add_callback<function, KUMIKI_IS_##trigger>(                                                 \
            ::kumiki::detail::Signature<decltype(function)>::Parameters{}, {#function, __FILE__, __LINE__})

// Each follows its function. A processor runs for each object that has its components, or once if it takes none.
#define KUMIKI_PROCESSOR(function) KUMIKI_CALLBACK(function, PROCESSOR)
#define KUMIKI_HANDLER(function) KUMIKI_CALLBACK(function, HANDLER)
#define KUMIKI_ON_ADD(function) KUMIKI_CALLBACK(function, ON_ADD)
#define KUMIKI_ON_REMOVE(function) KUMIKI_CALLBACK(function, ON_REMOVE)

#endif
