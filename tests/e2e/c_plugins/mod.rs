//! Plugins in C and C++.

mod building;
mod coroutines;
mod helpers;
mod manual;
mod mistakes;
