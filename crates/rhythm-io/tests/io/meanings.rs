//! Zeros, cycle thresholds and tallies.

use rhythm_io::{TableReader, ValueKind};

use crate::{assert_says, read, read_with, row};

fn first_row(text: &str) -> String {
    format!("{:?}", row(&read(text.as_bytes()).unwrap(), 0))
}

#[test]
fn zeros_far_below_all_else_are_gaps() {
    assert_eq!(
        first_row("id,0,8,16\np,2e8,0,31000\n"),
        "[200000000.0, NaN, 31000.0]"
    );
    assert_eq!(
        first_row("id,0,8,16,24\np,24.5,0,27.1,22\n"),
        "[24.5, NaN, 27.1, 22.0]"
    );
    assert_eq!(
        first_row("id,Area 0h,Area 8h,Area 16h\np,310,0,95\n"),
        "[310.0, NaN, 95.0]"
    );
}

#[test]
fn zeros_among_counts_and_activity_are_values() {
    assert_eq!(
        first_row("id,0,8,16\na,250000,0,31000\nb,1,0,2\n"),
        "[250000.0, 0.0, 31000.0]"
    );
    assert_eq!(
        first_row("id,0,8,16\nwheel,0,850,1200\n"),
        "[0.0, 850.0, 1200.0]"
    );
}

#[test]
fn cycle_thresholds_are_negated() {
    for text in [
        "gene,time,well,Cq\na,0,7,25\na,8,9,Undetermined\na,16,30,22\n",
        "gene,time,Ct Mean\na,0,25\na,8,0\na,16,22\n",
        "Raw Ct values\ngene,ZT0,ZT8,ZT16\na,25,,22\n",
        "time,Dbp Cq,Per2 Cq\n0,25,20\n8,,21\n16,22,20\n",
    ] {
        assert_eq!(first_row(text), "[-25.0, NaN, -22.0]", "{text}");
    }
    assert_eq!(
        first_row("gene,time,ΔΔCt\na,0,0\na,8,-1\na,16,2\n"),
        "[-0.0, 1.0, -2.0]"
    );
}

#[test]
fn circadian_times_and_fold_changes_are_not_cycle_thresholds() {
    for text in [
        "CT,0,8,16\na,25,24,22\n",
        "gene,Ct0,Ct8,Ct16\na,25,24,22\n",
        "gene,time,2^-ddCt\na,0,25\na,8,24\na,16,22\n",
        "gene,CT,value\na,0,25\na,8,24\na,16,22\n",
    ] {
        assert_eq!(first_row(text), "[25.0, 24.0, 22.0]", "{text}");
    }
}

#[test]
fn the_kind_can_be_given() {
    let with = |kind, text| row(&read_with(TableReader::new().value_kind(kind), text), 0);
    assert_eq!(with(ValueKind::Plain, "id,0,8,16\np,2e8,0,3e8\n")[1], 0.0);
    assert!(with(ValueKind::Intensities, "id,0,8,16\np,2,0,3\n")[1].is_nan());
    assert_eq!(
        with(ValueKind::CycleThresholds, "id,0,8,16\np,25,24,22\n")[1],
        -24.0
    );
}

#[test]
fn tallies_of_unassigned_reads_keep_their_lines_and_lose_their_values() {
    let dataset = read(b"id,0,8,16\nN_unmapped,9,9,9\nDbp,1,2,3\n__no_feature,8,8,8\n").unwrap();
    let tested: Vec<bool> = (0..3).map(|at| row(&dataset, at)[0].is_finite()).collect();
    assert_eq!(tested, [false, true, false]);
    assert_says(&dataset, "`N_unmapped`, `__no_feature`");
}
