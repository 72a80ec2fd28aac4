use criterion::{Criterion, Throughput};
use rhythm::io::{Output, Source, TableReader};

use crate::{ROWS, data};

pub(crate) fn run(criterion: &mut Criterion) -> Result<(), Box<dyn std::error::Error>> {
    let (table, folder) = (data(48, 0.0)?.into_table()?, tempfile::tempdir()?);
    let mut group = criterion.benchmark_group("files");
    group.throughput(Throughput::Elements(ROWS as u64));
    for format in ["tsv", "csv"] {
        let path = folder.path().join("table").with_extension(format);
        let write = || Output::file(&path)?.write_table(&table);
        write()?;
        group.bench_function(format!("write/{format}"), |b| b.iter(write));
        group.bench_function(format!("read/{format}"), |b| {
            b.iter(|| TableReader::new().read(Source::open(&path)?))
        });
    }
    Ok(())
}
