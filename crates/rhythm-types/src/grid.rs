/// An even grid that a design's distinct times lie on. Some slots may be empty.
///
/// ```
/// let grid = rhythm_types::Design::new([0.0, 0.5, 2.0])?.grid().unwrap();
/// assert_eq!((grid.step(), grid.slots()), (0.5, &[0, 1, 4][..]));
/// # Ok::<(), rhythm_types::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    step: f64,
    slots: Vec<usize>,
}

/// How far a time may be from its slot, in steps: enough for 0.3, 0.7, 1.0.
const ROUNDING: f64 = 0.12;

/// Any times lie on a fine enough grid, so one that is emptier than this does not count.
const MOST_SLOTS_PER_TIME: usize = 8;

impl Grid {
    pub(crate) fn find(times: &[f64]) -> Option<Self> {
        let gaps: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let smallest = gaps.iter().copied().reduce(f64::min)?;
        let single: Vec<f64> = gaps
            .iter()
            .copied()
            .filter(|&g| g < 1.45 * smallest)
            .collect();
        let typical = single.iter().sum::<f64>() / single.len() as f64;
        let finer = (2..=4).map(|parts| (smallest / f64::from(parts), 1e-6));
        [(smallest, 1e-6), (typical, ROUNDING)]
            .into_iter()
            .chain(finer)
            .find_map(|(step, tolerance)| Self::fit(times, &gaps, step, tolerance))
    }

    fn fit(times: &[f64], gaps: &[f64], rough_step: f64, tolerance: f64) -> Option<Self> {
        let mut slots = vec![0];
        let mut last = 0_usize;
        for gap in gaps {
            last = last.saturating_add((gap / rough_step).round() as usize);
            slots.push(last);
        }
        let step = (times[gaps.len()] - times[0]) / last as f64;
        let near = |(time, &slot)| f64::abs((time - times[0]) / step - slot as f64) <= tolerance;
        let fits = last < MOST_SLOTS_PER_TIME * times.len() && times.iter().zip(&slots).all(near);
        fits.then_some(Self { step, slots })
    }

    /// The time between neighbouring slots.
    pub fn step(&self) -> f64 {
        self.step
    }

    /// The slot of each distinct time, starting at 0.
    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// The number of slots, empty ones included.
    pub fn size(&self) -> usize {
        self.slots[self.slots.len() - 1] + 1
    }

    /// Whether every slot holds a sample.
    pub fn is_full(&self) -> bool {
        self.size() == self.slots.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_rounded_and_sparse_grids() {
        let rounded = Grid::find(&[0.0, 0.3, 0.7, 1.0, 1.3, 2.0]).unwrap();
        assert_eq!(rounded.slots(), [0, 1, 2, 3, 4, 6]);
        assert_eq!(Grid::find(&[0.0, 2.0, 5.0, 8.0]).unwrap().step(), 1.0);
        assert_eq!(Grid::find(&[0.0, 1.0, 2.37, 4.71, 5.93]), None);
        assert_eq!(Grid::find(&[3.0]), None);
    }
}
