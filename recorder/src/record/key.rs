//! The user's key, under which values and contents are hashed. Without it a digest tells nothing,
//! not even whether a guess is right.

use crate::state;
use buildprof_proto::Variable;
use siphasher::sip::SipHasher24;
use std::env;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Clone, Copy)]
pub struct Key(SipHasher24);

impl Key {
    /// There is none if the state folder cannot be written.
    pub fn of_user() -> Option<Self> {
        let path = state::folder()?.join("key");
        if fs::metadata(&path).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            // If another recording is first, its key is as good.
            let _ = create(&path);
        }
        let bytes = fs::read(path).ok()?.try_into().ok()?;
        Some(Self(SipHasher24::new_with_key(&bytes)))
    }

    pub fn id(self) -> u64 {
        self.digest(b"the id of this key")
    }

    pub fn digest(self, bytes: &[u8]) -> u64 {
        self.0.hash(bytes)
    }

    pub fn environment(self) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (name, value) in env::vars_os() {
            // With the name in it, a digest does not show that two variables are equal.
            let digest = self.digest(&[name.as_bytes(), b"=", value.as_bytes()].concat());
            variables.push(Variable { name: name.as_bytes().to_vec(), digest });
        }
        variables
    }
}

fn create(path: &Path) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::NotFound)?;
    state::create_private(folder)?;
    let mut key = [0; 16];
    getrandom::fill(&mut key)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&key)?;
    file.persist_noclobber(path)?;
    Ok(())
}
