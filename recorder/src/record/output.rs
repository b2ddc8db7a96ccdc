//! The recording's way to its file. It is spooled out of the build's sight, and whichever of our
//! processes survives puts it in place, so the previous recording is replaced only by a new one.

use anyhow::{Context, bail};
use nix::unistd::{AccessFlags, access};
use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

pub struct Output {
    /// Absolute, since the tracer leaves the working directory.
    destination: PathBuf,
    /// Private to the user. It also holds compilers' traces until they are read.
    pub folder: PathBuf,
    pub spool: File,
}

const SPOOL_NAME: &str = "recording.buildprof";

impl Output {
    pub fn prepare(destination: &Path) -> anyhow::Result<Self> {
        let absolute = check_writable(destination)
            .with_context(|| format!("cannot write {}", destination.display()))?;
        let folder = spool_folder().context("cannot create a temporary folder; set TMPDIR")?;
        let spool = (File::options().read(true).append(true).create_new(true))
            .open(folder.join(SPOOL_NAME))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { destination: absolute, folder, spool })
    }

    /// A device or pipe, which is written to rather than replaced.
    pub fn is_special(&self) -> bool {
        fs::metadata(&self.destination).is_ok_and(|metadata| !metadata.is_file())
    }

    /// If this fails the spool stays, and the error says where.
    pub fn publish(&self) -> anyhow::Result<()> {
        let Err(error) = self.copy_to_destination() else {
            self.discard();
            return Ok(());
        };
        let (destination, spool) = (self.destination.display(), self.folder.join(SPOOL_NAME));
        if spool.exists() {
            bail!("cannot write {destination}: {error}; the recording is at {}", spool.display());
        }
        bail!("cannot write {destination}: {error}")
    }

    pub fn discard(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    fn copy_to_destination(&self) -> io::Result<()> {
        // By descriptor, because the build may have emptied the temporary folder.
        let copy_to = |mut file: &File| {
            (&self.spool).rewind()?;
            // Without a length, a spool that reached the file size limit would fail at its end.
            io::copy(&mut (&self.spool).take(self.spool.metadata()?.len()), &mut file).map(drop)
        };
        if self.is_special() {
            return copy_to(&File::options().write(true).open(&self.destination)?);
        }
        let destination = behind_links(&self.destination);
        let folder = destination.parent().unwrap_or(Path::new("/"));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".buildprof-").permissions(Permissions::from_mode(0o666));
        let Ok(staged) = builder.tempfile_in(folder) else {
            return copy_to(&File::create(&destination)?);
        };
        if let Ok(previous) = fs::metadata(&destination) {
            let _ = staged.as_file().set_permissions(previous.permissions());
        }
        copy_to(staged.as_file())?;
        match staged.persist(&destination) {
            Ok(_) => Ok(()),
            // A file that is mounted into a container can be written but not replaced.
            Err(_) => copy_to(&File::create(&destination)?),
        }
    }
}

fn check_writable(destination: &Path) -> io::Result<PathBuf> {
    let absolute = path::absolute(destination)?;
    match fs::metadata(&absolute) {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) => access(&absolute, AccessFlags::W_OK)?,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(error) if destination.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            return Err(error);
        }
        Err(_) => {
            let real = behind_links(&absolute);
            let folder = real.parent().unwrap_or(Path::new("/"));
            access(folder, AccessFlags::W_OK)?;
            drop(tempfile::tempfile_in(folder)?);
        }
    }
    Ok(absolute)
}

/// Follows symbolic links, even to a file that does not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}

/// Prefers a place outside the working directory, where the build could stumble on it.
fn spool_folder() -> io::Result<PathBuf> {
    let here = env::current_dir().unwrap_or_default();
    let places = [env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
    let mut places: Vec<_> = places.iter().filter_map(|place| place.canonicalize().ok()).collect();
    places.sort_by_key(|place| place.starts_with(&here));
    let mut builder = tempfile::Builder::new();
    builder.prefix("buildprof-").permissions(Permissions::from_mode(0o700));
    let mut created = Err(io::ErrorKind::NotFound.into());
    for place in places {
        created = created.or_else(|_| builder.tempdir_in(place));
    }
    Ok(created?.keep())
}
