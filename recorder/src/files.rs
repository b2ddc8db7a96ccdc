//! Writes a file so that it appears whole or not at all, and only its owner can read it.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{self, Path};

/// How the name of a file starts while it is being written.
pub const UNFINISHED: &str = ".buildprof-";

pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let path = path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder)?;
    let mut out = BufWriter::new(unfinished.as_file());
    write(&mut out)?;
    out.into_inner()?;
    unfinished.persist(&path)?;
    Ok(())
}
