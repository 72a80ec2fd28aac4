use criterion::{Criterion, Throughput};
use rhythm::{Error, Series, methods};

use crate::{ROWS, data};

pub(crate) fn run(criterion: &mut Criterion) -> Result<(), Error> {
    for detector in methods::NAMES.into_iter().filter_map(methods::by_name) {
        let mut group = criterion.benchmark_group(detector.name());
        for (case, data) in [
            ("12", data(12, 0.0)?),
            ("48", data(48, 0.0)?),
            ("48 with gaps", data(48, 0.2)?),
        ] {
            let plan = detector.plan(data.setup())?;
            group.throughput(Throughput::Elements(1));
            group.bench_function(format!("plan/{case}"), |b| {
                b.iter(|| detector.plan(data.setup()).is_ok())
            });
            let row = data.values().row(0).to_vec();
            let series = Series::new(data.design().times(), &row, data.setup().periods())?;
            group.bench_function(format!("one series/{case}"), |b| {
                b.iter(|| detector.score(series))
            });
            group.throughput(Throughput::Elements(ROWS as u64));
            group.bench_function(format!("score/{case}"), |b| {
                b.iter(|| plan.score(data.values()))
            });
            group.bench_function(format!("fit/{case}"), |b| {
                b.iter(|| plan.fit(data.values()))
            });
        }
    }
    Ok(())
}
