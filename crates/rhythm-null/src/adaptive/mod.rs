//! The default background, which learns the table's noise.

mod candidates;
mod first_look;
mod likelihood;
mod mixture;
mod recipes;
mod rhythm_space;
mod strata;
mod weights;

use candidates::Candidates;
use first_look::FirstLook;
use likelihood::Likelihood;
use mixture::Mixture;
use rayon::{iter::Either, prelude::*};
use recipes::Recipes;
use rhythm_core::{
    Background, Error, Noise, Sampler, Series, Setup,
    ndarray::{ArrayView2, ArrayViewMut1, ArrayViewMut2, s},
};
use rhythm_space::{CLEAR, FAINT, rhythm_space};
use strata::Strata;

use crate::{
    marginals::{Marginals, Ranks, Shape},
    streams::draw_by_plan,
};

pub(crate) const NAME: &str = "adaptive";

/// Noise like the table's own: its autocorrelation, its trends, any disturbance that replicates
/// share, and each row's distribution of values and gaps.
///
/// 1. A cosine of the period range is removed from each row, and its harmonics too if the row looks
///    rhythmic, so that a rhythm is not taken for autocorrelation.
/// 2. What is left gives the row's likelihood under each of a grid of [`Noise`] models.
/// 3. All rows together give the models' frequencies in the table. A table of few rows leans on a
///    prior worth two rows, whose mean AR(1) coefficient is about 0.2.
/// 4. Rows that are alike share a null distribution: draws from the models that are probable for
///    them. For rows whose values do not look normal, draws take on those values.
///
/// With fewer than 8 distinct times a sharp rhythm cannot be told from correlated noise, and the
/// samples are taken to be independent, apart from trends.
///
/// ```
/// let calibration = rhythm_null::Calibration::new().background(rhythm_null::Adaptive);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Adaptive;

/// The most values, and the most likelihoods, that the models' frequencies are estimated from.
const LEARNING_VALUES: usize = 400_000;
const LEARNING_LIKELIHOODS: usize = 14_000_000;

impl Background for Adaptive {
    fn name(&self) -> &str {
        NAME
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        draw_by_plan(self, like, normals, out);
    }

    fn plan<'a>(
        &'a self,
        setup: &Setup,
        table: ArrayView2<'a, f64>,
    ) -> Result<Box<dyn Sampler + 'a>, Error> {
        let design = setup.design();
        let marginals = Marginals::new(design, table)?;
        let usable: Vec<usize> = (0..table.nrows())
            .filter(|&row| marginals.class(row).is_some())
            .collect();
        let spaces = [FAINT, CLEAR].map(|allowance| rhythm_space(setup, allowance));
        let look = FirstLook::new(setup, table.view(), &marginals, &usable, &spaces)?;
        let mut candidates = Candidates::new(design).with_white_share(setup);
        if look.trends_bend {
            candidates = candidates.without_weak_trends();
        }

        let [faint, clear] =
            spaces.map(|space| Likelihood::new(design, space, &candidates, &marginals));
        let mut likelihoods = [faint?, clear?];
        let learning_rows =
            (LEARNING_VALUES / design.samples()).min(LEARNING_LIKELIHOODS / candidates.len());
        // Rounds that interleave make the first one a fair sample of a sorted table.
        let rounds = usable.len().div_ceil(learning_rows.max(1024)).max(1);
        let round = |first: usize| -> (Vec<usize>, Vec<usize>) {
            let rows = usable.iter().skip(first).step_by(rounds);
            rows.partition(|&&row| look.rhythmic[row])
        };
        let (rhythmic, others) = round(0);
        let sample: Vec<_> = likelihoods[0]
            .of(others)
            .chain(likelihoods[1].of(rhythmic))
            .collect();
        let mixture = Mixture::fit(&candidates, &sample);
        for likelihood in &mut likelihoods {
            likelihood.keep(|model| mixture.is_plausible(candidates.levels(model)));
        }
        let [faint, clear] = &likelihoods;
        let later = (1..rounds)
            .map(round)
            .map(|(rhythmic, others)| Either::Right(faint.of(others).chain(clear.of(rhythmic))));
        let all = [Either::Left(sample.into_par_iter())]
            .into_iter()
            .chain(later);
        let strata = Strata::new(&candidates, &mixture, &marginals, table.nrows(), all)?;

        let own_values = usable.iter().filter(|&&row| {
            marginals
                .class(row)
                .is_some_and(|c| c.shape != Shape::Normal)
        });
        let noise = mixture.typical(&candidates)?;
        Ok(Box::new(Learnt {
            summary: summary(
                &candidates,
                noise,
                own_values.count(),
                usable.len(),
                strata.count(),
            ),
            recipes: Recipes::new(design, &candidates)?,
            samples: design.samples(),
            noise,
            strata,
            marginals,
        }))
    }
}

fn summary(
    candidates: &Candidates,
    noise: Noise,
    own_values: usize,
    rows: usize,
    strata: usize,
) -> String {
    let mut found = vec![match candidates.learns_correlation {
        true => format!("mean AR(1) coefficient {:.2}", noise.coefficient()),
        false => {
            "under 8 distinct times, so samples are taken as independent, as if shuffled".to_owned()
        }
    }];
    let percent = |share: f64| (100.0 * share).round();
    if noise.white() >= 0.05 && noise.coefficient() >= 0.1 {
        found.push(format!(
            "{}% of the variance uncorrelated",
            percent(noise.white())
        ));
    }
    if noise.shared() >= 0.02 {
        found.push(format!(
            "{}% of the variance shared by replicates",
            percent(noise.shared())
        ));
    }
    found.push(match noise.trend() {
        ..0.02 => "no trends".to_owned(),
        trend => format!("linear trends with {trend:.2} times the noise's variance"),
    });
    let noun = if strata == 1 { "stratum" } else { "strata" };
    let mut summary = format!("{}; drew such noise in {strata} {noun}", found.join(", "));
    let share = percent(own_values as f64 / rows.max(1) as f64);
    if share > 0.0 {
        summary += &format!(
            ", with the row's own values for the {share}% of rows that do not look normal"
        );
    }
    summary
}

struct Learnt<'a> {
    marginals: Marginals<'a>,
    strata: Strata,
    recipes: Recipes,
    samples: usize,
    noise: Noise,
    summary: String,
}

impl Sampler for Learnt<'_> {
    /// One for each sample, one to choose the model, and one for the slope.
    fn normals(&self) -> usize {
        self.samples + 2
    }

    fn stratum(&self, row: usize) -> Option<u32> {
        self.strata.of(row)
    }

    fn draw_block(
        &self,
        rows: &[usize],
        normals: ArrayView2<'_, f64>,
        mut out: ArrayViewMut2<'_, f64>,
    ) {
        let samples = self.samples;
        let (mut draw, mut ranks) = (vec![0.0; samples], Ranks::default());
        for ((&row, normals), out) in rows.iter().zip(normals.rows()).zip(out.rows_mut()) {
            let model = self.strata.model(row, normals[samples]);
            ArrayViewMut1::from(&mut draw).assign(&normals.slice(s![..samples]));
            self.recipes.apply(model, normals[samples + 1], &mut draw);
            match self.marginals.class(row).map(|class| class.shape) {
                Some(Shape::Normal) => self.marginals.with_gaps(row, &draw, out),
                _ => self.marginals.with_values(row, &mut draw, &mut ranks, out),
            }
        }
    }

    fn noise(&self) -> Option<Noise> {
        Some(self.noise)
    }

    fn summary(&self) -> Option<String> {
        Some(self.summary.clone())
    }
}
