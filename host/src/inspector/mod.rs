//! The inspector: panels drawn over the game, through which it is seen and steered.

mod insight;
