// Declaring components, resources and messages in C++, and borrowing them.
#ifndef KUMIKI_CPP_DATA_HPP
#define KUMIKI_CPP_DATA_HPP

#include "errors.hpp"

namespace kumiki {
namespace detail {

struct Declaration {
    KumikiRole role;
    const char *name;
    bool is_view;
    Location location;
};

template <class T> constexpr Declaration declaration_of() {
    if constexpr (requires { kumiki_declaration(Tag<T>{}); }) {
        return kumiki_declaration(Tag<T>{});
    } else {
        static_assert(sizeof(T) == 0, "the engine does not know this type; declare it with KUMIKI_COMPONENT, "
                                      "KUMIKI_BEHAVIOR, KUMIKI_RESOURCE, KUMIKI_MESSAGE or KUMIKI_VIEW");
        return {};
    }
}

template <class T> constexpr KumikiRole role_of = declaration_of<std::remove_const_t<T>>().role;

// The engine moves values by copying their bytes, which a `std::string` does not survive. So it gets a pointer to any
// value that is not trivially copyable.
template <class T> struct Stored {
    static constexpr bool is_boxed = !std::is_trivially_copyable_v<T>;
    std::conditional_t<is_boxed, T *, T> value;

    template <class... Arguments> static Stored make(Arguments &&...arguments) {
        if constexpr (is_boxed) {
            return {new T(std::forward<Arguments>(arguments)...)};
        } else {
            return {T(std::forward<Arguments>(arguments)...)};
        }
    }

    [[gnu::always_inline]] static T &at(const void *place) {
        if constexpr (is_boxed) {
            return *static_cast<const Stored *>(place)->value;
        } else {
            return const_cast<Stored *>(static_cast<const Stored *>(place))->value;
        }
    }

    static KumikiStatus drop(uint8_t *place) noexcept {
        if constexpr (is_boxed) {
            delete &at(place);
        }
        return KUMIKI_STATUS_OK;
    }

    static const KumikiType *type() {
        if constexpr (is_boxed) {
            static const KumikiType box = container<T *>(
                KUMIKI_KIND_BOXED, type_of<T>()->name, type_of<T>, [](T *) { return 1; }, [](T *held) { return held; },
                [](T *, size_t) {});
            return &box;
        } else {
            return type_of<T>();
        }
    }
};

// A type is registered by its first use anywhere in the library, so views that are not used cost nothing.
template <class T> struct Registered {
    static constexpr Declaration declared = declaration_of<T>();
    static constinit inline KumikiData data = {};

    static bool add() {
        data.entry = {declared.name, declared.location.file, declared.location.line, declared.is_view};
        data.role = declared.role;
        data.type = Stored<T>::type;
        data.code.create = [](uint8_t *place) {
            return contain(declared.location, [=] { new (place) Stored<T>(Stored<T>::make()); });
        };
        data.code.drop = Stored<T>::is_boxed ? Stored<T>::drop : nullptr;
        data.code.write = [](const uint8_t *value, KumikiSink out) {
            return kumiki_write_value(out, Stored<T>::type, value);
        };
        data.code.read = [](uint8_t *value, KumikiBytes encoded, uint32_t *lost) {
            return contain(declared.location, [=] { *lost = kumiki_decode(encoded, Stored<T>::type, value); });
        };
        return kumiki_register(&kumiki_registry.types, &data.entry);
    }

    static inline const bool is_added = add();
};

template <class T> [[gnu::always_inline]] inline KumikiData &data_of() {
    (void)&Registered<std::remove_const_t<T>>::is_added;
    return Registered<std::remove_const_t<T>>::data;
}

// The engine takes over the value.
template <class T> KumikiItem item(Stored<T> &&stored) {
    return {data_of<T>().binding.id, reinterpret_cast<uint8_t *>(&stored)};
}

template <class T> constexpr uint8_t mode_of = std::is_const_v<T> ? KUMIKI_ACCESS_READ : KUMIKI_ACCESS_WRITE;

[[gnu::cold, gnu::noinline]] inline uint8_t *borrow(KumikiContext *cx, uint32_t id, Object object, uint8_t mode,
                                                    uint8_t origin, bool is_optional, Location at) {
    uint8_t *value = nullptr;
    KumikiStatus status = kumiki_engine.data_access->borrow(cx, id, object.bits, mode, origin, &value);
    check(cx, is_optional && status == KUMIKI_STATUS_MISSING ? KUMIKI_STATUS_OK : status, at);
    return value;
}

} // namespace detail

// Access to a component or a resource, for as long as this lives. It must not outlive the callback. Only a
// `Ref<const T>` can be borrowed several times at once.
template <class T> class Ref {
    using Stored = detail::Stored<std::remove_const_t<T>>;

  public:
    [[gnu::always_inline]] Ref(KumikiContext *cx, Object object, uint8_t origin, bool is_optional, Location at)
        : cx(cx), object(object) {
        KumikiBinding &binding = detail::data_of<T>().binding;
        fast = std::is_const_v<T> ? binding.read : binding.write;
        place = kumiki_try_fast_borrow(cx, fast, sizeof(Stored), object.bits, detail::mode_of<T>, origin);
        if (!KUMIKI_LIKELY(place)) {
            fast = nullptr;
            place = detail::borrow(cx, binding.id, object, detail::mode_of<T>, origin, is_optional, at);
        }
    }

    [[gnu::always_inline]] ~Ref() {
        if (KUMIKI_LIKELY(fast)) {
            fast->fast_borrow_call_id = 0;
        } else if (place) {
            kumiki_engine.data_access->release(cx, detail::data_of<T>().binding.id, object.bits,
                                               static_cast<uint8_t *>(place));
        }
    }

    Ref(const Ref &) = delete;
    Ref &operator=(const Ref &) = delete;

    T &operator*() const { return Stored::at(place); }
    T *operator->() const { return &Stored::at(place); }
    explicit operator bool() const { return place; }

  private:
    KumikiContext *cx;
    Object object;
    KumikiAccess *fast;
    void *place;
};

} // namespace kumiki

#define KUMIKI_DATA(T, role, name, is_view)                                                                            \
    [[maybe_unused]] constexpr ::kumiki::detail::Declaration kumiki_declaration(::kumiki::Tag<T>) {                    \
        return {KUMIKI_IS_##role, name, is_view, {__FILE__, __LINE__}};                                                \
    }                                                                                                                  \
    struct KumikiSemicolon

#define KUMIKI_OWN_DATA(T, role, ...)                                                                                  \
    KUMIKI_STRUCT(T, __VA_ARGS__);                                                                                     \
    KUMIKI_DATA(T, role, #T, false);                                                                                   \
    [[maybe_unused]] static KumikiData &kumiki_data_##T = ::kumiki::detail::data_of<T>()

// Each names the fields of a struct, as `KUMIKI_STRUCT` does.
#define KUMIKI_COMPONENT(T, ...) KUMIKI_OWN_DATA(T, COMPONENT, __VA_ARGS__)
#define KUMIKI_RESOURCE(T, ...) KUMIKI_OWN_DATA(T, RESOURCE, __VA_ARGS__)
#define KUMIKI_MESSAGE(T, ...) KUMIKI_OWN_DATA(T, MESSAGE, __VA_ARGS__)
// A resource that is kept in the player's profile, and not in saves.
#define KUMIKI_PROFILE(T, ...) KUMIKI_OWN_DATA(T, PROFILE, __VA_ARGS__)

// Makes a described struct a view of another plugin's type: `KUMIKI_VIEW(Health, COMPONENT, "combat.Health");`
#define KUMIKI_VIEW(T, role, name) KUMIKI_DATA(T, role, name, true)

#endif
