//! Turns the simulation's sounds into samples.
