//! Layouts that are read from evidence, and those that are refused.

use rhythm_io::{Problem, SampleSheet, Source, TableReader};

use crate::{assert_says, lines, read, read_with, row, times};

#[test]
fn a_line_of_data_is_not_a_header() {
    for text in [
        "gene1,1,2,3,4\ngene2,5,1,2,7\ngene3,0,0,1,2\n",
        "0,9.5,9.7\n4,1,2\n8,3,1\n12,2,2\n16,5,1\n",
        "Dbp,0,0,5,3,0,0,3,0\nPer2,1,0,2,3,0,4,1,1\n",
        "2021-03-03 00:00,1,2,3\n2021-03-03 01:00,5,1,2\n2021-03-03 02:00,5,1,2\n",
    ] {
        let error = read(text.as_bytes()).unwrap_err();
        assert!(matches!(error.problem(), Problem::NoHeader), "{error}");
    }
}

#[test]
fn blocks_and_blank_ids_are_refused() {
    let blocks = read(b"gene,0,8,16,,gene,0,8,16\na,1,2,3,,b,4,5,6\n").unwrap_err();
    assert!(matches!(blocks.problem(), Problem::SideBySide));
    assert_eq!(blocks.column(), Some(6));
    let blanks = read(b"id,time,value\na,0,1\n,8,2\n,16,3\nb,0,1\n,8,2\n,16,3\n").unwrap_err();
    assert!(matches!(blanks.problem(), Problem::BlankIds(_)));
    assert_eq!(blanks.line(), Some(3));
}

#[test]
fn every_row_keeps_its_place() {
    let dataset = read(b"id,0,8,16\na,1,2,3\n,NA,NA,NA\nb,,,\nc,1,2,3\n").unwrap();
    assert_eq!(dataset.table.ids(), ["a", "", "b", "c"]);
}

#[test]
fn counters_and_other_times_are_not_series() {
    let line = |at: usize| {
        format!(
            "{},{},{},{},{}",
            at + 1,
            1800 * at,
            at as f64 / 2.0,
            at * at,
            at % 3
        )
    };
    let text = lines("Cycle,Time,hours,A1,A2", 8, line);
    assert_eq!(read(text.as_bytes()).unwrap().table.ids(), ["A1", "A2"]);
}

#[test]
fn labels_on_several_lines_make_groups() {
    let text = "diet,fat,,,,,,chow,,\n,M,,,F,,,M,,\nid,0,8,16,0,8,16,0,8,16\ng,1,2,3,4,5,6,7,8,9\n";
    let dataset = read(text.as_bytes()).unwrap();
    assert_eq!(dataset.groups.unwrap()[..3], ["fat_M", "fat_F", "chow_M"]);
    let levels = read(b",WT,WT,WT,KO,KO,KO\n,0,8,16,0,8,16\ng,1,2,3,4,5,6\n").unwrap();
    assert_eq!(levels.groups.unwrap()[..2], ["WT", "KO"]);
    let below =
        read(b"id,0,8,16,0,8,16\n,WT,WT,WT,KO,KO,KO\ng,1,2,3,4,5,6\nh,1,2,3,4,5,6\n").unwrap();
    assert_eq!(below.table.ids(), ["g", "h"]);
    assert_eq!(below.groups.unwrap()[..2], ["WT", "KO"]);
}

#[test]
fn any_column_of_a_long_table_may_show_conditions() {
    let line = |at: usize| {
        format!(
            "g,{},{},{},m{at},1",
            at % 3 * 8,
            [18, 25][at / 3 % 2],
            ["WT", "KO"][at / 6]
        )
    };
    let text = lines("id,time,temp,genotype,animal,value", 12, line);
    for reader in [TableReader::new(), TableReader::new().subject("animal")] {
        let groups = read_with(reader, &text).groups.unwrap();
        assert_eq!(
            groups[..4],
            ["temp18_WT", "temp25_WT", "temp18_KO", "temp25_KO"]
        );
    }
}

#[test]
fn labels_that_are_pooled_are_named() {
    let dataset = read(b"id,sh1_0h,sh1_8h,sh1_16h,sh2_0h,sh2_8h,sh2_16h\ng,1,2,3,4,5,6\n").unwrap();
    assert_says(&dataset, "labels differ: `sh1`, `sh2`");
}

#[test]
fn a_list_of_times_serves_sets_of_replicates_or_lines() {
    let reader = || TableReader::new().times([0.0, 8.0, 16.0]);
    for header in [
        "T1_a,T1_b,T2_a,T2_b,T3_a,T3_b",
        "dawn_1,dawn_2,noon_1,noon_2,dusk_1,dusk_2",
    ] {
        let dataset = read_with(reader(), &format!("id,{header}\ng,1,2,3,4,5,6\n"));
        assert_eq!(times(&dataset), [0.0, 0.0, 8.0, 8.0, 16.0, 16.0]);
    }
    let dataset = read_with(reader(), "left,right\n5,2\n1,4\n3,9\n");
    assert_eq!(dataset.table.ids(), ["left", "right"]);
    assert_eq!(row(&dataset, 1), [2.0, 4.0, 9.0]);
    let short = reader().read(Source::new("table", "left,right\n5,2\n1,4\n".as_bytes()));
    assert!(matches!(
        short.unwrap_err().problem(),
        Problem::TimeCount { .. }
    ));
}

#[test]
fn a_sheet_matches_names_as_r_rewrites_them() {
    let sheet = "name,time,cell.type\n_b,0,x\nfor,4,x\n.5x,8,x\n.d,12,x\n(g),16,x\n";
    let sheet = SampleSheet::read(Source::new("sheet", sheet.as_bytes())).unwrap();
    let reader = TableReader::new().sheet(sheet).group("cell type");
    let dataset = read_with(reader, "id,X.g.,.d,X.5x,for.,X_b\ng,5,4,3,2,1\n");
    assert_eq!(row(&dataset, 0), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn a_note_on_two_lines_is_one_cell() {
    let dataset = read(b"id,note,0,8,16\na,\"w, x, y\nz, and, more\",1,2,3\nb,v,4,5,6\n").unwrap();
    assert_eq!(
        dataset.table.annotations()[0].cells,
        ["w, x, y\nz, and, more", "v"]
    );
}

#[test]
fn a_long_table_keeps_what_describes_its_ids() {
    let line = |at: usize| format!("{},{},{},1", at / 3, ["Dbp", "Per2"][at / 3], at % 3 * 8);
    let dataset = read(lines("id,symbol,time,value", 6, line).as_bytes()).unwrap();
    assert_eq!(dataset.table.annotations()[0].cells, ["Dbp", "Per2"]);
}

#[test]
fn too_many_samples_are_refused_before_the_rest_is_read() {
    for (header, id) in [("time,a", ""), ("id,time,value", "g,")] {
        let text =
            lines(header, 40_000, |at| format!("{id}{at},1")) + "a,damaged,line,at,the,end\n";
        let error = read(text.as_bytes()).unwrap_err();
        assert!(
            matches!(error.problem(), Problem::TooLarge { limit: 20_000, .. }),
            "{error}"
        );
    }
}

#[test]
fn remarks_units_and_totals_leave_the_series_as_they_are() {
    let dataset =
        read(b"time,a,b,Notes\n-,g,g,\n0,1,5,ok\n8,7,2,ok\n16,3,3,ok\nTotal,11,10,\n").unwrap();
    assert_eq!(dataset.table.ids(), ["a", "b"]);
    assert_eq!(row(&dataset, 1), [5.0, 2.0, 3.0]);
}
