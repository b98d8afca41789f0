// The types that a field can have in C++, and the macros that describe more.
#ifndef KUMIKI_CPP_FIELDS_HPP
#define KUMIKI_CPP_FIELDS_HPP

#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "../core/access.h"
#include "math.hpp"

namespace kumiki {

// Handles are safe to keep and to save. The default refers to nothing, and is false.
template <class> struct Handle {
    uint64_t bits = 0;

    explicit operator bool() const { return bits != 0; }
    bool operator==(const Handle &) const = default;
};

using Object = Handle<struct ObjectTag>;
using Layer = Handle<struct LayerTag>;
using Coroutine = Handle<struct CoroutineTag>;
using Voice = Handle<struct VoiceTag>;

// A file, by its path under `assets/`. It cannot be made before the engine has loaded the plugin, so not in a global.
struct Asset {
    KumikiAsset id = 0;

    Asset() = default;
    Asset(const char *path) : id(kumiki_engine.assets->intern(kumiki_str(path))) {}
    Asset(const std::string &path) : id(kumiki_engine.assets->intern({path.data(), path.size()})) {}

    bool operator==(const Asset &) const = default;
};

// A field that the engine does not see. It is reset at each reload and load.
template <class T> struct Skipped { T value{}; };

template <class T> struct Tag {};

namespace detail {

inline KumikiStr str(std::string_view text) { return {text.data(), text.size()}; }
inline KumikiBytes bytes(const std::string &encoded) { return kumiki_bytes(encoded.data(), encoded.size()); }

inline KumikiSink sink(std::string &text) {
    return {&text, [](void *to, KumikiBytes more) noexcept {
                static_cast<std::string *>(to)->append(reinterpret_cast<const char *>(more.start), more.len);
            }};
}

template <class T> KumikiType described(KumikiKind kind, const char *name) {
    return {.kind = kind, .name = name, .size = sizeof(T), .align = alignof(T)};
}

template <class T> const KumikiType *type_of() {
    static const KumikiType type = [] {
        constexpr bool is_signed = std::is_signed_v<T>;
        if constexpr (std::is_same_v<T, bool>) {
            return described<T>(KUMIKI_KIND_BOOL, "bool");
        } else if constexpr (std::is_integral_v<T>) {
            const char *names[][4] = {{"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}};
            return described<T>(is_signed ? KUMIKI_KIND_SIGNED : KUMIKI_KIND_UNSIGNED,
                                names[is_signed][std::countr_zero(sizeof(T))]);
        } else if constexpr (std::is_floating_point_v<T>) {
            return described<T>(KUMIKI_KIND_FLOAT, sizeof(T) == 4 ? "f32" : "f64");
        } else if constexpr (requires { kumiki_describe(Tag<T>{}); }) {
            return kumiki_describe(Tag<T>{});
        } else {
            static_assert(sizeof(T) == 0, "the engine cannot store this type; describe it with KUMIKI_STRUCT or "
                                          "KUMIKI_ENUM, or wrap the field in kumiki::Skipped");
            return KumikiType{};
        }
    }();
    return &type;
}

// The lambdas are those of a `KumikiContainer`, with a `T &` for a value.
template <class T, class Len, class Items, class Reset>
KumikiType container(KumikiKind kind, const char *name, KumikiTypeOf item, Len, Items, Reset) {
    static const KumikiContainer functions = {
        [](const KumikiType *, const void *value) -> size_t { return Len{}(*static_cast<const T *>(value)); },
        [](const KumikiType *, void *value) -> void * { return Items{}(*static_cast<T *>(value)); },
        [](const KumikiType *, void *value, size_t len) { Reset{}(*static_cast<T *>(value), len); }};
    KumikiType type = described<T>(kind, name);
    type.item = item;
    type.container = &functions;
    return type;
}

template <class T> KumikiType sequence(KumikiKind kind, const char *name, KumikiTypeOf item) {
    return container<T>(
        kind, name, item, [](const T &all) { return all.size(); }, [](T &all) { return all.data(); },
        [](T &all, size_t len) { all.clear(), all.resize(len); });
}

template <class T, class Item> KumikiType array(const char *name) {
    KumikiType type = described<T>(KUMIKI_KIND_ARRAY, name);
    type.item = type_of<Item>;
    type.count = sizeof(T) / sizeof(Item);
    return type;
}

template <class T> constexpr bool is_skipped = false;
template <class T> constexpr bool is_skipped<Skipped<T>> = true;

// `offsetof` is only for standard layouts.
template <class T, class Field, class Owner> KumikiMember field(const char *name, Field Owner::*member) {
    if constexpr (is_skipped<Field>) {
        return {};
    } else {
        alignas(T) static char place[sizeof(T)];
        return {name, type_of<Field>, reinterpret_cast<char *>(&(reinterpret_cast<T *>(place)->*member)) - place};
    }
}

// It is called once for each type. A member without a name is a skipped field.
template <class T, class... Members> KumikiType with_members(KumikiKind kind, const char *name, Members... all) {
    static KumikiMember members[sizeof...(all) + 1];
    KumikiType type = described<T>(kind, name);
    type.members = members;
    ((all.name ? void(members[type.count++] = all) : void(type.has_skipped = true)), ...);
    return type;
}

} // namespace detail

#define KUMIKI_DESCRIBED(T, ...)                                                                                       \
    inline KumikiType kumiki_describe(Tag<T>) { return detail::__VA_ARGS__; }
KUMIKI_DESCRIBED(Object, described<Object>(KUMIKI_KIND_OBJECT, "Object"))
KUMIKI_DESCRIBED(Layer, described<Layer>(KUMIKI_KIND_LAYER, "Layer"))
KUMIKI_DESCRIBED(Asset, described<Asset>(KUMIKI_KIND_ASSET, "Asset"))
KUMIKI_DESCRIBED(Color, described<Color>(KUMIKI_KIND_COLOR, "Color"))
KUMIKI_DESCRIBED(Quat, described<Quat>(KUMIKI_KIND_ROTATION, "Quat"))
KUMIKI_DESCRIBED(Vec2, array<Vec2, float>("Vec2"))
KUMIKI_DESCRIBED(Vec3, array<Vec3, float>("Vec3"))
KUMIKI_DESCRIBED(Vec4, array<Vec4, float>("Vec4"))
KUMIKI_DESCRIBED(std::string, sequence<std::string>(KUMIKI_KIND_TEXT, "String", nullptr))
#undef KUMIKI_DESCRIBED

template <class Of> KumikiType kumiki_describe(Tag<Handle<Of>>) {
    return detail::with_members<Handle<Of>>(KUMIKI_KIND_RECORD, std::is_same_v<Of, VoiceTag> ? "Voice" : "Coroutine",
                                            KumikiMember{"0", detail::type_of<uint64_t>, 0});
}

template <class T> KumikiType kumiki_describe(Tag<std::vector<T>>) {
    if constexpr (std::is_same_v<T, bool>) {
        static_assert(sizeof(T) == 0, "a std::vector<bool> cannot be a field; use std::vector<uint8_t>");
    }
    return detail::sequence<std::vector<T>>(KUMIKI_KIND_LIST, "Vec", detail::type_of<T>);
}

template <class T, size_t N> KumikiType kumiki_describe(Tag<std::array<T, N>>) {
    return detail::array<std::array<T, N>, T>("");
}

template <class T, size_t N> KumikiType kumiki_describe(Tag<T[N]>) { return detail::array<T[N], T>(""); }

template <class T> KumikiType kumiki_describe(Tag<std::optional<T>>) {
    using Option = std::optional<T>;
    return detail::container<Option>(
        KUMIKI_KIND_OPTION, "Option", detail::type_of<T>, [](const Option &option) { return option.has_value(); },
        [](Option &option) { return option ? &*option : nullptr; },
        [](Option &option, size_t len) { len ? void(option.emplace()) : option.reset(); });
}

// Each alternative is a struct, which gives the variant its name.
template <class... T> KumikiType kumiki_describe(Tag<std::variant<T...>>) {
    using Variant = std::variant<T...>;
    static_assert((requires { kumiki_name(Tag<T>{}); } && ...), "each type in a std::variant needs a KUMIKI_STRUCT");
    static const KumikiMember variants[] = {{kumiki_name(Tag<T>{}), detail::type_of<T>, 0}...};
    KumikiType type = detail::container<Variant>(
        KUMIKI_KIND_VARIANT, "Variant", nullptr, [](const Variant &value) { return value.index(); },
        [](Variant &value) {
            void *found = nullptr;
            return ((found = std::get_if<T>(&value)) || ...) ? found : nullptr;
        },
        [](Variant &value, size_t index) { ((index-- == 0 ? void(value.template emplace<T>()) : void()), ...); });
    type.members = variants;
    type.count = sizeof...(T);
    return type;
}

} // namespace kumiki

#define KUMIKI_TYPE_OF(T) ::kumiki::detail::type_of<T>
#define KUMIKI_LIST_FIELD(Self, name) , ::kumiki::detail::field<Self>(#name, &Self::name)
#define KUMIKI_CASE(Self, name) case Self::name:
#define KUMIKI_LIST_ENUMERATOR(Self, name)                                                                             \
    , KumikiMember { #name, nullptr, static_cast < int64_t>(Self::name) }

// Names the fields of a struct. It follows the struct, in the same namespace. The structured binding fails to compile
// if a field is missing from the list, which would otherwise be lost at each reload.
#define KUMIKI_STRUCT(T, ...)                                                                                          \
    [[maybe_unused]] constexpr const char *kumiki_name(::kumiki::Tag<T>) { return #T; }                                \
    template <class Self = T> KumikiType kumiki_describe(::kumiki::Tag<T>) {                                           \
        __VA_OPT__([[maybe_unused]] auto every_field_must_be_listed = [](Self &kumiki_all) {                           \
            [[maybe_unused]] auto &[__VA_ARGS__] = kumiki_all; /* List every field of the struct, after its name. */   \
        };)                                                                                                            \
        static_assert(__VA_OPT__(true ||) std::is_empty_v<Self>, "list the fields of " #T);                            \
        return ::kumiki::detail::with_members<Self>(KUMIKI_KIND_RECORD,                                                \
                                                    #T KUMIKI_EACH(KUMIKI_LIST_FIELD, Self, __VA_ARGS__));             \
    }                                                                                                                  \
    struct KumikiSemicolon

// Names the variants of an enum. It follows the enum, in the same namespace. With `-Wall`, the switch warns of a
// variant that is missing from the list.
#define KUMIKI_ENUM(T, ...)                                                                                            \
    template <class Self = T> KumikiType kumiki_describe(::kumiki::Tag<T>) {                                           \
        switch (Self{}) { KUMIKI_EACH(KUMIKI_CASE, Self, __VA_ARGS__) break; }                                         \
        return ::kumiki::detail::with_members<Self>(KUMIKI_KIND_ENUM,                                                  \
                                                    #T KUMIKI_EACH(KUMIKI_LIST_ENUMERATOR, Self, __VA_ARGS__));        \
    }                                                                                                                  \
    struct KumikiSemicolon

namespace kumiki {
KUMIKI_STRUCT(Transform, rotation, position, scale);
}

#endif
