use std::io::{self, Cursor, Read, Take};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Problem, Source, limits};

/// A source as UTF-8 text.
pub(super) struct Decoded<'a> {
    pub(super) reader: Box<dyn Read + Send + 'a>,
    pub(super) name: String,
    pub(super) origin: Origin,
    /// The worksheets that were not read.
    pub(super) unread: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Bytes that have yet to be checked.
    Utf8,
    /// Text in which U+FFFD stands for bytes that could not be decoded.
    OtherEncoding,
    #[cfg(feature = "xlsx")]
    Worksheet,
    Frame,
}

/// The first bytes, which stay in the source.
fn peek(mut source: Source<'_>) -> io::Result<(Vec<u8>, Source<'_>)> {
    let mut magic = Vec::new();
    source.bytes.by_ref().take(4).read_to_end(&mut magic)?;
    source.bytes = Box::new(Cursor::new(magic.clone()).chain(source.bytes));
    Ok((magic, source))
}

pub(super) fn decode(source: Source<'_>) -> Result<Decoded<'_>, Error> {
    if source.is_frame {
        return Ok(Decoded {
            reader: source.bytes,
            name: source.name,
            origin: Origin::Frame,
            unread: Vec::new(),
        });
    }
    let (mut magic, mut source) = peek(source)?;
    if magic.starts_with(&[0x1f, 0x8b]) {
        source.bytes = Box::new(Gunzip::new(source.bytes));
        (magic, source) = peek(source)?;
    }
    let refuse = |reason: &str| Err(Problem::Format(reason.to_owned()).into());
    let origin = match magic[..] {
        #[cfg(feature = "xlsx")]
        [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => return super::workbook::to_text(source),
        #[cfg(not(feature = "xlsx"))]
        [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => {
            return refuse("reading a workbook needs the `xlsx` feature");
        }
        [0xfd, b'7', b'z', b'X'] | [0x28, 0xb5, 0x2f, 0xfd] | [b'B', b'Z', b'h', b'1'..=b'9'] => {
            return refuse("this compression is not gzip; unpack the file first");
        }
        [0x1f, 0x8b, ..] => return refuse("this was compressed twice; unpack the file first"),
        _ if source.worksheet.is_some() => {
            return refuse("a worksheet was named, but this is not a workbook");
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Origin::OtherEncoding,
        _ if source.encoding.is_some() => Origin::OtherEncoding,
        // UTF-16 without its mark would pass for UTF-8.
        [_, 0, _, 0] | [0, _, 0, _] => return Err(Problem::NotUtf8.on_line(1)),
        _ => Origin::Utf8,
    };
    let reader = DecodeReaderBytesBuilder::new()
        .encoding(source.encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source.bytes);
    Ok(Decoded {
        reader: Box::new(reader),
        name: source.name,
        origin,
        unread: Vec::new(),
    })
}

/// Unpacks gzip, but not without end. The `Take` is there to count the packed bytes.
struct Gunzip<R> {
    decoder: MultiGzDecoder<Take<R>>,
    unpacked: usize,
}

impl<R: Read> Gunzip<R> {
    fn new(packed: R) -> Self {
        Self {
            decoder: MultiGzDecoder::new(packed.take(u64::MAX)),
            unpacked: 0,
        }
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| io::Error::other(format!("the gzip data cannot be unpacked: {error}"));
        let count = self.decoder.read(buffer).map_err(damaged)?;
        self.unpacked += count;
        if self.unpacked > limits::HEAD_BYTES {
            let packed = (u64::MAX - self.decoder.get_ref().limit()) as usize;
            let what = "unpacked bytes for each packed one";
            limits::check(what, self.unpacked / packed.max(1), limits::EXPANSION)
                .map_err(io::Error::other)?;
        }
        Ok(count)
    }
}
