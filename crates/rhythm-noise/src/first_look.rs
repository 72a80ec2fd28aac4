//! A rough fit of the noise, to find the rows that may be rhythmic and their common period.

use rhythm_core::{
    Error, Fit, Noise, Rhythm, Setup,
    ndarray::{ArrayView2, Axis, CowArray, Ix2},
    numerics::{cosine_fit::CosineFit, fdr::benjamini_hochberg, kernel},
};

use crate::{
    Rows,
    common_period::with_common_period,
    mixture::{RoughMixture, near},
    rows::spread,
};

/// Enough rows to know the typical noise, and the common period, better than they need be known.
const SAMPLE_ROWS: usize = 1024;

/// Generous, since a row that is wrongly taken for rhythmic only says less about the noise.
const RHYTHMIC_FDR: f64 = 0.5;

/// Strict, for the rows whose fitted cosine is relied on.
const CLEAR_FDR: f64 = 0.02;

/// What a rough fit says of a table's rhythms.
#[derive(Clone, Debug)]
pub struct FirstLook {
    setup: Setup,
    rhythmic: Vec<bool>,
    /// The clear rhythms whose period is not near the common one, with their rows.
    distant: Vec<(usize, Rhythm)>,
}

impl FirstLook {
    /// Scores a cosine in every row, against noise that is learnt from some of them.
    ///
    /// # Errors
    /// If the table does not suit the setup.
    pub fn new(setup: &Setup, table: ArrayView2<'_, f64>, rows: &Rows) -> Result<Self, Error> {
        let sample = table.select(Axis(0), &rows.sample(SAMPLE_ROWS));
        let is_wide = near(setup)? != setup.periods();
        let mut quiet = CowArray::from(sample.view());
        if is_wide {
            // A rhythm at an unexpected period passes for autocorrelation, and so hides itself.
            // Every row first loses its best cosine, and then only those that remain clear.
            let all: Vec<usize> = (0..sample.nrows()).collect();
            let best = Self::fits(setup, sample.view(), &all)?;
            let optimistic = without(setup, sample.view(), &rhythms(&all, &best));
            let q = q_values(setup, optimistic.view(), sample.view())?;
            let mut clear = rhythms(&all, &best);
            clear.retain(|&(row, _)| q[row] < CLEAR_FDR);
            quiet = without(setup, sample.view(), &clear);
        }
        let q = q_values(setup, quiet.view(), table)?;
        let clear: Vec<usize> = (rows.telling().into_iter())
            .filter(|&row| q[row] < CLEAR_FDR)
            .collect();
        let fitted = if is_wide {
            clear
        } else {
            spread(&clear, SAMPLE_ROWS)
        };
        let fits = Self::fits(setup, table, &fitted)?;
        let counted = fits.iter().step_by(fits.len().div_ceil(SAMPLE_ROWS).max(1));
        let setup = with_common_period(setup, &counted.collect::<Vec<_>>())?;
        let (near, mut distant) = (near(&setup)?, rhythms(&fitted, &fits));
        distant.retain(|(_, rhythm)| is_wide && !near.contains(rhythm.period));
        let rhythmic = q.iter().map(|&q| q < RHYTHMIC_FDR).collect();
        Ok(Self {
            setup,
            rhythmic,
            distant,
        })
    }

    fn fits(setup: &Setup, table: ArrayView2<'_, f64>, rows: &[usize]) -> Result<Vec<Fit>, Error> {
        // A line is fitted too, wherever it can be told from the rhythm.
        let trend = f64::from(setup.design().cycles(setup.periods().middle()) >= 1.5);
        let cosine = CosineFit::new(setup, 1, Noise::INDEPENDENT.with_trend(0.05 * trend)?)?;
        kernel::plan(setup.design(), cosine).fit(table.select(Axis(0), rows).view())
    }

    /// The setup, with the table's common period.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Whether each row may be rhythmic. In a table without rhythms, next to none is.
    pub fn rhythmic(&self) -> &[bool] {
        &self.rhythmic
    }

    /// The table without its clear rhythms at periods far from the common one, so that they are not
    /// learnt as noise.
    pub fn without_distant_rhythms<'a>(
        &self,
        table: ArrayView2<'a, f64>,
    ) -> CowArray<'a, f64, Ix2> {
        without(&self.setup, table, &self.distant)
    }
}

/// The q-value of each row's best cosine, against the noise of the `quiet` rows.
fn q_values(
    setup: &Setup,
    quiet: ArrayView2<'_, f64>,
    table: ArrayView2<'_, f64>,
) -> Result<Vec<f64>, Error> {
    let mixture = RoughMixture::fit(setup, quiet)?;
    let cosine = kernel::plan(
        setup.design(),
        CosineFit::new(setup, 1, mixture.typical()?)?,
    );
    let draws = (200_000 / setup.design().samples()).clamp(256, 2 * SAMPLE_ROWS);
    let mut null = cosine.score(mixture.draws(draws)?.view())?;
    null.retain(|score| !score.is_nan());
    null.sort_unstable_by(f64::total_cmp);
    let p = |score: &f64| match score.is_nan() {
        true => *score,
        false => {
            let above = null.len() - null.partition_point(|null| null < score);
            // Scores grow like −ln p, which continues the tail beyond the last draw.
            let beyond = null.last().map_or(0.0, |last| (score - last).max(0.0));
            (above as f64).max((-beyond).exp()) / null.len().max(1) as f64
        }
    };
    Ok(benjamini_hochberg(
        &cosine.score(table)?.iter().map(p).collect::<Vec<_>>(),
    ))
}

fn rhythms(rows: &[usize], fits: &[Fit]) -> Vec<(usize, Rhythm)> {
    let each = rows.iter().zip(fits);
    each.filter_map(|(&row, fit)| Some((row, fit.rhythm?)))
        .collect()
}

fn without<'a>(
    setup: &Setup,
    table: ArrayView2<'a, f64>,
    rhythms: &[(usize, Rhythm)],
) -> CowArray<'a, f64, Ix2> {
    let mut table = CowArray::from(table);
    for (row, rhythm) in rhythms {
        for (value, &time) in table.row_mut(*row).iter_mut().zip(setup.design().times()) {
            *value -= rhythm.value_at(time) - rhythm.baseline;
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use rhythm_core::PeriodRange;

    use super::*;
    use crate::testing::{add_rhythms, circadian, noise};

    fn look(setup: &Setup, period: f64) -> FirstLook {
        let mut table = noise(setup, 1000, Noise::INDEPENDENT);
        add_rhythms(&mut table, setup, 4, period, 3.0);
        let rows = Rows::new(setup.design(), table.view()).unwrap();
        FirstLook::new(setup, table.view(), &rows).unwrap()
    }

    #[test]
    fn the_common_period_is_found_as_far_as_the_design_resolves_it() {
        let (two_days, one_day) = (circadian(24, 2.0, 1), circadian(12, 2.0, 2));
        let wide = Setup::new(
            two_days.design().clone(),
            PeriodRange::new(8.0, 48.0).unwrap(),
        );
        for (setup, truth, expected) in [
            (&two_days, 24.0, 24.0),
            (&two_days, 22.0, 22.0),
            (&one_day, 22.0, 24.0),
            (&wide, 12.0, 12.0),
        ] {
            let look = look(setup, truth);
            approx::assert_abs_diff_eq!(look.setup().likeliest_period(), expected, epsilon = 0.15);
            assert!(look.rhythmic().iter().step_by(4).all(|&rhythmic| rhythmic));
        }
    }
}
