//! Waiting for the first or for all of several. Each is polled in the order given, so a tie goes to the earlier.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{self, Poll};

use super::Co;
use super::task::{try_with_state, with_state};

/// Which of the two in [`Co::first`] ended first, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum First<A, B> {
    /// The one given first.
    A(A),
    /// The one given second.
    B(B),
}

impl Co {
    /// Runs two waits or `async fn`s side by side until one ends, and drops the other.
    pub async fn first<A: Future, B: Future>(self, a: A, b: B) -> First<A::Output, B::Output> {
        let _race = Race::begin();
        let (mut a, mut b) = (pin!(a), pin!(b));
        poll_fn(|task| match a.as_mut().poll(task) {
            Poll::Ready(result) => Poll::Ready(First::A(result)),
            Poll::Pending => b.as_mut().poll(task).map(First::B),
        })
        .await
    }

    /// Runs two waits or `async fn`s side by side until both have ended.
    pub async fn all<A: Future, B: Future>(self, a: A, b: B) -> (A::Output, B::Output) {
        let (mut a, mut b, mut results) = (pin!(a), pin!(b), (None, None));
        poll_fn(|task| {
            let is_over = advance(a.as_mut(), &mut results.0, task) & advance(b.as_mut(), &mut results.1, task);
            let both = if is_over { results.0.take().zip(results.1.take()) } else { None };
            both.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }

    /// [`Self::first`] for any number of one type. It gives the winner's index and result, or `None` for none.
    pub async fn first_of<F: Future>(self, several: impl IntoIterator<Item = F>) -> Option<(usize, F::Output)> {
        let _race = Race::begin();
        let mut several: Vec<_> = several.into_iter().map(Box::pin).collect();
        poll_fn(|task| {
            let mut polls = several.iter_mut().map(|one| one.as_mut().poll(task)).enumerate();
            let winner = polls
                .find_map(|(index, poll)| if let Poll::Ready(result) = poll { Some((index, result)) } else { None });
            if winner.is_some() || several.is_empty() { Poll::Ready(winner) } else { Poll::Pending }
        })
        .await
    }

    /// [`Self::all`] for any number of one type. The results are in the order given.
    pub async fn all_of<F: Future>(self, several: impl IntoIterator<Item = F>) -> Vec<F::Output> {
        let mut several: Vec<_> = several.into_iter().map(|one| (Box::pin(one), None)).collect();
        poll_fn(|task| {
            let waiting =
                several.iter_mut().map(|(one, result)| advance(one.as_mut(), result, task)).filter(|&ended| !ended);
            if waiting.count() == 0 { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        several.into_iter().filter_map(|(_, result)| result).collect()
    }
}

/// Polls a future unless it has ended, and says whether it has now.
fn advance<F: Future>(future: Pin<&mut F>, result: &mut Option<F::Output>, task: &mut task::Context<'_>) -> bool {
    if result.is_none()
        && let Poll::Ready(output) = future.poll(task)
    {
        *result = Some(output);
    }
    result.is_some()
}

/// Lets the inspector tell waits that race from waits that must all end.
struct Race;

impl Race {
    fn begin() -> Self {
        with_state(|state| state.races += 1);
        Self
    }
}

impl Drop for Race {
    fn drop(&mut self) {
        try_with_state(|state| state.races = state.races.saturating_sub(1));
    }
}
