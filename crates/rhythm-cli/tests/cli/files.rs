//! Each way of saving a table gives the bytes that its clean twin gives.

use std::{fs::File, io::Write};

use flate2::{Compression, write::GzEncoder};
use rust_xlsxwriter::Workbook;

use crate::harness::{Folder, Grid, PEAKS, Run, assert_close, detect, times};

const OPTIONS: &str = "--method cosinor --background none --period 24";

/// Two replicates every 2.5 hours, and one gap.
fn clean() -> Grid {
    Grid::cosines(&times(10, 2.5, 2), 4).with_cell(2, 3, "NA")
}

#[track_caller]
fn twin_with(file: impl AsRef<[u8]>, options: &str) -> Run {
    let run = detect(file, &format!("{OPTIONS} {options}"));
    assert_eq!(
        run.results(),
        detect(clean().tsv(), OPTIONS).results(),
        "{}",
        run.stderr
    );
    run
}

#[track_caller]
fn twin(file: impl AsRef<[u8]>) {
    twin_with(file, "").says("20 samples");
}

#[test]
fn the_clean_table_gives_the_known_rhythms() {
    let results = detect(clean().tsv(), OPTIONS).results();
    assert_close(&results.numbers("peak_time"), &PEAKS, 0.3);
    assert_close(&results.numbers("amplitude"), &[3.0; 4], 0.3);
    assert_eq!(results.text("n"), ["20", "19", "20", "20"]);
}

#[test]
fn separators_and_decimal_commas() {
    for separator in [",", ";", ", ", " ", "   "] {
        twin(clean().joined(separator));
    }
    twin(clean().joined(";").replace('.', ","));
    twin(clean().tsv().replace('.', ","));
    twin(format!("sep=;\n{}", clean().joined(";")));
}

#[test]
fn quotes() {
    let quoted = |line: &Vec<String>| format!("\"{}\"\n", line.join("\",\""));
    let text: String = clean().0.iter().map(quoted).collect();
    twin(&text);
    twin(text.replace('.', ","));
}

#[test]
fn encodings_and_line_ends() {
    let windows = format!("\u{feff}{}", clean().tsv().replace('\n', "\r\n"));
    twin(&windows);
    twin(
        windows
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    twin(
        windows
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect::<Vec<_>>(),
    );
    twin(clean().tsv().replace('\n', "\r"));
    twin(clean().tsv().trim_end());
    twin(clean().tsv().replace('-', "−"));
}

pub(crate) fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn gzip_in_one_piece_or_several() {
    let text = clean().tsv();
    twin(gzip(&text));
    twin([gzip(&text[..200]), gzip(&text[200..])].concat());
}

#[test]
fn standard_input() {
    let folder = Folder::new().with("table", gzip(&clean().tsv()));
    let input = File::open(folder.path("table")).unwrap();
    let run = Run::of(folder.command(&format!("detect - {OPTIONS}")).stdin(input));
    assert_eq!(run.results(), detect(clean().tsv(), OPTIONS).results());
}

#[test]
fn a_workbook_with_a_cover_sheet_and_a_table_that_starts_at_c3() {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write(0, 0, "About these data")
        .unwrap();
    let sheet = workbook.add_worksheet().set_name("liver").unwrap();
    sheet.write(0, 0, "Table S1").unwrap();
    for (row, cells) in (2..).zip(clean().0) {
        for (column, cell) in (2..).zip(cells).filter(|(_, cell)| cell != "NA") {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    let bytes = workbook.save_to_buffer().unwrap();
    twin_with(&bytes, "").says("worksheet `liver`");
    twin_with(&bytes, "--worksheet liver").says("4 rows");
    detect(&bytes, "--worksheet heart")
        .fails(1)
        .says("it has `Sheet1`, `liver`");
}

#[test]
fn a_geo_series_matrix() {
    let table = clean().named(|sample, _| format!("\"GSM{}\"", 968_833 + sample));
    let text = format!(
        "!Series_title\t\"A \"clock\", again\"\n\n!Sample_title{}\n!series_matrix_table_begin\n{}!series_matrix_table_end\n",
        "\t\"T1\"".repeat(20),
        table
            .with_cell(0, 0, "\"ID_REF\"")
            .tsv()
            .replace("NA", "null"),
    );
    detect(&text, OPTIONS)
        .fails(1)
        .says("line 5")
        .says("--times");
    twin_with(&text, &format!("--times {}", clean().0[0][1..].join(","))).says("`ID_REF`");
}

#[test]
fn titles_blank_rows_and_remarks() {
    let (text, padding) = (clean().joined(","), ",".repeat(20));
    twin(format!("Liver, wild type\nExported,2024\n\n{text}\n\n"));
    twin(format!(
        "Table S1{padding}\n{padding}\n{text}{padding}\n{padding}\n"
    ));
    twin(format!("# made by a script, version 2\n{text}# end\n"));
    twin(format!("```\n{text}```\n"));
    twin(text.replace("\ng2", "\n  \ng2"));
    twin(text.replace("\ng0", &format!("\n{}\ng0", ",-".repeat(20))));
    twin(text.replace("\ng2", &format!("\n{}\ng2", clean().0[0].join(","))));
}

#[test]
fn trailing_separators_and_corner_cells() {
    for text in [
        clean().tsv(),
        clean().named(|_, time| format!("ZT{time}")).tsv(),
    ] {
        let trailing = text.replace('\n', "\t\n");
        twin(&trailing);
        twin(trailing.replacen("\t\n", "\n", 1));
        twin(text.replacen('\n', "\t\n", 1));
        twin(&text["id".len()..]);
        twin(&text["id\t".len()..]);
        twin(&trailing["id\t".len()..]);
        twin(format!("#{text}"));
        twin(text.replacen("id", "Time", 1));
    }
}

#[test]
fn spellings_of_a_missing_value() {
    for spelling in [
        "", " ", "NaN", "nan", "n/a", "#N/A", "NULL", "-", ".", "#DIV/0!",
    ] {
        twin(clean().with_cell(2, 3, spelling).tsv());
    }
    twin_with(clean().with_cell(2, 3, "-999.0").tsv(), "--missing -999").says("1 value missing");
}

#[test]
fn annotation_before_between_and_after_the_samples() {
    let annotated = clean()
        .with_column(21, "peak_time", |row| format!("0.0{row}"))
        .with_column(9, "length", |row| (900 + row).to_string())
        .with_column(1, "symbol", |row| format!("Per{row}"))
        .with_column(0, "description", |_| "period, clock 2".into());
    for (corner, origin) in [("id", "ids from `id`"), ("probe", "ids from `probe`")] {
        let run = detect(annotated.clone().with_cell(0, 1, corner).tsv(), OPTIONS);
        let mut results = run
            .says(origin)
            .says("left out 2 columns: `length`, `peak_time`")
            .results();
        let plain = detect(clean().tsv(), OPTIONS).results();
        assert_eq!(
            results.header.split_off(plain.header.len()),
            ["description", "symbol"]
        );
        assert_eq!(
            results.rows[1][plain.header.len()..],
            ["period, clock 2", "Per1"]
        );
        results
            .rows
            .iter_mut()
            .for_each(|row| row.truncate(plain.header.len()));
        assert_eq!(results, plain);
    }
    let by_symbol = detect(annotated.tsv(), &format!("{OPTIONS} --id-column symbol"));
    assert_eq!(
        by_symbol.results().text("id"),
        ["Per0", "Per1", "Per2", "Per3"]
    );
    twin(
        clean()
            .with_cell(0, 0, "gene")
            .with_column(0, "", |row| (row + 1).to_string())
            .tsv(),
    );
}

#[test]
fn columns_in_any_order() {
    let mut shuffled = clean();
    for line in &mut shuffled.0 {
        line[1..].rotate_left(6);
        line.rotate_left(9);
    }
    twin(shuffled.tsv());
}

#[test]
fn ids_come_out_unchanged() {
    let ids = [
        "007", "1e5", "2-Sep", "1.10", "NA", "007", "Tië 時", "A=1", "#3", "5' UTR",
    ];
    let mut table = Grid::cosines(&times(6, 4.0, 1), ids.len());
    for (line, id) in table.0[1..].iter_mut().zip(ids) {
        line[0] = id.to_owned();
    }
    assert_eq!(detect(table.tsv(), OPTIONS).results().text("id"), ids);
    table.0.truncate(3);
    assert_eq!(detect(table.tsv(), OPTIONS).results().text("id"), ids[..2]);
}

#[test]
fn a_row_of_totals() {
    let table = Grid::cosines(&times(6, 4.0, 1), 4);
    let sum = |at: usize| {
        table.0[1..]
            .iter()
            .map(|line| line[at].parse::<f64>().unwrap())
            .sum::<f64>()
    };
    let totals: String = (1..=6).map(|at| format!("\t{}", sum(at))).collect();
    let run = detect(format!("{}Total{totals}\n", table.tsv()), OPTIONS);
    assert_eq!(
        run.says("`Total`").results(),
        detect(table.tsv(), OPTIONS).results()
    );
    assert_eq!(
        detect(table.with_cell(4, 0, "Total").tsv(), OPTIONS)
            .results()
            .rows
            .len(),
        4
    );
}

#[test]
fn times_in_headers() {
    let forms = [
        "X@",
        "ZT0@",
        "CT@.Rep#",
        "HFD_ZT@_#",
        "@h",
        "Per2_@ hr (#)",
        "m7_T@_#",
        "@_rep#",
    ];
    for form in forms {
        let name = |sample: usize, time: &str| {
            form.replace('@', time).replace('#', ["1", "2"][sample % 2])
        };
        twin(clean().named(name).tsv());
    }
    let numbered = clean().named(|sample, _| format!("S{}", sample + 1));
    twin(format!(
        "{}\n{}",
        numbered.0[0].join("\t"),
        clean().with_cell(0, 0, "time").tsv()
    ));
}

#[test]
fn conditions_in_the_header_are_fitted_apart() {
    let table = clean().named(|sample, time| format!("{}_ZT{time}", ["WT", "KO"][sample % 2]));
    let run = detect(table.tsv(), OPTIONS);
    let results = run.says("WT (10 samples), KO (10 samples)").results();
    assert_eq!(
        results.having("group", "WT").text("n"),
        ["10", "9", "10", "10"]
    );
    assert_eq!(results.having("group", "KO").text("n"), ["10"; 4]);
    twin_with(table.tsv(), "--pool").says("`WT_ZT0`, `KO_ZT0`");

    let above = format!("{}\n{}", "\tWT\tKO".repeat(10), clean().tsv());
    assert_eq!(detect(above, OPTIONS).results(), results);
}

/// One line for each value of the clean table, from its id, sample, time and value.
fn long(header: &str, line: impl Fn(&str, usize, &str, &str) -> String) -> String {
    let Grid(lines) = clean();
    let mut text = format!("{header}\n");
    for sample in 1..lines[0].len() {
        for row in &lines[1..] {
            text += &(line(&row[0], sample - 1, &lines[0][sample], &row[sample]) + "\n");
        }
    }
    text
}

#[test]
fn long_format() {
    let plain = long("id,time,value", |id, _, time, value| {
        format!("{id},{time},{value}")
    });
    twin(&plain);
    twin(format!("Export time,noon\n\n{plain}"));
    twin(plain + "Total,900,161.5\n");
    twin(
        long("TPM;Gene;ZT", |id, _, time, value| {
            format!("{value};{id};{time}")
        })
        .replace('.', ","),
    );
    twin(long(
        "gene,rep,Time (h),sd,expression",
        |id, sample, time, value| format!("{id},{},ZT{time},0.{sample},{value}", sample % 2),
    ));
    let unnamed = long("a,b,c,d", |id, sample, time, value| {
        format!("{id},{time},{sample},{value}")
    });
    twin_with(&unnamed, "--time-column b --value-column d").says("left out 1 column: `c`");
    detect(&unnamed, "--time-column b")
        .fails(1)
        .says("`c`, `d`")
        .says("--value-column");
}

#[test]
fn long_format_keeps_conditions_apart() {
    let wide = clean().named(|sample, time| format!("{}_ZT{time}", ["WT", "KO"][sample % 2]));
    for column in ["genotype", "line"] {
        let text = long(
            &format!("id,{column},time,value"),
            |id, sample, time, value| format!("{id},{},{time},{value}", ["WT", "KO"][sample % 2]),
        );
        assert_eq!(
            detect(text, OPTIONS).results(),
            detect(wide.tsv(), OPTIONS).results()
        );
    }
}

#[test]
fn a_column_for_each_series() {
    let Grid(lines) = clean().with_cell(0, 0, "time");
    let column = |at: usize| lines.iter().map(|line| line[at].clone()).collect();
    twin(Grid((0..lines[0].len()).map(column).collect()).tsv());
}
