//! The recording's way to its file. It is spooled out of the build's sight, and whichever of our
//! processes survives puts it in place, so the previous recording is replaced only by a new one.

use anyhow::{Context, bail};
use buildprof_proto::Record;
use nix::unistd::{AccessFlags, access};
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;
use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{self, Path, PathBuf};

pub struct Output {
    /// Absolute, since the tracer leaves the working directory.
    destination: PathBuf,
    /// Private to the user. It also holds compilers' traces until they are read.
    pub folder: PathBuf,
    pub spool: File,
}

const SPOOL_NAME: &str = "recording.buildprof";
/// A recording holds command lines, so only its owner may read it.
const PRIVATE: u32 = 0o600;
/// A place with less room is passed over, if there is a better one.
const ROOM_TO_START_BYTES: u64 = 16 << 20;

impl Output {
    pub fn prepare(destination: &Path) -> anyhow::Result<Self> {
        let absolute = check_writable(destination)
            .with_context(|| format!("cannot write {}", destination.display()))?;
        let folder = spool_folder().context("cannot create a temporary folder; set TMPDIR")?;
        let spool = (File::options().read(true).append(true).create_new(true).mode(PRIVATE))
            .open(folder.join(SPOOL_NAME))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { destination: absolute, folder, spool })
    }

    /// Where the recording is written anew, if something is added to it.
    pub fn completed(&self) -> PathBuf {
        self.folder.join("completed.buildprof")
    }

    /// That file takes the spool's place, if it is there.
    pub fn with_completed(&self) -> Option<Self> {
        let spool = File::open(self.completed()).ok()?;
        fs::rename(self.completed(), self.folder.join(SPOOL_NAME)).ok()?;
        Some(Self { destination: self.destination.clone(), folder: self.folder.clone(), spool })
    }

    /// A device or pipe, which is written to rather than replaced.
    pub fn is_special(&self) -> bool {
        fs::metadata(&self.destination).is_ok_and(|metadata| !metadata.is_file())
    }

    /// For a spool whose writer may have failed or died.
    pub fn publish_unless_empty(&self) -> anyhow::Result<()> {
        if !self.holds_a_process() {
            self.discard();
            bail!("nothing was recorded, so {} is left as it was", self.destination.display());
        }
        self.publish()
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

    fn holds_a_process(&self) -> bool {
        let (mut spool, mut found) = (&self.spool, false);
        if spool.rewind().is_err() {
            return false;
        }
        let _ = buildprof_proto::read_with_keys(&mut spool, |_, record, _| {
            found = matches!(record, Record::Start(_));
            if found { bail!("no need to read on") } else { Ok(()) }
        });
        found
    }

    fn copy_to_destination(&self) -> io::Result<()> {
        if self.is_special() {
            return self.copy_to(&File::options().write(true).open(&self.destination)?).map(drop);
        }
        let destination = behind_links(&self.destination);
        let folder = destination.parent().unwrap_or(Path::new("/"));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(crate::files::UNFINISHED).permissions(Permissions::from_mode(PRIVATE));
        let Ok(staged) = builder.tempfile_in(folder) else { return self.overwrite(&destination) };
        self.copy_to(staged.as_file())?;
        // A file that is mounted into a container can be written but not replaced.
        staged.persist(&destination).map(drop).or_else(|_| self.overwrite(&destination))
    }

    /// Makes sure of the room first, since the previous recording is lost from the first byte on.
    fn overwrite(&self, destination: &Path) -> io::Result<()> {
        let mut options = File::options();
        let file = options.write(true).create(true).mode(PRIVATE).open(destination)?;
        let room = fallocate(&file, FallocateFlags::KEEP_SIZE, 0, self.spool.metadata()?.len());
        if let Err(error @ (Errno::NOSPC | Errno::DQUOT)) = room {
            return Err(error.into());
        }
        // Only its owner can.
        let _ = file.set_permissions(Permissions::from_mode(PRIVATE));
        file.set_len(self.copy_to(&file)?)
    }

    /// By descriptor, because the build may have emptied the temporary folder.
    fn copy_to(&self, mut file: &File) -> io::Result<u64> {
        (&self.spool).rewind()?;
        // Without a length, a spool that reached the file size limit would fail at its end.
        io::copy(&mut (&self.spool).take(self.spool.metadata()?.len()), &mut file)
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

/// Prefers a place with room, and then one outside the working directory, where the build could
/// stumble on it.
fn spool_folder() -> io::Result<PathBuf> {
    let here = env::current_dir().unwrap_or_default();
    let places = [env::temp_dir(), "/tmp".into(), "/var/tmp".into(), "/dev/shm".into()];
    let mut places: Vec<_> = places.iter().filter_map(|place| place.canonicalize().ok()).collect();
    places.sort_by_cached_key(|place| {
        (free_bytes(place) < ROOM_TO_START_BYTES, place.starts_with(&here))
    });
    let mut builder = tempfile::Builder::new();
    builder.prefix("buildprof-").permissions(Permissions::from_mode(0o700));
    let mut created = Err(io::ErrorKind::NotFound.into());
    for place in places {
        created = created.or_else(|_| builder.tempdir_in(place));
    }
    Ok(created?.keep())
}

pub fn free_bytes(folder: &Path) -> u64 {
    rustix::fs::statvfs(folder).map_or(0, |space| space.f_bavail.saturating_mul(space.f_frsize))
}
