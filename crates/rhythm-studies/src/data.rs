use std::{collections::HashMap, path::PathBuf};

use rhythm::{
    Table,
    io::{Source, TableReader, read_ids},
};

use crate::Result;

/// A folder of published tables.
pub(crate) struct Data(pub(crate) PathBuf);

impl Data {
    /// The folder beside the checkout.
    #[cfg(test)]
    pub(crate) fn shared() -> Self {
        Self(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data").into())
    }

    pub(crate) fn table(&self, file: &str) -> Result<Table> {
        Ok(TableReader::new()
            .read(Source::open(self.0.join(file))?)?
            .table)
    }

    pub(crate) fn ids(&self, file: &str) -> Result<Vec<String>> {
        Ok(read_ids(Source::open(self.0.join(file))?)?)
    }

    /// A tab-separated file of two columns, as a map from the first to the second.
    pub(crate) fn pairs(&self, file: &str) -> Result<HashMap<String, String>> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(b'\t')
            .from_path(self.0.join(file));
        let mut reader = reader.map_err(|error| format!("{file}: {error}"))?;
        Ok(reader.deserialize().collect::<csv::Result<_>>()?)
    }
}
