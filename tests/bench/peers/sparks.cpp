// The peer of the effects: C++20 generators that yield the same draws as `spark` in plugins/routines.
//
// `sparks COUNT` answers each line of its input with one number: `frame` with the nanoseconds that one frame took,
// and any other with the sum of the last frame's positions and alphas.

#include <chrono>
#include <coroutine>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

struct Vec3 {
    float x, y, z;
};

struct Draw {
    float rotation[4];
    Vec3 position;
    std::uint32_t shape;
    Vec3 scale;
    std::uint32_t reserved;
    float color[4];
};

static_assert(sizeof(Draw) == 64);

// As in std::generator, the promise points at the yielded value instead of copying it.
struct Generator {
    struct promise_type {
        const Draw *current = nullptr;

        Generator get_return_object() { return Generator{std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() noexcept { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(const Draw &draw) noexcept {
            current = &draw;
            return {};
        }
        void return_void() noexcept {}
        void unhandled_exception() noexcept { std::terminate(); }
    };

    explicit Generator(std::coroutine_handle<promise_type> handle) : handle(handle) {}
    Generator(Generator &&other) noexcept : handle(std::exchange(other.handle, {})) {}
    ~Generator() {
        if (handle)
            handle.destroy();
    }

    std::coroutine_handle<promise_type> handle;
};

Generator spark(Vec3 velocity) {
    Vec3 position{0, 0, 0};
    float alpha = 1;
    while (alpha > 0) {
        velocity.y -= 0.01f;
        position = {position.x + velocity.x, position.y + velocity.y, position.z + velocity.z};
        alpha -= 0.0001f;
        co_yield Draw{{0, 0, 0, 1}, position, 0, {1, 1, 1}, 0, {1, 1, 0, alpha}};
    }
}

void run_frame(std::vector<Generator> &sparks, std::vector<Draw> &draws) {
    draws.clear();
    for (Generator &spark : sparks) {
        if (spark.handle.done())
            continue;
        spark.handle.resume();
        if (!spark.handle.done())
            draws.push_back(*spark.handle.promise().current);
    }
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    std::vector<Generator> sparks;
    for (int index = 0, count = std::stoi(argv[1]); index < count; ++index) {
        sparks.push_back(spark({index * 0.001f, 1, 0.5f}));
    }
    std::vector<Draw> draws;
    for (std::string line; std::getline(std::cin, line);) {
        double answer = 0;
        if (line == "frame") {
            auto start = std::chrono::steady_clock::now();
            run_frame(sparks, draws);
            answer = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
        } else {
            for (const Draw &draw : draws)
                answer += draw.position.x + draw.position.y + draw.position.z + draw.color[3];
        }
        std::printf("%f\n", answer);
        std::fflush(stdout);
    }
}
