use std::{
    fmt::Write,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use encoding_rs::Encoding;
use sha2::{Digest, Sha256};

use crate::{Error, Frame, Problem, names};

/// Bytes to read, with a name for messages. Their kind is told from the content, never the name.
///
/// ```
/// let source = rhythm_io::Source::new("genes", "Dbp\nNr1d1\n".as_bytes());
/// assert_eq!(rhythm_io::read_ids(source)?, ["Dbp", "Nr1d1"]);
/// # Ok::<(), rhythm_io::Error>(())
/// ```
pub struct Source<'a> {
    pub(crate) name: String,
    pub(crate) bytes: Box<dyn Read + Send + 'a>,
    pub(crate) worksheet: Option<String>,
    pub(crate) encoding: Option<&'static Encoding>,
    /// A worksheet with fewer numbers than this is taken for a cover sheet.
    pub(crate) fewest_numbers: usize,
    /// Whether the bytes are the lines of a frame.
    pub(crate) is_frame: bool,
    /// That frame, if its cells may be taken without reading those lines.
    pub(crate) frame: Option<Frame>,
}

impl<'a> Source<'a> {
    /// Any reader.
    pub fn new(name: impl Into<String>, bytes: impl Read + Send + 'a) -> Self {
        Self {
            name: name.into(),
            bytes: Box::new(bytes),
            worksheet: None,
            encoding: None,
            fewest_numbers: 0,
            is_frame: false,
            frame: None,
        }
    }

    /// A table in memory. In an error, its first row is line 1.
    pub fn frame(name: impl Into<String>, frame: Frame) -> Self {
        Self {
            is_frame: true,
            frame: Some(frame.clone()),
            ..Self::new(name, frame.into_lines())
        }
    }

    /// A file, or standard input for `-`.
    ///
    /// # Errors
    /// If the file cannot be opened.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().to_string_lossy();
        if name == "-" {
            return Ok(Self::new("standard input", io::stdin()));
        }
        let file = File::open(&path).map_err(|error| Error::from(error).in_file(&name))?;
        Ok(Self::new(name, file))
    }

    /// Chooses a workbook's worksheet. The default is the first that holds a table.
    #[must_use]
    pub fn worksheet(mut self, name: impl Into<String>) -> Self {
        self.worksheet = Some(name.into());
        self
    }

    /// Names the encoding of a text that has no byte-order mark. The default is UTF-8.
    ///
    /// ```
    /// let source = rhythm_io::Source::new("genes", &b"Ti\xeb\n"[..]).encoding("windows-1252")?;
    /// assert_eq!(rhythm_io::read_ids(source)?, ["Tië"]);
    /// # Ok::<(), rhythm_io::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `label` is not one of the WHATWG Encoding Standard's, such as `latin1` or `shift_jis`.
    pub fn encoding(mut self, label: &str) -> Result<Self, Error> {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        self.encoding =
            Some(encoding.ok_or_else(|| Problem::UnknownEncoding(names::excerpt(label)))?);
        Ok(self)
    }

    /// Keeps a checksum of the bytes as they are read. Those of a frame are tab-separated text.
    pub fn with_checksum(self) -> (Self, Checksum) {
        let checksum = Checksum::default();
        let bytes = Box::new(Summed(self.bytes, checksum.clone()));
        (
            Self {
                bytes,
                frame: None,
                ..self
            },
            checksum,
        )
    }
}

/// The checksum of what a [`Source`] has given so far, before any decompression.
#[derive(Clone, Debug, Default)]
pub struct Checksum(Arc<Mutex<Sha256>>);

impl Checksum {
    /// The SHA-256 in hexadecimal, as `sha256sum` prints it.
    pub fn sha256(&self) -> String {
        let digest = self.state().clone().finalize();
        digest.iter().fold(String::new(), |mut text, byte| {
            write!(text, "{byte:02x}").expect("writing to memory cannot fail");
            text
        })
    }

    fn state(&self) -> std::sync::MutexGuard<'_, Sha256> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Summed<R>(R, Checksum);

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.state().update(&buffer[..count]);
        Ok(count)
    }
}
