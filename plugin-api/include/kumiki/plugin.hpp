// Everything a plugin in C++ includes. It needs C++20, and gcc or clang.
//
//     KUMIKI_PLUGIN(game);
//
//     struct Counter {
//         int count = 0;
//
//         void update() { count += 1; }
//     };
//     KUMIKI_BEHAVIOR(Counter, count);
//
// A function that fails throws a `kumiki::Error`, which the engine treats as a Rust callback's error. It treats any
// other exception as a panic.
#ifndef KUMIKI_PLUGIN_HPP
#define KUMIKI_PLUGIN_HPP

#include "cpp/builtins.hpp"
#include "cpp/callbacks.hpp"
#include "cpp/coroutines.hpp"
#include "cpp/importers.hpp"
#include "cpp/services.hpp"

#endif
