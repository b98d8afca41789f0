// Coroutines and effects in C++.
//
// The engine keeps a coroutine's journal, as it does a Rust one's. After a reload or a load it runs the function again,
// and each step returns its recorded result without running. So all that the function does to the world is in steps.
#ifndef KUMIKI_CPP_COROUTINES_HPP
#define KUMIKI_CPP_COROUTINES_HPP

#include <coroutine>
#include <utility>

#include "../core/output.h"
#include "context.hpp"

namespace kumiki {
namespace detail {

// Owns a coroutine's frame.
template <class Promise> struct Frame {
    using promise_type = Promise;
    std::coroutine_handle<Promise> handle;

    Frame(std::coroutine_handle<Promise> handle) : handle(handle) {}
    Frame(Frame &&other) noexcept : handle(std::exchange(other.handle, {})) {}

    ~Frame() {
        if (handle) {
            handle.destroy();
        }
    }
};

template <class Self> struct Promise {
    std::exception_ptr exception;

    std::coroutine_handle<Self> get_return_object() {
        return std::coroutine_handle<Self>::from_promise(static_cast<Self &>(*this));
    }

    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { exception = std::current_exception(); }

    void rethrow() const {
        if (exception) {
            std::rethrow_exception(exception);
        }
    }
};

struct TaskPromise;

// Where a wait leaves its request, and finds its result.
struct Exchange {
    KumikiWait *request;
    KumikiBytes result;
};

inline Exchange exchange;

template <class T> struct [[nodiscard("a wait needs `co_await`")]] Wait : std::suspend_always {
    KumikiWait request = {};

    Wait(uint32_t kind, Location at, uint64_t number = 0, float seconds = 0) {
        request.kind = kind;
        request.number = number;
        request.seconds = seconds;
        request.file = kumiki_str(at.file);
        request.line = at.line;
    }

    void await_suspend(std::coroutine_handle<>) const { *exchange.request = request; }

    T await_resume() const {
        if constexpr (!std::is_void_v<T>) {
            return decode<T>(exchange.result);
        }
    }
};

template <class F> struct [[nodiscard("a wait needs `co_await`")]] Until : Wait<void> {
    F condition;

    void await_suspend(std::coroutine_handle<> frame) {
        request.closure = this;
        request.condition = [](void *closure, KumikiContext *cx, KumikiObject me, KumikiSink) {
            Until &self = *static_cast<Until *>(closure);
            Location at = {self.request.file.start, static_cast<int>(self.request.line)};
            return contain(at, [&] {
                bool holds = invoke(typename Signature<F>::Parameters{}, {cx, {me}, nullptr, at}, self.condition);
                return holds ? KUMIKI_STATUS_FINISHED : KUMIKI_STATUS_OK;
            });
        };
        Wait::await_suspend(frame);
    }
};

struct [[nodiscard("`restart` needs `co_await`")]] Restart : Wait<void> {
    std::string arguments;

    void await_suspend(std::coroutine_handle<> frame) {
        request.bytes = bytes(arguments);
        Wait::await_suspend(frame);
    }
};

} // namespace detail

// What a coroutine returns. One can `co_await` another function that returns a `Task`.
struct [[nodiscard("await it, or start it with `cx.start<function>(me)`")]] Task : detail::Frame<detail::TaskPromise> {
    using Frame::Frame;
};

namespace detail {

struct TaskPromise : Promise<TaskPromise> {
    // The function that this one is awaiting.
    TaskPromise *callee = nullptr;

    // Runs to the next wait, and returns whether the function has ended.
    bool advance() {
        auto frame = get_return_object();
        while (!frame.done() && (!callee || callee->advance())) {
            frame.resume();
            if (!callee) {
                break;
            }
        }
        return frame.done();
    }

    template <class T>
    requires requires(T wait) { wait.request; }
    T await_transform(T wait) { return wait; }

    auto await_transform(Task task) {
        struct Awaiter : std::suspend_always {
            Task task;
            TaskPromise *caller;

            void await_suspend(std::coroutine_handle<>) { caller->callee = &task.handle.promise(); }
            void await_resume() { std::exchange(caller->callee, nullptr)->rethrow(); }
        };
        return Awaiter{{}, std::move(task), this};
    }
};

constexpr bool captures_by_reference(std::string_view lambda) {
    return lambda.substr(0, lambda.find(']')).find('&') != lambda.npos;
}

template <bool is_by_reference, class F> auto step(const char *source, F function, Location at) {
    static_assert(!is_by_reference, "a step does not run again after a reload, so it cannot change the coroutine's "
                                    "locals; capture with [=], and return what you need");
    using Result = std::remove_cvref_t<typename Signature<F>::Result>;
    auto run = [&](KumikiContext *cx, KumikiObject me, KumikiSink out) {
        auto call = [&] { return invoke(typename Signature<F>::Parameters{}, {cx, {me}, nullptr, at}, function); };
        try {
            if constexpr (std::is_void_v<Result>) {
                call();
            } else {
                std::string encoded = encode<Result>(call());
                out.append(out.buffer, bytes(encoded));
            }
            return KUMIKI_STATUS_OK;
        } catch (const Error &error) {
            out.append(out.buffer, bytes(error.message));
            return error.status;
        } catch (...) {
            report_exception(at);
            return KUMIKI_STATUS_PANICKED;
        }
    };
    auto code = [](void *closure, KumikiContext *cx, KumikiObject me, KumikiSink out) {
        return (*static_cast<decltype(run) *>(closure))(cx, me, out);
    };
    std::string outcome;
    KumikiStatus status = kumiki_engine.journals->step(kumiki_str(source), code, &run, sink(outcome));
    if (status == KUMIKI_STATUS_PANICKED) {
        throw Reported{status};
    }
    if (status != KUMIKI_STATUS_OK) {
        throw Error(outcome, status, at);
    }
    if constexpr (!std::is_void_v<Result>) {
        return decode<Result>(bytes(outcome));
    }
}

} // namespace detail

// The waits. Each does what the one of its name does in Rust.
using Wait = detail::Wait<void>;
inline Wait frames(uint32_t count, Location at = {}) { return {KUMIKI_JOURNALS_FRAMES, at, count}; }
inline Wait next_frame(Location at = {}) { return frames(1, at); }
inline Wait seconds(float count, Location at = {}) { return {KUMIKI_JOURNALS_SECONDS, at, 0, count}; }
inline Wait unscaled_seconds(float count, Location at = {}) { return {KUMIKI_JOURNALS_UNSCALED_SECONDS, at, 0, count}; }
inline Wait gone(Object object, Location at = {}) { return {KUMIKI_JOURNALS_GONE, at, object.bits}; }
inline detail::Wait<bool> join(Coroutine other, Location at = {}) { return {KUMIKI_JOURNALS_JOIN, at, other.bits}; }

// `condition` takes what a step can, and must only read.
template <class F> detail::Until<F> until(F condition, Location at = {}) {
    return {{KUMIKI_JOURNALS_UNTIL, at}, std::move(condition)};
}

template <class T> detail::Wait<T> message(Location at = {}) {
    detail::Wait<T> wait = {KUMIKI_JOURNALS_MESSAGE, at};
    wait.request.id = &detail::data_of<T>().binding.id;
    wait.request.bytes = kumiki_bytes(detail::data_of<T>().entry.name, strlen(detail::data_of<T>().entry.name));
    return wait;
}

// From now on the coroutine misses no message of this type, whatever it is waiting for.
template <class T> void listen() { kumiki_engine.journals->listen(detail::data_of<T>().binding.id); }

// Ends this run and starts `coroutine` in its place, with an empty journal. An endless coroutine loops this way.
template <auto coroutine, class... A> detail::Restart restart(A &&...arguments) {
    auto [routine, encoded] = detail::Routine<coroutine>::call(std::forward<A>(arguments)...);
    detail::Restart wait = {{KUMIKI_JOURNALS_RESTART, {}}, std::move(encoded)};
    wait.request.id = routine;
    return wait;
}

// One shape to draw for one frame, in world space. `shape` is a `Shape`.
template <class Shape> KumikiDraw draw(Shape shape, Transform at, Color color) {
    return kumiki_shape(static_cast<uint32_t>(shape), std::bit_cast<KumikiTransform>(at),
                        std::bit_cast<KumikiColor>(color));
}

namespace detail {

struct EffectPromise : Promise<EffectPromise> {
    KumikiCanvas *canvas = nullptr;

    std::suspend_always yield_value(KumikiDraw one) const {
        kumiki_draw(canvas, one);
        return {};
    }

    std::suspend_always yield_value(const std::vector<KumikiDraw> &several) const {
        for (KumikiDraw one : several) {
            kumiki_draw(canvas, one);
        }
        return {};
    }

    void await_transform(auto) = delete;
};

} // namespace detail

// What an effect returns. Each `co_yield` of a `draw`, or of a vector of them, takes a frame.
using Effect = detail::Frame<detail::EffectPromise>;

namespace detail {

// The function may not have been declared yet where it is started, so its declaration leaves the names here.
template <auto function, size_t count> struct RoutineNames { static inline const char *names[count + 1]; };

template <auto function> struct Routine {
    using Result = typename Signature<decltype(function)>::Result;
    static constexpr bool is_effect = std::is_same_v<Result, Effect>;
    static_assert(is_effect || std::is_same_v<Result, Task>, "a coroutine returns a Task, and an effect an Effect");

    template <class... A> static auto record(List<A...>) {
        static_assert(!(std::is_reference_v<A> || ...), "a coroutine outlives its arguments, so take them by value");
        return Arguments<RoutineNames<function, sizeof...(A)>, A...>{};
    }

    using Record = decltype(record(typename Signature<decltype(function)>::Parameters{}));
    static constinit inline KumikiRoutine routine = {};

    template <class... A> static std::pair<uint32_t *, std::string> call(A &&...arguments) {
        static_assert(sizeof...(A) == std::tuple_size_v<decltype(Record::values)>, "give each of its arguments");
        if (!routine.create) {
            throw Error("this function needs a KUMIKI_COROUTINE or a KUMIKI_EFFECT", KUMIKI_STATUS_FAILED, {"", 0});
        }
        return {&routine.id, encode(Record{{std::forward<A>(arguments)...}})};
    }

    static Location location() { return {routine.entry.file, routine.entry.line}; }
    static auto handle(void *frame) { return decltype(Result::handle)::from_address(frame); }

    static KumikiStatus drop(void *frame) {
        return contain(location(), [=] { handle(frame).destroy(); });
    }

    static KumikiStatus advance_task(void *frame, KumikiBytes result, KumikiWait *request) {
        exchange = {request, result};
        return contain(location(), [=] {
            bool has_ended = handle(frame).promise().advance();
            handle(frame).promise().rethrow();
            return has_ended ? KUMIKI_STATUS_FINISHED : KUMIKI_STATUS_OK;
        });
    }

    static KumikiStatus advance_effect(void *frame, KumikiCanvas *canvas) {
        return contain(location(), [=] {
            handle(frame).promise().canvas = canvas;
            handle(frame).resume();
            handle(frame).promise().rethrow();
            return handle(frame).done() ? KUMIKI_STATUS_FINISHED : KUMIKI_STATUS_OK;
        });
    }

    static KumikiStatus create(KumikiBytes encoded, KumikiTask *out) {
        return contain(location(), [=] {
            Result result = std::apply(function, decode<Record>(encoded).values);
            void *frame = std::exchange(result.handle, {}).address();
            if constexpr (is_effect) {
                static const KumikiEffectCode code = {drop, advance_effect};
                *out = {frame, &code};
                return KUMIKI_STATUS_OK;
            } else {
                static const KumikiFrameCode code = {drop, advance_task};
                return kumiki_engine.journals->create(frame, &code, out);
            }
        });
    }

    template <size_t size> static bool add(KumikiEntry entry, const char *const (&names)[size]) {
        static_assert(size == std::tuple_size_v<decltype(Record::values)> + 1, "name each of its parameters");
        if (!routine.create) {
            memcpy(RoutineNames<function, size - 1>::names, names, sizeof names);
            routine = {entry, is_effect, type_of<Record>, create};
        }
        return kumiki_register(&kumiki_registry.routines, &routine.entry);
    }
};

} // namespace detail
} // namespace kumiki

// Runs a lambda, which takes what a behavior's method can, and returns its result. The journal has the lambda's text
// without its literals, to tell whether new code takes the same steps.
#define KUMIKI_STEP(...)                                                                                               \
    ::kumiki::detail::step<::kumiki::detail::captures_by_reference(#__VA_ARGS__)>(#__VA_ARGS__, __VA_ARGS__,           \
                                                                                  {__FILE__, __LINE__})

// Each follows its function, and names the parameters.
#define KUMIKI_COROUTINE(function, ...)                                                                                \
    [[maybe_unused]] static const bool kumiki_routine_##function = ::kumiki::detail::Routine<function>::add(           \
        {#function, __FILE__, __LINE__}, {KUMIKI_EACH(KUMIKI_QUOTE, , __VA_ARGS__) nullptr})
#define KUMIKI_EFFECT(function, ...) KUMIKI_COROUTINE(function, __VA_ARGS__)

#endif
