use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use flate2::{Compression, write::GzEncoder};

use super::extension::is_gzip;
use crate::Error;

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// The temporary files being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a file that appears whole or not at all. One that exists is kept until then. A name that
/// ends in `.gz` compresses it.
///
/// # Errors
/// If the file cannot be written.
pub fn write_file(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write_with(path.as_ref(), |out| Ok(out.write_all(contents.as_ref())?))
}

/// Removes the temporary files of all writes in progress, and calls `then` before another can
/// start. It is for a program's signal handler, whose `then` ends the process.
pub fn discard_unfinished(then: impl FnOnce()) {
    let mut paths = unfinished();
    for path in paths.drain(..) {
        // It may have been renamed just now.
        let _ = fs::remove_file(path);
    }
    then();
}

/// The file that writing to `path` would make or replace, without links or dots.
///
/// # Errors
/// If its folder does not exist, or links run in a circle.
pub fn destination(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.canonicalize();
        };
        let folder = folder.canonicalize()?;
        if !folder.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        match fs::read_link(folder.join(name)) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.join(name)),
        }
    }
    Err(io::Error::other("its symbolic links run in a circle"))
}

pub(super) fn write_with(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
) -> Result<(), Error> {
    let write = |out: &mut (dyn Write + Send)| {
        if !is_gzip(path) {
            return write(out);
        }
        let mut packed = GzEncoder::new(out, Compression::fast());
        write(&mut packed)?;
        Ok(packed.try_finish()?)
    };
    let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"]
        .iter()
        .any(|s| path.starts_with(s));
    let written = match fs::metadata(path) {
        // A device or a pipe cannot be replaced, and a file behind a stream must not be.
        Ok(existing) if is_stream || !existing.is_file() => {
            let file = File::options().append(true).open(path);
            file.map_err(Error::from)
                .and_then(|mut file| write(&mut file))
        }
        existing => replace(path, existing.ok(), write),
    };
    written.map_err(|error| error.in_file(&path.to_string_lossy()))
}

fn replace(
    path: &Path,
    existing: Option<fs::Metadata>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
) -> Result<(), Error> {
    let permissions = existing.map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::from(io::ErrorKind::PermissionDenied).into());
    }
    let target = destination(path)?;
    let folder = target.parent().unwrap_or(&target);

    let mut paths = unfinished();
    let mut file = tempfile::Builder::new()
        .prefix(".rhythm-")
        .make_in(folder, |path| File::create_new(path))?;
    let temporary = file.path().to_owned();
    paths.push(temporary.clone());
    drop(paths);

    let written = (|| {
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        write(file.as_file_mut())?;
        // Otherwise a power cut could leave the new name on an empty file.
        file.as_file().sync_all()?;
        file.persist(&target).map_err(io::Error::from)?;
        Ok(())
    })();
    unfinished().retain(|path| *path != temporary);
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results.tsv");
        write_file(&path, "old").unwrap();
        let failed = write_with(&path, |out| {
            out.write_all(b"half")?;
            Err(io::Error::from(io::ErrorKind::StorageFull).into())
        });
        assert!(failed.unwrap_err().to_string().contains("results.tsv"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
