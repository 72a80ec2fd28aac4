//! Mouse liver on two diets, from raw counts (Quagliarini et al. 2019).

use rhythm::{Compared, Comparison, Groups, Table};

use super::study::{draw, gaussian};
use crate::support::{apart, share, shared};
use rhythm_io::{SampleSheet, Source, TableReader};

/// Arntl, Dbp, Nr1d1, Per2, Per1 and Cry1, with roughly the hours at which they peak in liver.
const CLOCK: [(&str, f64); 6] = [
    ("ENSMUSG00000055116.", 23.0),
    ("ENSMUSG00000059824.", 11.0),
    ("ENSMUSG00000020889.", 8.0),
    ("ENSMUSG00000055866.", 15.0),
    ("ENSMUSG00000020893.", 12.0),
    ("ENSMUSG00000020038.", 20.0),
];

fn read() -> (Table, Vec<String>) {
    let open = |name| Source::open(shared(name)).unwrap();
    let sheet = SampleSheet::read(open("data/liver_diet_samples.tsv")).unwrap();
    let reader = TableReader::new().sheet(sheet).group("condition");
    let data = reader.read(open("data/liver_diet_counts.tsv.gz")).unwrap();
    (data.table, data.groups.unwrap())
}

fn compare(table: &Table, labels: &[String]) -> Compared {
    let groups = Groups::new(labels).unwrap();
    Comparison::new()
        .run(table.values(), table.design(), &groups)
        .unwrap()
}

#[test]
#[ignore = "needs the shared data"]
fn the_core_clock_cycles_in_both_diets() {
    let (table, labels) = read();
    let compared = compare(&table, &labels);
    let unadjusted = Comparison::new()
        .hidden_factors(false)
        .run(
            table.values(),
            table.design(),
            &Groups::new(&labels).unwrap(),
        )
        .unwrap();
    for (gene, hour) in CLOCK {
        let row = table
            .ids()
            .iter()
            .position(|id| id.starts_with(gene))
            .unwrap();
        for diet in 0..2 {
            assert!(unadjusted.q_cycling_in(diet)[row] < 0.001, "{gene}");
            // On chow, Per1's sharp peak is partly read as hidden factors, and it misses 0.001.
            assert!(compared.q_cycling_in(diet)[row] < 0.01, "{gene}");
            assert!(
                apart(compared.rhythm(row, diet).unwrap().peak_time, hour, 24.0) < 2.0,
                "{gene}"
            );
        }
    }
}

#[test]
#[ignore = "needs the shared data"]
fn labels_shuffled_within_each_time_give_next_to_nothing() {
    let (table, labels) = read();
    let design = table.design();
    let (mut calls, mut rates) = (Vec::new(), Vec::new());
    for keys in draw(10, labels.len(), gaussian(1.0), 1).rows() {
        let mut shuffled = labels.clone();
        for replicates in design.replicates() {
            let samples = &design.order()[replicates.clone()];
            let mut others = samples.to_vec();
            others.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
            for (&sample, other) in samples.iter().zip(others) {
                shuffled[sample].clone_from(&labels[other]);
            }
        }
        let compared = compare(&table, &shuffled);
        calls.push(compared.q_rhythm().iter().filter(|&&q| q < 0.05).count());
        rates.push(share(
            compared
                .ranked()
                .iter()
                .map(|&row| compared.tests()[row].p_rhythm < 0.05),
        ));
    }
    println!("shuffled diets: calls {calls:?}, share of p below 0.05 {rates:.3?}");
    assert!(calls.iter().all(|&calls| calls <= 5));
}
