//! When the coroutines of one layer are next due. One that sleeps is not looked at.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kumiki::abi::routines::Clock;

/// A coroutine's id, which gives the running order, and its slot. It may have ended since.
pub type Ticket = (u64, u32);

type Alarms = BinaryHeap<Reverse<(u64, Ticket)>>;

#[derive(Default)]
pub struct Timetable {
    next_frame: Vec<Ticket>,
    by_frames: Alarms,
    by_ticks: Alarms,
    /// How many alarms were still wanted at the last sweep.
    kept: usize,
}

impl Timetable {
    #[inline]
    pub fn wake_next(&mut self, ticket: Ticket) {
        self.next_frame.push(ticket);
    }

    /// Sets the alarms of `due` that differ from those `set` already. `u64::MAX` is never.
    pub fn set_alarms(&mut self, ticket: Ticket, due: Clock, set: Clock) {
        for (alarms, due, set) in
            [(&mut self.by_frames, due.frames, set.frames), (&mut self.by_ticks, due.ticks, set.ticks)]
        {
            if due != set && due != u64::MAX {
                alarms.push(Reverse((due, ticket)));
            }
        }
    }

    /// Moves whoever is due at `now` into `due`, in no order and perhaps twice.
    pub fn take_due(&mut self, now: Clock, due: &mut Vec<Ticket>) {
        due.append(&mut self.next_frame);
        for (alarms, now) in [(&mut self.by_frames, now.frames), (&mut self.by_ticks, now.ticks)] {
            while let Some(&Reverse((_, ticket))) = alarms.peek().filter(|alarm| alarm.0.0 <= now) {
                alarms.pop();
                due.push(ticket);
            }
        }
    }

    /// Forgets alarms that nobody wants any more, once they could be as many as the rest.
    pub fn sweep(&mut self, alarm_of: impl Fn(Ticket) -> Option<Clock>) {
        if self.by_frames.len() + self.by_ticks.len() + self.next_frame.len() > self.kept * 2 + 64 {
            self.by_frames.retain(|&Reverse((due, ticket))| alarm_of(ticket).is_some_and(|alarm| alarm.frames == due));
            self.by_ticks.retain(|&Reverse((due, ticket))| alarm_of(ticket).is_some_and(|alarm| alarm.ticks == due));
            // In a paused layer these pile up too.
            self.next_frame.retain(|&ticket| alarm_of(ticket).is_some());
            self.next_frame.sort_unstable();
            self.next_frame.dedup();
            self.kept = self.by_frames.len() + self.by_ticks.len() + self.next_frame.len();
        }
    }
}
