//! A background of your own works with every detector.

use rhythm::{
    Analysis, Background, Design, Series,
    methods::Cosinor,
    null::Gaussian,
    sim::{NoiseModel, Simulation},
};

/// Brownian motion: what a drifting instrument would record.
struct RandomWalk;

impl Background for RandomWalk {
    fn name(&self) -> &str {
        "random-walk"
    }

    fn draw(&self, like: Series<'_>, normals: &[f64], out: &mut [f64]) {
        let (mut level, mut before) = (0.0, like.times()[0]);
        for ((value, normal), &time) in out.iter_mut().zip(normals).zip(like.times()) {
            level += normal * (time - before).sqrt();
            (*value, before) = (level, time);
        }
    }
}

fn main() -> Result<(), rhythm::Error> {
    let drifting = NoiseModel::default().ar1(0.99)?;
    let data = Simulation::new(Design::even(24, 2.0)?)
        .rows(0, 5000)
        .noise(drifting)
        .run()?;
    let cosinor = Analysis::new().detector(Cosinor::new());
    for analysis in [
        cosinor.clone().background(Gaussian),
        cosinor.background(RandomWalk),
    ] {
        let outcome = analysis.run(data.values(), data.design())?;
        let false_alarms = outcome.first().p().iter().filter(|&&p| p < 0.05).count();
        println!(
            "{}: {false_alarms} of 5000 drifting series have p < 0.05",
            outcome.background().unwrap_or("none")
        );
    }
    Ok(())
}
