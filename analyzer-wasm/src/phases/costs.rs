//! The costliest templates, functions and passes.

use super::sweep::{self, Cover, Placed};
use crate::model::{Build, Nanos, Phase, ProcessId, StrId, seconds};
use crate::sorting::Sorting;
use foldhash::HashMap;
use serde::Serialize;
use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::hash::Hash;

const ROWS_BY_TOTAL: usize = 50;
/// So that one costly thing is not crowded out by all that lead to it.
const ROWS_BY_SELF: usize = 10;
const MAX_DEMANGLED_BYTES: usize = 1000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Cost {
    pub name: String,
    pub count: usize,
    /// Including others of its kind that it led to. Where it led to itself, the time counts once.
    pub total_s: f64,
    /// Without others of its kind.
    pub self_s: f64,
    /// Where it cost most at one time.
    pub process: ProcessId,
}

#[derive(Default)]
pub struct Tally {
    count: usize,
    last_thread: Option<usize>,
    cover: Cover,
    own: Nanos,
    longest: (Nanos, ProcessId),
}

impl Tally {
    pub fn add(&mut self, thread: usize, placed: &Placed<'_>) {
        self.count += usize::from(self.last_thread == Some(thread));
        self.prolong(thread, placed);
    }

    /// Adds the time to a run that the thread has had, or else as its first.
    pub fn prolong(&mut self, thread: usize, placed: &Placed<'_>) {
        self.count += usize::from(self.last_thread.replace(thread) != Some(thread));
        self.cover.add(thread, placed.phase);
        self.own += placed.own;
        self.longest = self.longest.max((placed.phase.duration, placed.phase.process));
    }

    pub fn cost(&self, name: String) -> Cost {
        let (total_s, self_s) = (seconds(self.cover.total), seconds(self.own));
        Cost { name, count: self.count, total_s, self_s, process: self.longest.1 }
    }
}

/// The keys worth showing, largest total first.
pub fn costliest<Key: Ord>(tallies: HashMap<Key, Tally>) -> Vec<(Key, Tally)> {
    // Keys settle ties, so that the answer does not depend on the order of a hash table.
    let by = |time: fn(&Tally) -> Nanos| {
        move |a: &(Key, Tally), b: &(Key, Tally)| {
            (Reverse(time(&a.1)), &a.0).cmp(&(Reverse(time(&b.1)), &b.0))
        }
    };
    let (by_self, by_total) = (by(|tally| tally.own), by(|tally| tally.cover.total));
    let mut rows: Vec<_> = tallies.into_iter().collect();
    if rows.len() > ROWS_BY_SELF + ROWS_BY_TOTAL {
        rows.select_nth_unstable_by(ROWS_BY_SELF, by_self);
        rows[ROWS_BY_SELF..].select_nth_unstable_by(ROWS_BY_TOTAL, by_total);
        rows.truncate(ROWS_BY_SELF + ROWS_BY_TOTAL);
    }
    rows.order_by(by_total);
    rows
}

/// Tallies the phases that `key` names.
fn tally<Key: Ord + Hash>(
    phases: &[Phase],
    key: impl Fn(&Phase) -> Option<Key>,
) -> Vec<(Key, Tally)> {
    let mut tallies = HashMap::<Key, Tally>::default();
    for (thread, phases) in sweep::threads(phases).enumerate() {
        for placed in sweep::place(phases.iter().filter(|phase| key(phase).is_some())) {
            if let Some(key) = key(placed.phase) {
                tallies.entry(key).or_default().add(thread, &placed);
            }
        }
    }
    costliest(tallies)
}

fn named(rows: Vec<(&[u8], Tally)>, name: impl Fn(&[u8]) -> String) -> Vec<Cost> {
    rows.into_iter().map(|(key, tally)| tally.cost(name(key))).collect()
}

fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into()
}

fn instantiated<'a>(build: &'a Build, phase: &Phase) -> Option<&'a [u8]> {
    let instantiates =
        matches!(build.strings.bytes(phase.name), b"InstantiateClass" | b"InstantiateFunction");
    (instantiates && phase.detail != StrId::EMPTY).then(|| build.strings.bytes(phase.detail))
}

pub fn instantiations(build: &Build, phases: &[Phase]) -> Vec<Cost> {
    named(tally(phases, |phase| instantiated(build, phase)), lossy)
}

/// Each template, with all its instantiations together.
pub fn templates(build: &Build, phases: &[Phase]) -> Vec<Cost> {
    let rows = tally(phases, |phase| instantiated(build, phase).map(without_arguments));
    rows.into_iter().map(|(name, tally)| tally.cost(lossy(&name))).collect()
}

/// `std::map<int, Foo<3>>::find` gives `std::map<…>::find`.
fn without_arguments(name: &[u8]) -> Vec<u8> {
    let (mut short, mut depth) = (Vec::new(), 0_usize);
    for (index, &byte) in name.iter().enumerate() {
        let before = &name[..index];
        let in_operator = || {
            before.ends_with(b"operator")
                || before.ends_with(b"operator<")
                    && name.get(index + 1).is_none_or(|&next| next == b'<')
        };
        match byte {
            b'<' if !in_operator() => {
                short.extend(if depth == 0 { "<…>" } else { "" }.bytes());
                depth += 1;
            }
            b'>' if depth > 0 => depth -= usize::from(!before.ends_with(b"-")),
            _ if depth == 0 => short.push(byte),
            _ => {}
        }
    }
    short
}

/// The time that LLVM took to optimise each function and to generate its code.
pub fn functions(build: &Build, phases: &[Phase]) -> Vec<Cost> {
    let function = |phase: &Phase| {
        let name = build.strings.bytes(phase.name);
        let runs_passes = name.starts_with(b"PassManager<") && name.ends_with(b"Function>");
        let is_about_function = runs_passes || name == b"OptFunction";
        (is_about_function && phase.detail != StrId::EMPTY)
            .then(|| build.strings.bytes(phase.detail))
    };
    named(tally(phases, function), |symbol| demangled(symbol).unwrap_or_else(|| lossy(symbol)))
}

fn demangled(symbol: &[u8]) -> Option<String> {
    /// Back references let a short symbol stand for an enormous name.
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.push_str(text);
            if self.0.len() > MAX_DEMANGLED_BYTES { Err(fmt::Error) } else { Ok(()) }
        }
    }
    let is_mangled = symbol.starts_with(b"_Z") && symbol.len() <= MAX_DEMANGLED_BYTES;
    let parsed = cpp_demangle::Symbol::new(is_mangled.then_some(symbol)?).ok()?;
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    let mut name = Bounded(String::new());
    match parsed.structured_demangle(&mut name, &options) {
        Ok(()) => Some(name.0),
        Err(_) => (name.0.len() > MAX_DEMANGLED_BYTES).then(|| name.0 + "…"),
    }
}

pub fn passes(build: &Build, phases: &[Phase]) -> Vec<Cost> {
    let only_runs_others = |name: &[u8]| {
        name.ends_with(b"WrapperPass")
            || name.ends_with(b"RepeatedPass")
            || name.ends_with(b"Pass Manager")
    };
    let pass = |phase: &Phase| {
        let pass = match build.strings.bytes(phase.name) {
            b"RunPass" | b"RunLoopPass" => build.strings.bytes(phase.detail),
            name if name.ends_with(b"Pass") || name.starts_with(b"mir_pass_") => name,
            _ => return None,
        };
        (!only_runs_others(pass) && !pass.is_empty()).then_some(pass)
    };
    named(tally(phases, pass), lossy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn template_arguments_are_folded_and_operators_kept() {
        for (name, short) in [
            ("std::map<int, Foo<3>>::find", "std::map<…>::find"),
            ("std::operator<<<char>", "std::operator<<<…>"),
            ("std::operator<<char>", "std::operator<<…>"),
            ("Ptr<auto () -> int>::operator->", "Ptr<…>::operator->"),
            ("Out<int>::operator<<", "Out<…>::operator<<"),
        ] {
            assert_eq!(lossy(&without_arguments(name.as_bytes())), short);
        }
    }

    #[test]
    fn only_mangled_names_are_demangled() {
        assert_eq!(demangled(b"_Z5twiceIiET_S0_").as_deref(), Some("twice<int>(int)"));
        assert_eq!(demangled(b"f"), None);
    }
}
