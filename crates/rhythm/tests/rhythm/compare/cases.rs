//! Studies in which the groups do not differ. The tests bound their error rates, and the manual's
//! table prints them.

use rhythm::{
    Comparison, Design,
    methods::compare::Tests,
    ndarray::Axis,
    sim::{NoiseModel, Shape, Simulation},
};

use super::study::{Data, Study, design, draw, gaussian};

/// A study, and what is done to its values.
pub(super) struct Case {
    pub(super) name: &'static str,
    study: Study,
    alter: fn(Data, &Study) -> Data,
    /// The rows are compared in tables of at most this many.
    table_rows: usize,
}

impl Case {
    fn new(name: &'static str, study: Study) -> Self {
        Self {
            name,
            study,
            alter: |data, _| data,
            table_rows: usize::MAX,
        }
    }

    fn altered(self, alter: fn(Data, &Study) -> Data) -> Self {
        Self { alter, ..self }
    }

    fn in_tables_of(self, table_rows: usize) -> Self {
        Self { table_rows, ..self }
    }

    /// Every row's tests, with all rhythms multiplied by `gain`.
    pub(super) fn tests(&self, gain: f64) -> Vec<Tests> {
        let study = self.study.clone().with(|study| study.gain = gain);
        let data = (self.alter)(study.data().level(), &study);
        let comparison = Comparison::new().period(24.0).unwrap();
        let tables = data.values.axis_chunks_iter(Axis(0), self.table_rows);
        let compared =
            tables.map(|table| comparison.run(table, &data.design, &data.groups).unwrap());
        compared
            .flat_map(|compared| compared.tests().to_vec())
            .collect()
    }
}

/// The share of p-values below `level`, among the rows that have one.
pub(super) fn below(tests: &[Tests], p: fn(&Tests) -> f64, level: f64) -> f64 {
    let tested = || tests.iter().map(p).filter(|p| !p.is_nan());
    tested().filter(|&p| p < level).count() as f64 / tested().count() as f64
}

fn ar1(coefficient: f64) -> NoiseModel {
    gaussian(1.0).ar1(coefficient).unwrap()
}

pub(super) fn later(times: usize, step: f64, replicates: usize) -> Design {
    let times = design(times, step, replicates).times().to_vec();
    Design::new(times.iter().map(|time| time + step / 2.0)).unwrap()
}

/// Multiplies the noise by a factor that depends on the row and the group.
fn scale_noise(data: Data, study: &Study, factor: impl Fn(usize, usize) -> f64) -> Data {
    let signal = study.clone().noise(gaussian(0.0)).data().level().values;
    data.map(|value, row, column, group| {
        signal[[row, column]] + (value - signal[[row, column]]) * factor(row, group)
    })
}

pub(super) fn sizes_and_noise() -> Vec<Case> {
    let (pair, unequal) = (
        || Study::pair(8, 3.0, 2),
        || Study::new([design(8, 3.0, 4), design(8, 3.0, 1)]),
    );
    let three = Study::new([design(8, 3.0, 2), design(8, 3.0, 1), design(8, 3.0, 3)]);
    vec![
        Case::new("8 × 2", pair()),
        Case::new("6 × 1", Study::pair(6, 4.0, 1)),
        Case::new("8 × 4 against 8 × 1", unequal()),
        Case::new(
            "The same, the small group noisy",
            unequal().sds(&[1.0, 3.0]),
        ),
        Case::new(
            "The same, the small group quiet",
            unequal().sds(&[3.0, 1.0]),
        ),
        Case::new("Noise SD 1 against 3", pair().sds(&[1.0, 3.0])),
        Case::new(
            "Three groups, unequal in size and noise",
            three.sds(&[1.0, 3.0, 0.5]),
        ),
        Case::new("Noise level differs by row", pair()).altered(|data, study| {
            let logs = draw(study.rows, 1, gaussian(0.5), 5);
            scale_noise(data, study, |row, _| logs[[row, 0]].exp())
        }),
        Case::new("Noise level differs by row and group", pair()).altered(|data, study| {
            let logs = draw(study.rows, 2, gaussian(0.5), 5);
            scale_noise(data, study, |row, group| logs[[row, group]].exp())
        }),
        Case::new("A few noisy rows", pair()).altered(|data, study| {
            scale_noise(data, study, |row, _| if row % 50 == 0 { 4.0 } else { 1.0 })
        }),
        Case::new(
            "Heavy tails",
            pair().noise(NoiseModel::heavy_tailed(1.0, 3.0).unwrap()),
        ),
        Case::new("Counts, 6 × 3", Study::pair(6, 4.0, 3)).altered(|data, study| {
            let rhythmic = (1500.0 * study.gain) as usize;
            let counts = Simulation::new(data.design.clone()).rows(rhythmic, study.rows - rhythmic);
            let counts = counts
                .amplitude(0.5..=2.0)
                .unwrap()
                .noise(NoiseModel::counts(1.0..=5000.0, 0.05).unwrap());
            Data {
                values: counts.run().unwrap().values().to_owned(),
                ..data
            }
        }),
    ]
}

pub(super) fn shapes() -> Vec<Case> {
    let sharp = [Shape::Peak, Shape::Square, Shape::Sawtooth];
    let unreplicated = || Study::pair(12, 2.0, 1).shapes(&sharp);
    let drifting = Study::pair(24, 2.0, 1).shapes(&Shape::NON_STATIONARY);
    vec![
        Case::new(
            "Peaks, squares and sawteeth, 8 × 2",
            Study::pair(8, 3.0, 2).shapes(&sharp),
        ),
        Case::new("The same, 12 × 1", unreplicated()),
        Case::new(
            "The same with 20% gaps",
            unreplicated().with(|study| study.missing = 0.2),
        ),
        Case::new(
            "Damped, with a period of 22 h, 24 × 1",
            drifting.with(|study| study.period = 22.0),
        ),
    ]
}

pub(super) fn correlated_noise() -> Vec<Case> {
    let (long, noise) = (|| Study::pair(24, 2.0, 1), NoiseModel::default());
    let latent = ar1(0.8).shared(1.0).and_then(|noise| noise.white(0.5));
    vec![
        Case::new("AR(1) 0.5, 24 × 1", long().noise(ar1(0.5))),
        Case::new("AR(1) 0.5, 8 × 2", Study::pair(8, 3.0, 2).noise(ar1(0.5))),
        Case::new(
            "AR(1) 0.95, 300 × 1",
            Study::pair(300, 0.25, 1).rows(3000).noise(ar1(0.95)),
        ),
        Case::new(
            "AR(1) 0 to 0.7, 24 × 1",
            long().noise(noise.ar1(0.0..=0.7).unwrap()),
        ),
        Case::new(
            "A trend in each group, 24 × 1",
            long().noise(noise.trend(3.0).unwrap()),
        ),
        Case::new(
            "A trend in each group, 12 × 1 over one day",
            Study::pair(12, 2.0, 1).noise(noise.trend(3.0).unwrap()),
        ),
        Case::new(
            "Replicates share 30% of the variance, 6 × 3",
            Study::pair(6, 4.0, 3).noise(noise.shared(0.3).unwrap()),
        ),
        Case::new(
            "Replicates share AR(1) 0.8 and differ by errors, 12 × 2",
            Study::pair(12, 2.0, 2).noise(latent.unwrap()),
        ),
    ]
}

/// Each replicate is a subject of one group, with a level and a rhythm of its own.
fn nested(data: Data, study: &Study) -> Data {
    let samples = study.groups[0].design.samples();
    let count = samples / 8;
    data.with_classes(
        |sample| sample % count + count * (sample / samples),
        2.0,
        0.7 * study.gain,
    )
}

/// Each replicate is a subject of both groups, and each of its visits has its own level and rhythm.
fn followed(data: Data, study: &Study) -> Data {
    let (count, plain) = (study.groups[0].design.samples() / 8, data.design.clone());
    let visits = Data {
        design: plain,
        ..nested(data, study)
    };
    visits.with_classes(|sample| sample % count, 2.0, 0.5 * study.gain)
}

pub(super) fn subjects() -> Vec<Case> {
    let study = |subjects: usize| Study::pair(8, 3.0, subjects).rows(3000);
    let gaps =
        |subjects: usize, missing: f64| study(subjects).with(|study| study.missing = missing);
    vec![
        Case::new("Unbalanced batches", Study::pair(8, 3.0, 3)).altered(|data, _| {
            data.with_classes(
                |sample| usize::from(sample < 20 || sample.is_multiple_of(5)),
                2.0,
                0.0,
            )
        }),
        Case::new("Three subjects a group, each with its own rhythm", study(3)).altered(nested),
        Case::new("Four, with 20% gaps", gaps(4, 0.2)).altered(nested),
        Case::new(
            "Four subjects in both groups, each visit with its own rhythm",
            study(4),
        )
        .altered(followed),
        Case::new("Six, with 10% gaps", gaps(6, 0.1)).altered(followed),
        Case::new("Six, with AR(1) 0.5", study(6).noise(ar1(0.5))).altered(followed),
    ]
}

pub(super) fn small_tables() -> Vec<Case> {
    let unequal = || {
        Study::new([design(6, 4.0, 4), design(6, 4.0, 2)])
            .rows(1000)
            .sds(&[1.0, 2.0])
    };
    let correlated = Study::pair(24, 2.0, 1).rows(2000).noise(ar1(0.5));
    vec![
        Case::new("Tables of one row", unequal()).in_tables_of(1),
        Case::new("Tables of ten rows", unequal()).in_tables_of(10),
        Case::new("Tables of ten rows, AR(1) 0.5", correlated).in_tables_of(10),
    ]
}

pub(super) fn one_correlated_row() -> Case {
    let study = Study::pair(24, 2.0, 1).rows(600).noise(ar1(0.5));
    Case::new("Tables of one row, AR(1) 0.5", study).in_tables_of(1)
}

/// Here the tests allow for the worst, so they may err on the safe side.
pub(super) fn cautious() -> Vec<Case> {
    let square = |designs: [Design; 2]| Study::new(designs).shapes(&[Shape::Square]);
    let interleaved = Study::new([design(12, 2.0, 1), later(12, 2.0, 1)]);
    let three = Study::new([design(8, 3.0, 2), design(8, 3.0, 1), design(6, 4.0, 3)]);
    vec![
        Case::new(
            "Three groups, unequal in size, noise and times",
            three.sds(&[1.0, 3.0, 0.5]),
        ),
        Case::new(
            "Three subjects in both groups",
            Study::pair(8, 3.0, 3).rows(3000),
        )
        .altered(followed),
        Case::new("Three hidden factors, 6 × 3", Study::pair(6, 4.0, 3)).altered(|data, study| {
            let (loadings, factors) = (
                draw(study.rows, 3, gaussian(0.7), 3),
                draw(3, 36, gaussian(1.0), 4),
            );
            Data {
                values: &data.values + loadings.dot(&factors),
                ..data
            }
        }),
        Case::new(
            "Peaks, squares and sawteeth at 12 different times",
            interleaved.shapes(&[Shape::Peak, Shape::Square, Shape::Sawtooth]),
        ),
        Case::new(
            "A square wave at six different times",
            square([design(6, 4.0, 3), later(6, 4.0, 3)]),
        ),
        Case::new(
            "A square wave at 12 times against 8",
            square([design(12, 2.0, 2), design(8, 3.0, 2)]),
        ),
    ]
}
