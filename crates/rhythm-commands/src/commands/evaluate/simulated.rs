//! Methods side by side on simulated rows.

use anyhow::Result;
use rhythm::{
    io::Output,
    report::Report,
    sim::{Shape, Spread, measures::Performance},
};

use crate::{
    Context,
    args::{self, ReportArgs, ScenarioArgs},
    failure::usage,
};

/// Every method on one simulated table.
pub(super) struct Trial {
    shape: Shape,
    amplitude: Spread,
    methods: Vec<Performance>,
}

pub(super) fn evaluate(
    context: &Context,
    scenario: &ScenarioArgs,
    times: &[f64],
    report: &ReportArgs,
) -> Result<Vec<Trial>> {
    let design = scenario.simulation.design(times)?;
    let (periods, simulations) = scenario.simulations(&design)?;
    let ((rhythmic, nulls), samples) = (scenario.simulation.rows(), design.samples());
    context.say(format_args!(
        "each table: {rhythmic} rhythmic and {nulls} null rows of {samples} samples; period: {periods}"
    ));
    let analysis =
        scenario
            .analysis
            .analysis(context, std::slice::from_ref(&design), periods, false, None)?;
    let mut trials = Vec::new();
    for &shape in &scenario.simulation.shape {
        for (simulation, &amplitude) in simulations.iter().zip(&scenario.simulation.amplitude) {
            let data = simulation.clone().waveform(shape).run().map_err(usage)?;
            let outcome = analysis.run(data.values(), data.design())?;
            let judge = |findings| Performance::new(findings, data.truth());
            let methods = outcome
                .findings()
                .iter()
                .cloned()
                .map(judge)
                .collect::<Result<_, _>>()?;
            trials.push(Trial {
                shape,
                amplitude,
                methods,
            });
        }
    }
    let assumptions = [
        scenario.simulation.describe_rows(),
        scenario.simulation.describe_noise(),
    ];
    context.say(&assumptions[1]);
    let name = |trial: &Trial| format!("{}, amplitude {}", trial.shape.name(), trial.amplitude);
    let named: Vec<_> = trials
        .iter()
        .map(|trial| (name(trial), &trial.methods[..]))
        .collect();
    let page = assumptions
        .into_iter()
        .fold(
            args::report(context, "Methods on simulated rows", None),
            Report::assumption,
        )
        .fdr_level(scenario.fdr_level)?
        .evaluation(&design, periods.middle(), &named);
    report.conclude(context, &page)?;
    Ok(trials)
}

const HEADER: [&str; 14] = [
    "shape",
    "amplitude",
    "method",
    "auc",
    "false_positive_rate",
    "found",
    "false_share",
    "ppv",
    "mcc",
    "peak_time_error",
    "peak_time_bias",
    "amplitude_error",
    "amplitude_bias",
    "period_error",
];

pub(super) fn write(output: &Output, trials: &[Trial], fdr: f64) -> Result<()> {
    let lines = trials
        .iter()
        .flat_map(|trial| trial.methods.iter().map(move |one| (trial, one)));
    let lines: Vec<_> = lines.collect();
    Ok(output.write_rows(&HEADER, lines.len(), |index, row| {
        let (trial, method) = lines[index];
        let calls = method.at_fdr(fdr);
        row.push(trial.shape.name())
            .push(&trial.amplitude.to_string())
            .push(method.method())
            .push(method.roc().auc())
            .push(method.at_p(0.05).false_positive_rate())
            .push(calls.sensitivity())
            .push(calls.false_share())
            .push(calls.ppv())
            .push(calls.mcc());
        for errors in [method.peak_time_errors(), method.amplitude_errors()] {
            row.push(errors.mean_absolute())
                .push(&errors.bias().to_string());
        }
        row.push(method.period_errors().mean_absolute());
    })?)
}
