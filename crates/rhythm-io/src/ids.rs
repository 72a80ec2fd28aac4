use crate::{Error, Problem, Source, names, text::Text};

/// Reads a list of ids: the first cell of each line, in order. A first line that is only a column
/// name such as `id` or `gene` is left out, as are blank lines and `#` comments.
///
/// # Errors
/// If the file cannot be read or holds no id.
pub fn read_ids(source: Source<'_>) -> Result<Vec<String>, Error> {
    Text::read(source, |mut text| {
        if text.dialect.separator == b' ' {
            text.dialect.separator = b'\t';
        }
        let mut ids = Vec::new();
        for (index, record) in text.all_records()?.iter().enumerate() {
            let id = record.cell(0);
            let is_header = index == 0
                && !names::is_numbered(id)
                && names::words(id)
                    .iter()
                    .all(|word| names::is_id(word) || word == "ref");
            if !id.is_empty() && !is_header {
                ids.push(id.to_owned());
            }
        }
        if ids.is_empty() {
            return Err(Problem::NoRows.into());
        }
        Ok(ids)
    })
}
