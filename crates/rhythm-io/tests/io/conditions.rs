//! What the design learns of groups and modifiers.

use rhythm_io::{Dataset, Error, SampleSheet, Source, TableReader};

use crate::read;

const SHEET: &str = "sample,time,diet,sex,age\nc,8,fat,F,31.5\na,0,fat,M,20\nb,4,chow,M,64\n";

fn with_sheet(reader: TableReader) -> Result<Dataset, Error> {
    let sheet = SampleSheet::read(Source::new("sheet", SHEET.as_bytes()))?;
    let table = Source::new("table", "id,c,b,a\ng,3,2,1\n".as_bytes());
    reader.sheet(sheet).read(table)
}

#[test]
fn each_group_column_and_modifier_is_a_condition() {
    let reader = TableReader::new().group("diet").group("sex");
    let dataset = with_sheet(reader.modifier("age")).unwrap();
    assert_eq!(dataset.groups.unwrap(), ["fat_M", "chow_M", "fat_F"]);
    let [diet, sex, age] = dataset.table.design().conditions() else {
        panic!("there should be three conditions");
    };
    assert_eq!(diet.labels().unwrap(), ["fat", "chow", "fat"]);
    assert_eq!(sex.labels().unwrap(), ["M", "M", "F"]);
    assert_eq!(age.numbers().unwrap(), [20.0, 64.0, 31.5]);
}

#[test]
fn a_modifier_must_be_numbers() {
    let error = with_sheet(TableReader::new().modifier("sex")).unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(2), Some(4)));
}

#[test]
fn groups_in_the_header_are_a_condition() {
    let dataset = read(b"id,WT_0h,WT_8h,WT_16h,KO_0h,KO_8h,KO_16h\ng,1,2,3,4,5,6\n").unwrap();
    let labels = dataset.table.design().conditions()[0].labels().unwrap();
    assert_eq!(labels, ["WT", "KO"].repeat(3));
}
