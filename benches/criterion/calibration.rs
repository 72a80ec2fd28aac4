use criterion::{Criterion, Throughput};
use rhythm::{
    Error,
    methods::Omnibus,
    ndarray::Array2,
    null::{self, Calibration},
};

use crate::{ROWS, data};

pub(crate) fn run(criterion: &mut Criterion) -> Result<(), Error> {
    let (data, noise) = (data(48, 0.0)?, data(52, 0.0)?);
    let rows: Vec<usize> = (0..ROWS).collect();
    for (background, same) in null::NAMES
        .into_iter()
        .filter_map(|name| null::by_name(name).zip(null::by_name(name)))
    {
        let mut group = criterion.benchmark_group(background.name());
        group.throughput(Throughput::Elements(ROWS as u64));
        group.bench_function("plan", |b| {
            b.iter(|| background.plan(data.setup(), data.values()).is_ok())
        });

        let sampler = background.plan(data.setup(), data.values())?;
        let normals = Array2::from_shape_fn((ROWS, sampler.normals()), |at| noise.values()[at]);
        let mut out = data.values().to_owned();
        group.bench_function("draw", |b| {
            b.iter(|| sampler.draw_block(&rows, normals.view(), out.view_mut()))
        });

        let calibration = Calibration::new().boxed_background(same);
        group.bench_function("calibrate omnibus", |b| {
            b.iter(|| calibration.run(&[&Omnibus::new()], data.setup(), data.values()))
        });
    }
    Ok(())
}
