//! Simulated studies of several groups, whose rows have the same rhythms unless told otherwise.

use rhythm::{
    Compared, Comparison, Covariate, Design, Groups, Rhythm,
    ndarray::{Array2, Axis, concatenate},
    sim::{NoiseModel, Shape, Simulation},
};

#[derive(Clone)]
pub(super) struct Group {
    pub(super) design: Design,
    pub(super) noise: NoiseModel,
}

#[derive(Clone)]
pub(super) struct Study {
    pub(super) groups: Vec<Group>,
    pub(super) rows: usize,
    pub(super) shapes: Vec<Shape>,
    pub(super) period: f64,
    pub(super) missing: f64,
    /// Multiplies every rhythm.
    pub(super) gain: f64,
    /// Every sixth row of the last group has its amplitude multiplied, and its peak delayed, by these.
    pub(super) change: (f64, f64),
}

pub(super) struct Data {
    pub(super) values: Array2<f64>,
    pub(super) design: Design,
    pub(super) groups: Groups,
    /// The reference group's.
    pub(super) truth: Vec<Rhythm>,
}

pub(super) fn design(times: usize, step: f64, replicates: usize) -> Design {
    Design::replicated(times, step, replicates).unwrap()
}

pub(super) fn gaussian(sd: f64) -> NoiseModel {
    NoiseModel::gaussian(sd).unwrap()
}

/// Independent noise from its own seed.
pub(super) fn draw(rows: usize, columns: usize, noise: NoiseModel, seed: u64) -> Array2<f64> {
    let simulation = Simulation::new(design(columns, 1.0, 1)).rows(0, rows);
    simulation
        .noise(noise)
        .seed(seed)
        .run()
        .unwrap()
        .values()
        .to_owned()
}

pub(super) fn is_changed(row: usize) -> bool {
    row.is_multiple_of(6)
}

impl Study {
    /// Cosines of amplitude 2 in noise of SD 1, with baselines 0, 3, 6 and so on.
    pub(super) fn new(designs: impl IntoIterator<Item = Design>) -> Self {
        let noise = NoiseModel::default();
        Self {
            groups: designs
                .into_iter()
                .map(|design| Group { design, noise })
                .collect(),
            rows: 6000,
            shapes: vec![Shape::Cosine],
            period: 24.0,
            missing: 0.0,
            gain: 1.0,
            change: (1.0, 0.0),
        }
    }

    /// Two groups sampled alike.
    pub(super) fn pair(times: usize, step: f64, replicates: usize) -> Self {
        Self::new(vec![design(times, step, replicates); 2])
    }

    pub(super) fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub(super) fn noise(self, noise: NoiseModel) -> Self {
        self.with(|study| {
            study
                .groups
                .iter_mut()
                .for_each(|group| group.noise = noise)
        })
    }

    pub(super) fn sds(self, sds: &[f64]) -> Self {
        self.with(|study| {
            study
                .groups
                .iter_mut()
                .zip(sds)
                .for_each(|(group, &sd)| group.noise = gaussian(sd))
        })
    }

    pub(super) fn shapes(self, shapes: &[Shape]) -> Self {
        self.with(|study| study.shapes = shapes.to_vec())
    }

    pub(super) fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    /// One seed gives the same peak times at any sampling times.
    fn signal(&self, design: &Design, (gain, delay): (f64, f64)) -> (Array2<f64>, Vec<Rhythm>) {
        let earlier = Design::new(design.times().iter().map(|time| time - delay)).unwrap();
        let simulation = Simulation::new(earlier)
            .rows(self.rows, 0)
            .waveforms(self.shapes.clone());
        let data = simulation
            .period(self.period)
            .unwrap()
            .noise(gaussian(0.0))
            .run()
            .unwrap();
        let truth = data.truth().iter().map(|truth| truth.rhythm.unwrap());
        (&data.values() * (gain * self.gain), truth.collect())
    }

    pub(super) fn data(&self) -> Data {
        let (mut parts, mut times, mut labels) = (Vec::new(), Vec::<f64>::new(), Vec::new());
        for (index, Group { design, noise }) in self.groups.iter().enumerate() {
            let mut values = self.signal(design, (1.0, 0.0)).0;
            if index + 1 == self.groups.len() {
                let changed = self.signal(design, self.change).0;
                for row in (0..self.rows).filter(|&row| is_changed(row)) {
                    values.row_mut(row).assign(&changed.row(row));
                }
            }
            let nulls = Simulation::new(design.clone())
                .rows(0, self.rows)
                .noise(*noise);
            let nulls = nulls.missing(self.missing).unwrap().seed(10 + index as u64);
            parts.push(values + nulls.run().unwrap().values() + 3.0 * index as f64);
            times.extend(design.times());
            labels.extend(vec![format!("group {index}"); design.samples()]);
        }
        let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
        Data {
            values: concatenate(Axis(1), &parts).unwrap(),
            design: Design::new(times).unwrap(),
            groups: Groups::new(labels).unwrap(),
            truth: self.signal(&self.groups[0].design, (1.0, 0.0)).1,
        }
    }
}

impl Data {
    pub(super) fn compare(&self) -> Compared {
        let comparison = Comparison::new().period(24.0).unwrap();
        comparison
            .run(self.values.view(), &self.design, &self.groups)
            .unwrap()
    }

    /// Changes each value, given its row, its column and its group.
    pub(super) fn map(mut self, change: impl Fn(f64, usize, usize, usize) -> f64) -> Self {
        for ((row, column), value) in self.values.indexed_iter_mut() {
            *value = change(*value, row, column, self.groups.of_samples()[column]);
        }
        self
    }

    /// Takes away the differences of baseline.
    pub(super) fn level(self) -> Self {
        self.map(|value, _, _, group| value - 3.0 * group as f64)
    }

    pub(super) fn adjusted_for(mut self, covariate: Covariate) -> Self {
        self.design = self.design.with_covariate(covariate).unwrap();
        self
    }

    /// Gives each class of a new covariate its own level, and its own departure from the rhythm.
    pub(super) fn with_classes(
        self,
        class: impl Fn(usize) -> usize,
        level_sd: f64,
        wave_sd: f64,
    ) -> Self {
        let times = self.design.times().to_vec();
        let effects = draw(self.values.nrows(), 3 * times.len(), gaussian(1.0), 99);
        let labels = (0..times.len()).map(|column| class(column).to_string());
        self.adjusted_for(Covariate::categorical("class", labels))
            .map(|value, row, column, _| {
                let effect = |term| effects[[row, 3 * class(column) + term]];
                let (sin, cos) = (times[column] / 24.0 * std::f64::consts::TAU).sin_cos();
                value + level_sd * effect(0) + wave_sd * (effect(1) * cos + effect(2) * sin)
            })
    }
}
