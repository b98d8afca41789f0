//! End-to-end tests: the real executable with real libraries.

mod support;
