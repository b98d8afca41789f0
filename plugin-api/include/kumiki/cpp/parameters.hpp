// Calls a function with what its parameters' types ask for.
#ifndef KUMIKI_CPP_PARAMETERS_HPP
#define KUMIKI_CPP_PARAMETERS_HPP

#include <tuple>

#include "data.hpp"

namespace kumiki {

// As parameters of a processor, these only choose its objects.
template <class T> struct With {};
template <class T> struct Without {};

class Context;

namespace detail {

template <class... T> struct List {};

template <class F> struct Signature : Signature<decltype(&F::operator())> {};
template <class R, bool is_noexcept, class... A> struct Signature<R(A...) noexcept(is_noexcept)> {
    using Result = R;
    using Parameters = List<A...>;
};
template <class R, bool is_noexcept, class... A>
struct Signature<R(A...) const noexcept(is_noexcept)> : Signature<R(A...)> {};
template <class F> struct Signature<F *> : Signature<F> {};
template <class F, class Owner> struct Signature<F Owner::*> : Signature<F> {};

struct Call {
    KumikiContext *cx;
    Object me;
    uint8_t *message;
    Location at;
};

// A parameter is made of a `Call`, and `get` then gives its value. For a row of a query, `of_row` does.
template <class P> struct Parameter {
    static_assert(sizeof(P *) == 0, "a parameter is a Context, an Object, a reference to a component, a resource or a "
                                    "message, a pointer to a component that may be missing, With<T> or Without<T>");
};

template <class P>
requires std::is_same_v<std::remove_cv_t<P>, Context>
struct Parameter<P> {
    const Call &call;

    P get() const { return P(call.cx); }
    static KumikiUse use() { return {}; }
    static P of_row(const P &cx, const KumikiObject *, uint8_t *, size_t) { return cx; }
};

template <> struct Parameter<const Context &> : Parameter<const Context> {};

template <> struct Parameter<Object> {
    const Call &call;

    Object get() const { return call.me; }
    static KumikiUse use() { return {}; }
    static Object of_row(const Context &, const KumikiObject *objects, uint8_t *, size_t row) { return {objects[row]}; }
};

template <class T> struct Column {
    using Stored = detail::Stored<std::remove_const_t<T>>;

    static KumikiUse use() { return {&data_of<T>(), mode_of<T>, KUMIKI_DATA_REQUIRED}; }

    [[gnu::always_inline]] static T &of_row(const Context &, const KumikiObject *, uint8_t *column, size_t row) {
        return Stored::at(column + (role_of<T> == KUMIKI_IS_COMPONENT ? row * sizeof(Stored) : 0));
    }
};

template <class T>
concept Message = requires {
    kumiki_declaration(Tag<std::remove_const_t<T>>{});
}
&&role_of<T> == KUMIKI_IS_MESSAGE;

template <class T> struct Parameter<T &> : Column<T> {
    Ref<T> value;

    [[gnu::always_inline]] explicit Parameter(const Call &call)
        : value(call.cx, role_of<T> == KUMIKI_IS_COMPONENT ? call.me : Object{KUMIKI_RESOURCES},
                KUMIKI_ACCESS_BY_ARGUMENT, false, call.at) {}
    T &get() const { return *value; }
};

template <Message T> struct Parameter<T &> : Column<T> {
    uint8_t *message;

    explicit Parameter(const Call &call) : message(call.message) {
        if (!message) {
            throw Error("only a handler can take a message", KUMIKI_STATUS_FAILED, call.at);
        }
    }
    T &get() const { return Column<T>::Stored::at(message); }
};

template <class T> struct Parameter<T *> {
    Ref<T> value;

    explicit Parameter(const Call &call) : value(call.cx, call.me, KUMIKI_ACCESS_BY_ARGUMENT, true, call.at) {}
    T *get() const { return value ? &*value : nullptr; }
    static KumikiUse use() { return {&data_of<T>(), mode_of<T>, KUMIKI_DATA_OPTIONAL}; }

    static T *of_row(const Context &cx, const KumikiObject *objects, uint8_t *column, size_t row) {
        return column ? &Column<T>::of_row(cx, objects, column, row) : nullptr;
    }
};

template <class T> struct Parameter<With<T>> {
    static KumikiUse use() { return {&data_of<T>(), 0, KUMIKI_DATA_REQUIRED}; }
    static With<T> of_row(const Context &, const KumikiObject *, uint8_t *, size_t) { return {}; }
};

template <class T> struct Parameter<Without<T>> {
    static KumikiUse use() { return {&data_of<T>(), 0, KUMIKI_DATA_EXCLUDED}; }
    static Without<T> of_row(const Context &, const KumikiObject *, uint8_t *, size_t) { return {}; }
};

// The borrows last until `function` returns.
template <class... P, class F> [[gnu::always_inline]] inline auto invoke(List<P...>, const Call &call, F &&function) {
    return function(Parameter<P>{call}.get()...);
}

template <class... P, class F, size_t... index>
void run_query(List<P...>, const Context &cx, KumikiContext *raw, Layer layer, Location at, F &&function,
               std::index_sequence<index...>) {
    static_assert(sizeof...(P) <= KUMIKI_PARAMETER_LIMIT, "a callback has 16 parameters at most");
    const KumikiUse uses[] = {Parameter<P>::use()..., {}};
    KumikiQuery query;
    check(raw, kumiki_open_query(raw, layer.bits, uses, sizeof...(P), &query), at);
    // Copies cannot be changed by the function's writes, so they stay in registers.
    [[maybe_unused]] const std::conditional_t<sizeof(F) != 0, Context, F> context = cx;
    while (kumiki_next_chunk(&query)) {
        [[maybe_unused]] uint8_t *const columns[] = {query.columns[index]..., nullptr};
        [[maybe_unused]] const KumikiObject *objects = query.objects;
        for (size_t row = 0, len = query.len; row < len; row++) {
            function(Parameter<P>::of_row(context, objects, columns[index], row)...);
        }
    }
}

template <class... P, class F>
void run_query(List<P...> list, const Context &cx, KumikiContext *raw, Layer layer, Location at, F &&function) {
    run_query(list, cx, raw, layer, at, function, std::index_sequence_for<P...>{});
}

// The arguments of a service, a coroutine or an effect as a record. `Declared::names` has their names.
template <class Declared, class... A> struct Arguments {
    static_assert(sizeof...(A) + 1 == std::size(Declared::names), "give a name for each of the function's parameters");
    std::tuple<A...> values;

    friend KumikiType kumiki_describe(Tag<Arguments>) {
        Arguments probe;
        size_t index = 0;
        auto member = [&]<class T>(T &value) -> KumikiMember {
            return {Declared::names[index++], type_of<T>,
                    reinterpret_cast<char *>(&value) - reinterpret_cast<char *>(&probe)};
        };
        auto members = std::apply([&](A &...all) { return std::tuple{member(all)...}; }, probe.values);
        return std::apply([](auto... all) { return with_members<Arguments>(KUMIKI_KIND_RECORD, "", all...); }, members);
    }
};

template <class Declared, class... A> Arguments<Declared, std::remove_cvref_t<A>...> arguments_of(List<A...>);

} // namespace detail
} // namespace kumiki

#define KUMIKI_QUOTE(unused, name) #name,

// The members that `Arguments` and a registration need.
#define KUMIKI_NAMED(full_name, ...)                                                                                   \
    static constexpr const char *name = full_name;                                                                     \
    static constexpr const char *names[] = {KUMIKI_EACH(KUMIKI_QUOTE, , __VA_ARGS__) nullptr};                         \
    static constexpr ::kumiki::Location location = {__FILE__, __LINE__};

#endif
