use std::hint::black_box;

use criterion::Criterion;
use rhythm::{
    Error,
    methods::{
        arser::{Autoregression, Estimator},
        fisher, jtk,
    },
};

pub(crate) fn run(criterion: &mut Criterion) -> Result<(), Error> {
    let data = crate::data(48, 0.0)?;
    let (row, references) = (
        data.values().row(0).to_vec(),
        jtk::References::new(data.setup())?,
    );
    let mut group = criterion.benchmark_group("internals");
    group.bench_function("jtk null", |b| {
        b.iter(|| jtk::Null::new(black_box(&[1; 48])))
    });
    group.bench_function("jtk statistics", |b| {
        b.iter(|| references.statistics(black_box(&row)))
    });
    group.bench_function("hodges-lehmann", |b| {
        b.iter(|| jtk::hodges_lehmann(black_box(&row)))
    });
    group.bench_function("periodogram", |b| {
        b.iter(|| fisher::periodogram(black_box(&row)))
    });
    for estimator in [
        Estimator::YuleWalker,
        Estimator::Burg,
        Estimator::MaximumLikelihood,
    ] {
        group.bench_function(estimator.to_string(), |b| {
            b.iter(|| Autoregression::fit(black_box(&row), 6, estimator))
        });
    }
    Ok(())
}
