use rhythm_core::Design;

use crate::Error;

/// An even sampling plan.
///
/// ```
/// use rhythm_sim::Schedule;
///
/// let rivals = Schedule::equal_cost(24, 24.0);
/// assert!(rivals.contains(&Schedule { times: 24, step: 2.0, replicates: 1 }));
/// assert!(rivals.contains(&Schedule { times: 6, step: 4.0, replicates: 4 }));
/// assert!(rivals.iter().all(|rival| rival.times * rival.replicates == 24));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The number of distinct times, from time 0.
    pub times: usize,
    /// The time between them.
    pub step: f64,
    /// The samples at each.
    pub replicates: usize,
}

impl Schedule {
    /// The ways to spread `samples` evenly over one, two or three cycles of `period`, with up to
    /// four replicates and at least four times a cycle.
    pub fn equal_cost(samples: usize, period: f64) -> Vec<Self> {
        let choices =
            (1..=3).flat_map(|cycles| (1..=4).map(move |replicates| (cycles, replicates)));
        let schedule = |(cycles, replicates): (usize, usize)| {
            let times = samples / replicates;
            let step = period * cycles as f64 / times as f64;
            let fits = samples.is_multiple_of(replicates) && times >= 4 * cycles;
            fits.then_some(Self {
                times,
                step,
                replicates,
            })
        };
        choices.filter_map(schedule).collect()
    }

    /// The design that follows it.
    ///
    /// # Errors
    /// As for [`Design::replicated`].
    pub fn design(self) -> Result<Design, Error> {
        Design::replicated(self.times, self.step, self.replicates)
    }
}
