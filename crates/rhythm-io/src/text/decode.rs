use std::io::{Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Problem, Source};

/// A source as UTF-8 text.
pub(super) struct Decoded<'a> {
    pub(super) reader: Box<dyn Read + Send + 'a>,
    pub(super) name: String,
    pub(super) is_worksheet: bool,
}

pub(super) fn decode(mut source: Source<'_>) -> Result<Decoded<'_>, Error> {
    let mut magic = Vec::new();
    source.bytes.by_ref().take(4).read_to_end(&mut magic)?;
    source.bytes = Box::new(Cursor::new(magic.clone()).chain(source.bytes));
    let refuse = |reason: &str| Err(Problem::Format(reason.to_owned()).into());
    let bytes = match magic[..] {
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4] => return super::xlsx::to_text(source),
        #[cfg(not(feature = "xlsx"))]
        [b'P', b'K', 3, 4] => return refuse("reading a workbook needs the `xlsx` feature"),
        [0xd0, 0xcf, 0x11, 0xe0] => {
            return refuse("this is an .xls or encrypted workbook; save it as .xlsx or as text");
        }
        _ if source.worksheet.is_some() => {
            return refuse("a worksheet was named, but this is not a workbook");
        }
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(source.bytes)),
        _ => source.bytes,
    };
    let reader = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    Ok(Decoded {
        reader: Box::new(reader),
        name: source.name,
        is_worksheet: false,
    })
}
