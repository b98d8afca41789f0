// Offering and calling services in C++.
#ifndef KUMIKI_CPP_SERVICES_HPP
#define KUMIKI_CPP_SERVICES_HPP

#include "context.hpp"

namespace kumiki::detail {

template <class Declared, class Answer, class First, class... A> bool add_service(List<First, A...>) {
    static_assert(std::is_same_v<std::remove_cvref_t<First>, Context>, "a service's first parameter is a Context");
    using Record = decltype(arguments_of<Declared>(List<A...>{}));
    auto serve = [](KumikiContext *cx, KumikiBytes encoded, KumikiSink out) {
        return contain(Declared::location, [&] {
            auto call = [&](auto &&...all) { return Declared::callee(Context(cx), std::move(all)...); };
            Answer answer = std::apply(call, decode<Record>(encoded).values);
            return kumiki_write_value(out, type_of<Answer>, &answer);
        });
    };
    static KumikiService service = {
        {Declared::name, Declared::location.file, Declared::location.line}, type_of<Record>, type_of<Answer>, serve};
    return kumiki_register(&kumiki_registry.services, &service.entry);
}

// It is registered only if it is called.
template <class Declared, class Function> struct ServiceView;
template <class Declared, class Answer, class... A> struct ServiceView<Declared, Answer(A...)> {
    using Record = decltype(arguments_of<Declared>(List<A...>{}));
    static constinit inline KumikiService service = {};

    static bool add() {
        KumikiEntry entry = {Declared::name, Declared::location.file, Declared::location.line, true};
        service = {entry, type_of<Record>, type_of<Answer>, nullptr};
        return kumiki_register(&kumiki_registry.services, &service.entry);
    }

    static inline const bool is_added = add();

    Answer operator()(Context cx, A... arguments, Location at = {}) const {
        (void)&is_added;
        std::string sent = encode(Record{{std::move(arguments)...}}), answer;
        cx.check(kumiki_engine.services->call(cx.raw, service.id, bytes(sent), sink(answer)), at);
        return decode<Answer>(bytes(answer));
    }
};

} // namespace kumiki::detail

// Follows a function that takes a `Context`, only reads, and returns a field. It names the further parameters.
#define KUMIKI_SERVICE(function, ...)                                                                                  \
    struct KumikiService_##function {                                                                                  \
        KUMIKI_NAMED(#function, __VA_ARGS__)                                                                           \
        static constexpr auto callee = function;                                                                       \
    };                                                                                                                 \
    [[maybe_unused]] static const bool kumiki_service_##function =                                                     \
        ::kumiki::detail::add_service<KumikiService_##function,                                                        \
                                      ::kumiki::detail::Signature<decltype(function)>::Result>(                        \
            ::kumiki::detail::Signature<decltype(function)>::Parameters{})

// Declares `function(cx, ...)`, which calls another plugin's service. Its type is in parentheses:
// `KUMIKI_SERVICE_VIEW(height, "terrain.height", (float(float, float)), x, z);`
#define KUMIKI_SERVICE_VIEW(function, full_name, type, ...)                                                            \
    struct KumikiService_##function {                                                                                  \
        KUMIKI_NAMED(full_name, __VA_ARGS__)                                                                           \
    };                                                                                                                 \
    inline constexpr ::kumiki::detail::ServiceView<KumikiService_##function, KUMIKI_SCAN_0 type> function

#endif
