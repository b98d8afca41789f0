// Everything a plugin in C includes. It needs C11, and gcc or clang.
//
//     KUMIKI_PLUGIN(game);
//
//     KUMIKI_BEHAVIOR(Counter, (int32_t, count));
//
//     KUMIKI_ON(Counter, update) { self->count += 1; }
//
// A function that fails returns null or false, and makes the running callback fail with the reason when it returns.
#ifndef KUMIKI_PLUGIN_H
#define KUMIKI_PLUGIN_H

#ifdef __cplusplus
#error "in C++, include <kumiki/plugin.hpp>"
#endif

#include "c/builtins.h"
#include "c/callbacks.h"
#include "c/importers.h"

#endif
