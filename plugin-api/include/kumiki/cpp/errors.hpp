// Errors, exceptions and logging.
#ifndef KUMIKI_CPP_ERRORS_HPP
#define KUMIKI_CPP_ERRORS_HPP

#include <exception>

#include "fields.hpp"

namespace kumiki {

// As a default argument, the place of the call. Not every C++20 compiler has `std::source_location`.
struct Location {
    const char *file;
    int line;

    constexpr Location(const char *file = __builtin_FILE(), int line = __builtin_LINE()) : file(file), line(line) {}
};

// The engine reports it once for each location, counts the repeats, and runs the callback again in the next frame.
struct Error : std::exception {
    std::string message;
    // Why the engine has refused a request, such as `KUMIKI_STATUS_DEAD`.
    KumikiStatus status;
    Location location;

    explicit Error(std::string message, KumikiStatus status = KUMIKI_STATUS_FAILED, Location location = {})
        : message(std::move(message)), status(status), location(location) {}

    const char *what() const noexcept override { return message.c_str(); }
};

namespace detail {

// Unwinds a callback whose failure the engine knows already.
struct Reported {
    KumikiStatus status;
};

[[noreturn, gnu::cold]] inline void fail(KumikiContext *cx, KumikiStatus status, Location at) {
    std::string message;
    kumiki_engine.data_access->explain(cx, sink(message));
    throw Error(message, status, at);
}

inline void check(KumikiContext *cx, KumikiStatus status, Location at) {
    if (status != KUMIKI_STATUS_OK) {
        fail(cx, status, at);
    }
}

// An exception does not know where it was thrown, so `at` is where its callback is declared.
[[gnu::cold]] inline KumikiStatus report_exception(Location at) noexcept {
    const char *what = "an exception that is not a std::exception";
    try {
        throw;
    } catch (const Error &error) {
        kumiki_engine.report->failed(str(error.message), kumiki_str(error.location.file), error.location.line);
        return error.status;
    } catch (Reported reported) {
        return reported.status;
    } catch (const std::exception &exception) {
        what = exception.what();
    } catch (...) {
    }
    kumiki_engine.report->panicked(kumiki_str(kumiki_registry.plugin->name), kumiki_str(what), kumiki_str(at.file),
                                   at.line);
    return KUMIKI_STATUS_PANICKED;
}

// No exception may reach the engine. `body` returns a status or nothing.
template <class Body> [[gnu::always_inline]] inline KumikiStatus contain(Location at, Body body) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return KUMIKI_STATUS_OK;
        } else {
            return body();
        }
    } catch (...) {
        return report_exception(at);
    }
}

template <class T> std::string encode(const T &value) {
    std::string encoded;
    if (KumikiStatus status = kumiki_write_value(sink(encoded), type_of<T>, &value)) {
        throw Reported{status};
    }
    return encoded;
}

template <class T> T decode(KumikiBytes encoded) {
    T value{};
    if (kumiki_decode(encoded, type_of<T>, &value)) {
        throw Error(std::string("a value does not fit the type ") + type_of<T>()->name, KUMIKI_STATUS_FAILED, {"", 0});
    }
    return value;
}

template <class T> void append(std::string &text, const T &part) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
        text += part;
    } else {
        char digits[32];
        if constexpr (std::is_floating_point_v<T>) {
            (void)snprintf(digits, sizeof digits, "%g", static_cast<double>(part));
        } else if constexpr (std::is_unsigned_v<T>) {
            (void)snprintf(digits, sizeof digits, "%llu", static_cast<unsigned long long>(part));
        } else {
            (void)snprintf(digits, sizeof digits, "%lld", static_cast<long long>(part));
        }
        text += digits;
    }
}

template <class... T> void log(uint32_t level, const T &...parts) {
    std::string message;
    (append(message, parts), ...);
    kumiki_engine.report->log(kumiki_str(kumiki_registry.plugin->name), level, str(message));
}

} // namespace detail

// These join strings and numbers: `info("score ", points)`.
template <class... T> void info(const T &...parts) { detail::log(KUMIKI_REPORT_INFO, parts...); }
template <class... T> void warn(const T &...parts) { detail::log(KUMIKI_REPORT_WARNING, parts...); }
template <class... T> void error(const T &...parts) { detail::log(KUMIKI_REPORT_ERROR, parts...); }

} // namespace kumiki

#endif
