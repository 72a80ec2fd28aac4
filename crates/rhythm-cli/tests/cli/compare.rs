//! `rhythm compare`.

use std::f64::consts::TAU;

use crate::harness::{Folder, Grid, assert_close, noise, times};

/// In the mutant, `g0` peaks 6 h later, `g1` is flat, `g2` is 1 higher, and `g3` is flat in both.
pub(crate) fn mutants() -> Grid {
    let times = times(6, 4.0, 3).repeat(2);
    let value = |row: usize, sample: usize| {
        let wild = [
            (2.0, 3.0, 5.0),
            (2.0, 3.0, 5.0),
            (2.0, 3.0, 5.0),
            (0.0, 0.0, 5.0),
        ];
        let mutant = [
            (2.0, 9.0, 5.0),
            (0.0, 0.0, 5.0),
            (2.0, 3.0, 6.0),
            (0.0, 0.0, 5.0),
        ];
        let (amplitude, peak, baseline) = [wild, mutant][sample / 18][row];
        baseline + amplitude * (TAU * (times[sample] - peak) / 24.0).cos() + noise(row, sample)
    };
    let name = |sample: usize, time: &str| {
        format!("{}_ZT{time}_{}", ["WT", "KO"][sample / 18], sample % 3 + 1)
    };
    Grid::new(&times, 4, value).named(name)
}

#[test]
fn names_and_measures_each_change() {
    let folder = Folder::new().with("table", mutants().tsv());
    let results = folder
        .run("compare table --fdr-level 0.01")
        .says("reference: WT")
        .results();
    assert_eq!(
        results.header[..6],
        [
            "id",
            "status",
            "p_rhythm",
            "q_rhythm",
            "p_baseline",
            "q_baseline"
        ]
    );
    assert_eq!(
        results.text("call"),
        ["changed", "lost", "same", "arrhythmic"]
    );
    let chance = |row| {
        (0..18)
            .map(|i| noise(row, 18 + i) - noise(row, i))
            .sum::<f64>()
            / 18.0
    };
    let baselines = [chance(0), chance(1), 1.0 + chance(2), chance(3)];
    assert_close(&results.numbers("baseline_diff_KO"), &baselines, 1e-3);
    assert_close(
        &results.numbers("amplitude_diff_KO"),
        &[0.0, -2.0, 0.0, 0.0],
        0.35,
    );
    let shift =
        ["_low", "", "_high"].map(|end| results.numbers(&format!("peak_time_diff{end}_KO"))[0]);
    assert!(
        shift.is_sorted() && shift[0] > 4.5 && shift[2] < 7.5,
        "{shift:?}"
    );

    let mirrored = folder.run("compare table --reference KO").results();
    assert_eq!(mirrored.text("call")[1], "gained");
    assert_close(
        &mirrored.numbers("peak_time_diff_WT")[..1],
        &[-shift[1]],
        1e-6,
    );
}

#[test]
fn a_third_group_adds_a_test_of_each_against_the_reference() {
    let third = |sample: usize, name: &str| match sample {
        ..18 if sample.is_multiple_of(3) => name.replace("WT", "HET"),
        _ => name.to_owned(),
    };
    let folder = Folder::new().with("table", mutants().named(third).tsv());
    let results = folder.run("compare table --reference WT").results();
    assert!(results.numbers("p_rhythm_KO")[0] < 1e-6 && results.numbers("p_rhythm_HET")[0] > 0.01);
    assert_eq!(results.numbers("n_HET")[0], 6.0);
}

#[test]
fn says_what_is_missing() {
    let plain = Grid::cosines(&times(6, 4.0, 1), 2).tsv();
    let folder = Folder::new()
        .with("table", mutants().tsv())
        .with("plain", plain);
    folder.run("compare plain").fails(2).says("--group");
    folder
        .run("compare table --reference wild")
        .fails(2)
        .says("WT, KO");
    folder.run("compare table --fdr-level 5").fails(2);
    folder
        .run("compare table --period 8")
        .fails(1)
        .says("points of the cycle");
}

#[test]
#[ignore = "needs the shared data"]
fn runs_on_the_shared_tables() {
    let diet = "compare @data/liver_diet_counts.tsv.gz --samples @data/liver_diet_samples.tsv --group condition";
    assert_eq!(
        Folder::new()
            .run(diet)
            .says("transform: counts")
            .results()
            .rows
            .len(),
        37_310
    );
    let blood = "compare @data/metacycle_cycHumanBloodData.csv --samples @data/metacycle_cycHumanBloodDesign.csv --group group --covariate subject";
    assert_eq!(
        Folder::new().run(blood).results().text("status"),
        ["ok"; 10]
    );
}

#[test]
fn the_margin_sets_what_is_the_same() {
    let folder = Folder::new().with("table", mutants().tsv());
    let strict = folder.run("compare table --peak-time-margin 0.1 --no-factors");
    assert_eq!(
        strict
            .says("shared with the reference")
            .results()
            .text("call")[2],
        "unclear"
    );
    folder.run("compare table --amplitude-margin 2").fails(2);
}

#[test]
fn factors_and_a_modifier_get_columns_of_their_own() {
    let mut sheet = "sample\ttime\tstrain\tsex\tage\n".to_owned();
    for sample in 0..36 {
        let (strain, sex) = (["WT", "KO"][sample / 18], ["f", "m"][sample % 2]);
        let (time, age) = (sample / 3 % 6 * 4, sample * 7 % 11);
        sheet += &format!("s{sample}\t{time}\t{strain}\t{sex}\t{age}\n");
    }
    let table = mutants().named(|sample, _| format!("s{sample}"));
    let folder = Folder::new()
        .with("table", table.tsv())
        .with("sheet", sheet);
    let results = folder
        .run("compare table --samples sheet --group strain,sex --modifier age")
        .results();
    assert!(results.numbers("p_effect_strain")[0] < 1e-6);
    assert!(results.numbers("p_effect_strain:sex")[0] > 0.001);
    assert!(results.numbers("amplitude_slope_age")[0].abs() < 0.2);
    assert_eq!(results.numbers("pattern_in_KO_f")[1], 0.0);
    let alone = folder
        .run("compare table --samples sheet --modifier age --report page.html")
        .results();
    assert_eq!(alone.numbers("p_rhythm"), alone.numbers("p_effect_age"));
}
