//! From scores to p-values and q-values.

use rayon::prelude::*;
use rhythm_core::{
    Error, Fit, Learnt, Plan, Sampler, Stage,
    numerics::{fdr::step_up, random::Stream},
};

use super::{Calibration, method::Method, splitting, stratum::Stratum, tail::Tail, tally};
use crate::{Fdr, benjamini_hochberg, weighted_q_values};

pub(super) struct Verdict {
    pub(super) p: Vec<f64>,
    /// The empirical q-values, if they were asked for.
    empirical: Option<Vec<f64>>,
    /// The smallest p that any row could have; 0 if that is not known.
    pub(super) floor: f64,
}

impl Verdict {
    /// The q-values. Empirical ones hold only while rows are `ranked_by_score`.
    pub(super) fn q_values(
        &mut self,
        fdr: Fdr,
        learnt: &Learnt,
        ranked_by_score: bool,
    ) -> Vec<f64> {
        match self.empirical.take().filter(|_| ranked_by_score) {
            Some(q) => q,
            None if fdr == Fdr::Weighted && learnt.rows.len() == self.p.len() => {
                weighted_q_values(&self.p, |row| {
                    (learnt.rows[row].level, learnt.rows[row].weight)
                })
            }
            None => benjamini_hochberg(&self.p),
        }
    }
}

/// The verdict of the published p-values.
pub(super) fn published(method: &str, plan: &dyn Plan, fits: &[Fit]) -> Result<Verdict, Error> {
    let p = |fit: &Fit| match fit.score {
        _ if !fit.is_tested() => Some(f64::NAN),
        f64::NEG_INFINITY => Some(1.0),
        _ => fit.p_nominal,
    };
    let p: Vec<f64> =
        fits.iter()
            .map(p)
            .collect::<Option<_>>()
            .ok_or_else(|| Error::BackgroundNeeded {
                method: method.to_owned(),
            })?;
    Ok(Verdict {
        empirical: None,
        p,
        floor: plan.smallest_p_nominal(),
    })
}

impl Calibration {
    /// Each method's verdict against the background, and the number of plain draws.
    pub(super) fn judge(
        &self,
        sampler: &dyn Sampler,
        methods: &[Method<'_>],
        fits: &[Vec<Fit>],
        rows: usize,
    ) -> Result<(Vec<Verdict>, usize), Error> {
        let strata = Stratum::all(sampler, rows, self.draws, Stream(self.seed));
        let draws = strata.iter().map(|stratum| stratum.draws).sum();
        let meter = self.meter(Stage::Drawing, draws);
        let tallies: Vec<_> = strata
            .par_iter()
            .map(|stratum| {
                let plans: Vec<_> = methods
                    .iter()
                    .map(|method| method.plan(stratum.number))
                    .collect();
                tally::draw(stratum, &plans, &meter)
            })
            .collect::<Result<_, _>>()?;

        for (method, fits) in fits.iter().enumerate() {
            if fits.iter().any(Fit::is_tested)
                && !tallies.is_empty()
                && tallies.iter().all(|of| of[method].tested == 0)
            {
                return Err(Error::UnusableBackground);
            }
        }

        let meter = self.meter(Stage::Refining, methods.len() * strata.len());
        let verdict = |method: usize| {
            let fits = &fits[method];
            let highest = |rows: &[usize]| {
                rows.iter()
                    .map(|&row| fits[row].score)
                    .fold(f64::NEG_INFINITY, f64::max)
            };
            let highest: Vec<f64> = strata
                .iter()
                .map(|stratum| highest(&stratum.rows))
                .collect();
            let overall = highest.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let tail = |((stratum, tallies), &own): ((&Stratum<'_>, &Vec<tally::Tally>), &f64)| {
                // The empirical FDR asks every stratum about every score.
                let reach = if self.fdr == Fdr::Empirical {
                    overall
                } else {
                    own
                };
                let plan = methods[method].plan(stratum.number);
                let tail = splitting::tail(stratum, plan, &tallies[method], reach, &meter)?;
                meter.advance(1).map(|()| tail)
            };
            let tails: Vec<Tail> = strata
                .par_iter()
                .zip(&tallies)
                .zip(&highest)
                .map(tail)
                .collect::<Result<_, _>>()?;
            Ok(self.calibrated(sampler, &strata, &tails, fits))
        };
        let verdicts = (0..methods.len()).into_par_iter().map(verdict);
        Ok((verdicts.collect::<Result<_, Error>>()?, draws))
    }

    fn calibrated(
        &self,
        sampler: &dyn Sampler,
        strata: &[Stratum<'_>],
        tails: &[Tail],
        fits: &[Fit],
    ) -> Verdict {
        let (mut p, mut tested) = (vec![f64::NAN; fits.len()], Vec::new());
        for (stratum, tail) in strata.iter().zip(tails) {
            let rows = stratum
                .rows
                .par_iter()
                .with_min_len(1024)
                .filter(|&&row| fits[row].is_tested());
            let found: Vec<_> = rows.map(|&row| (row, tail.p(fits[row].score))).collect();
            tested.push(found.len() as f64);
            found.into_iter().for_each(|(row, found)| p[row] = found);
        }
        let empirical = (self.fdr == Fdr::Empirical).then(|| {
            let key = |(fit, p): (&Fit, &f64)| if p.is_nan() { *p } else { -fit.score };
            let widen = |p: f64| sampler.learnt().map_or(p, |learnt| learnt.widen(p));
            step_up(&fits.iter().zip(&p).map(key).collect::<Vec<_>>(), |key| {
                let each = tails.iter().zip(&tested);
                each.map(|(tail, rows)| rows * widen(tail.p(-key))).sum()
            })
        });
        let floor = tails
            .iter()
            .map(Tail::floor)
            .reduce(f64::min)
            .unwrap_or(0.0);
        Verdict {
            p,
            empirical,
            floor,
        }
    }
}
