//! The default's own steps, one by one.

use criterion::{Criterion, Throughput};
use rhythm::{
    ndarray::s,
    noise::{
        Evidence, FirstLook, Mixture, Rows, SampleCovariance, Subspaces, Variance, VariancePrior,
        marginals::Marginals, other_rhythm,
    },
    null::weighted_q_values,
};

use crate::{ROWS, data};

pub(crate) fn run(criterion: &mut Criterion) -> Result<(), Box<dyn std::error::Error>> {
    let data = data(48, 0.0)?;
    let (setup, design) = (data.setup(), data.design());
    // One hidden factor, whose loadings and values are taken from the table itself.
    let own = data.values();
    let table = &own
        + own
            .slice(s![..;-1, ..1])
            .dot(&own.slice(s![ROWS - 1.., ..]));
    let table = table.view();
    let mut group = criterion.benchmark_group("noise");
    group.throughput(Throughput::Elements(ROWS as u64));

    let rows = Rows::new(design, table)?;
    group.bench_function("rows", |b| b.iter(|| Rows::new(design, table)));
    group.bench_function("other rhythm", |b| b.iter(|| other_rhythm(setup, table)));
    let look = FirstLook::new(setup, table, &rows)?;
    group.bench_function("first look", |b| {
        b.iter(|| FirstLook::new(setup, table, &rows))
    });

    let spaces = Subspaces::of_rhythm(setup);
    let covariance = || SampleCovariance::learn(&spaces, table, &rows);
    group.bench_function("sample covariance", |b| b.iter(covariance));
    let sample = covariance().ok_or("no covariance was learnt")?;
    let evidence = || Evidence::new(setup, spaces.clone(), sample.clone());
    group.bench_function("evidence", |b| b.iter(evidence));
    let evidence = evidence().ok_or("no evidence was found")?;
    let belief = evidence.belief(&[]);
    group.bench_function("recolouring", |b| b.iter(|| evidence.recolouring(&belief)));
    let map = evidence.recolouring(&belief).ok_or("no factor was found")?;
    group.bench_function("adjust", |b| b.iter(|| map.apply(table, &rows)));

    let marginals = Marginals::new(design, table)?;
    group.bench_function("marginals", |b| {
        b.iter(|| Marginals::new(design, table).is_ok())
    });
    let mixture =
        || Mixture::fit(setup, look.rhythmic(), &rows, &marginals, Some(&belief)).map(drop);
    group.bench_function("mixture", |b| b.iter(mixture));
    let variance = |row: usize| Variance {
        ln_value: table[[row, 0]] / 3.0,
        df: 45.0,
        level: row as f64,
        weight: 1.0,
        class: 0,
    };
    let variances: Vec<Variance> = (0..ROWS).map(variance).collect();
    group.bench_function("variance prior", |b| {
        b.iter(|| VariancePrior::fit(&variances))
    });
    let p: Vec<f64> = table
        .column(0)
        .iter()
        .map(|value| (-value * value).exp())
        .collect();
    group.bench_function("q-values", |b| {
        b.iter(|| weighted_q_values(&p, |row| (row as f64, 1.0)))
    });
    Ok(())
}
