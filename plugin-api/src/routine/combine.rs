//! Waiting for the first or for all of several futures. They are polled in order, so the earlier one wins a tie.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{self, Poll};

use super::Co;
use super::journal::{Entry, Kind, WaitOutcome};
use super::task::{try_with_state, with_state};
use crate::Field;
use crate::value::from_bytes;

/// Which of the two futures of [`Co::first`] finished first, with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum First<A, B> {
    /// The first argument won.
    A(A),
    /// The second argument won.
    B(B),
}

impl Co {
    /// Runs two waits or `async fn`s concurrently until one finishes, and drops the other. `a` wins a tie.
    pub async fn first<A: Future, B: Future>(self, a: A, b: B) -> First<A::Output, B::Output> {
        let fork = Fork::begin(self, true);
        let (mut a, mut b, mut results) = (pin!(a), pin!(b), (None, None));
        fork.until(|task| {
            if advance(a.as_mut(), &mut results.0, task) && fork.is_won_by(0) {
                return results.0.take().map(First::A);
            }
            (advance(b.as_mut(), &mut results.1, task) && fork.is_won_by(1)).then(|| results.1.take().map(First::B))?
        })
        .await
    }

    /// Runs two waits or `async fn`s concurrently until both have finished.
    pub async fn all<A: Future, B: Future>(self, a: A, b: B) -> (A::Output, B::Output) {
        let (mut a, mut b, mut results) = (pin!(a), pin!(b), (None, None));
        Fork::begin(self, false)
            .until(|task| {
                let is_over = advance(a.as_mut(), &mut results.0, task) & advance(b.as_mut(), &mut results.1, task);
                if is_over { results.0.take().zip(results.1.take()) } else { None }
            })
            .await
    }

    /// Like [`Self::first`], for any number of futures of one type. Returns the winner's index and result, or `None` if
    /// there are no futures.
    pub async fn first_of<F: Future>(self, several: impl IntoIterator<Item = F>) -> Option<(usize, F::Output)> {
        let mut several: Vec<_> = several.into_iter().map(|one| (Box::pin(one), None)).collect();
        if several.is_empty() {
            return None;
        }
        let fork = Fork::begin(self, true);
        fork.until(|task| {
            several.iter_mut().enumerate().find_map(|(index, (one, result))| {
                (advance(one.as_mut(), result, task) && fork.is_won_by(index)).then(|| Some((index, result.take()?)))
            })
        })
        .await
    }

    /// Like [`Self::all`], for any number of futures of one type. The results are in the order given.
    pub async fn all_of<F: Future>(self, several: impl IntoIterator<Item = F>) -> Vec<F::Output> {
        let mut several: Vec<_> = several.into_iter().map(|one| (Box::pin(one), None)).collect();
        Fork::begin(self, false)
            .until(|task| {
                let waiting =
                    several.iter_mut().map(|(one, result)| advance(one.as_mut(), result, task)).filter(|&ended| !ended);
                (waiting.count() == 0).then_some(())
            })
            .await;
        several.into_iter().filter_map(|(_, result)| result).collect()
    }
}

/// Polls a future unless it has finished, and returns whether it is finished now.
fn advance<F: Future>(future: Pin<&mut F>, result: &mut Option<F::Output>, task: &mut task::Context<'_>) -> bool {
    if result.is_none()
        && let Poll::Ready(output) = future.poll(task)
    {
        *result = Some(output);
    }
    result.is_some()
}

/// The winner's index, and whether all branches had begun by then.
type RaceResult = (usize, bool);

/// The state of one `first` or `all`, for the journal and the editor.
struct Fork {
    /// Its scope in the journal, and its index among that scope's waits.
    entry: (u32, u32),
    is_race: bool,
    /// While catching up, a unique id if the old code lacked this fork.
    new: Option<u64>,
    /// While catching up, how the race ended and at which resume count. Editing the branches does not change that.
    winner: Option<(RaceResult, u64)>,
    has_waited: Cell<bool>,
}

impl Fork {
    fn begin(co: Co, is_race: bool) -> Self {
        with_state(|state| {
            state.races += u32::from(is_race);
            state.next_wait_id += 1;
            state.journal.has_untracked_steps |= co.site == 0;
            let entry = (co.scope, state.journal.begin_wait(co.scope, Entry::new(Kind::Fork, co.site, 0)));
            let (new, winner) = match state.replay().map(|replay| (replay.fork(co), replay)) {
                Some((WaitOutcome::Unknown, _)) => (Some(state.next_wait_id), None),
                Some((WaitOutcome::Ended { resume_count, result }, replay)) => {
                    (None, from_bytes(replay.bytes(result)).map(|race_result| (race_result, resume_count)))
                }
                _ => (None, None),
            };
            Self { entry, is_race, new, winner, has_waited: Cell::new(false) }
        })
    }

    /// Polls the branches with `poll` until it returns a result.
    fn until<T>(&self, mut poll: impl FnMut(&mut task::Context<'_>) -> Option<T>) -> impl Future<Output = T> {
        poll_fn(move |task| {
            let is_outermost =
                self.new.is_some_and(|new| with_state(|state| *state.new_fork.get_or_insert(new) == new));
            let result = poll(task);
            self.has_waited.set(true);
            if is_outermost {
                with_state(|state| state.new_fork = None);
            }
            result.map_or(Poll::Pending, Poll::Ready)
        })
    }

    /// Returns whether this finished branch wins the race, and records the win if so.
    fn is_won_by(&self, index: usize) -> bool {
        with_state(|state| {
            let wins = self.winner.is_none_or(|((winner, had_waited), resume_count)| {
                // Skipped waits end at the resume count at which they began.
                let is_early = had_waited && !self.has_waited.get();
                winner == index && state.has_reached(resume_count) && !(is_early && state.poll_again())
            });
            if wins {
                state.scratch.clear();
                (index, self.has_waited.get()).write(&mut state.scratch);
                state.journal.end_wait(self.entry.0, self.entry.1, state.scratch.as_bytes());
            }
            wins
        })
    }
}

impl Drop for Fork {
    fn drop(&mut self) {
        try_with_state(|state| state.races = state.races.saturating_sub(self.is_race.into()));
    }
}
