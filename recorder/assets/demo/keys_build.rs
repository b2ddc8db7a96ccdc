//! A build script that works out a table the slow way, while all that needs it waits.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let is_prime = |&number: &u32| (2..number).all(|divisor| number % divisor != 0);
    let primes: Vec<u32> = (2..40_000).filter(is_prime).collect();
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("primes.rs"), format!("{primes:?}"))
}
