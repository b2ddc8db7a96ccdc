//! Which headers the compiles that have the same flags could share, and what that saves.

use super::super::{Context, Relief};
use super::inclusions::{Compile, Inclusions, system_name};
use super::tally::Tally;
use crate::model::{ProcessId, StrId};
use crate::sorting::{largest_first, median};
use crate::tools::fixes::target_of;
use crate::tools::{CPP, language_of};
use foldhash::HashMap;

const LEAST_COMPILES: usize = 3;
const MOST_HEADERS: usize = 12;
const LEAST_SHARE_OF_TIME: f64 = 0.02;
const MOST_OF_COMPILE: f64 = 0.9;
/// Precompiling takes so many times what it saves a compile in the middle.
const COST_FOR_CLANG: f64 = 2.0;
const COST_FOR_GCC: f64 = 3.5;
const LONGEST_CHAIN: usize = 64;

#[derive(Clone)]
pub(super) struct Header {
    pub id: StrId,
    /// With all that it includes, in all compiles.
    pub time: f64,
    pub users: usize,
    /// A compile, and the headers through which it came to this one.
    pub example: (ProcessId, Vec<StrId>),
}

pub(super) struct Shared {
    pub target: Option<String>,
    pub is_cpp: bool,
    /// In the order that they were first included.
    pub headers: Vec<Header>,
    /// One for each compile, in order.
    pub reliefs: Vec<Relief>,
    pub cost: f64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Flags {
    target: Option<String>,
    is_cpp: bool,
    words: Vec<String>,
}

pub(super) fn groups(context: &Context, inclusions: &Inclusions) -> Vec<Shared> {
    let (mut index_of, mut groups) = (HashMap::default(), Vec::<(Flags, Vec<&Compile>)>::new());
    for compile in inclusions.compiles.iter().filter(|it| !it.inclusions.is_empty()) {
        let Some(flags) = Flags::of(context, compile.process) else { continue };
        let index = *index_of.entry(flags.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((flags, Vec::new()));
        }
        groups[index].1.push(compile);
    }
    groups.retain(|(_, compiles)| compiles.len() >= LEAST_COMPILES);
    let mut tally = Tally::new(inclusions);
    let shared = groups
        .into_iter()
        .map(|(flags, compiles)| Shared::new(context, inclusions, &mut tally, flags, &compiles));
    shared.filter(|it| it.gain() > 0.0).collect()
}

impl Flags {
    /// There are none for a compile that has a precompiled header already.
    fn of(context: &Context, mut process: ProcessId) -> Option<Self> {
        let analysis = context.analysis;
        while let Some(parent) = analysis.build().processes.parent[process]
            && analysis.source(parent).is_some()
        {
            process = parent;
        }
        let command = analysis.command(process)?;
        if command.has("-include-pch")
            || command.value("-x").is_some_and(|it| it.ends_with("-header"))
        {
            return None;
        }
        let shapes_code = |word: &&str| {
            ["-D", "-U", "-O", "-f", "-m", "-std"].iter().any(|it| word.starts_with(it))
        };
        Some(Self {
            target: command.after("-o").and_then(target_of).map(str::to_owned),
            is_cpp: language_of(analysis.source(process)?)? == CPP,
            words: command.words().filter(shapes_code).map(str::to_owned).collect(),
        })
    }
}

impl Shared {
    pub fn gain(&self) -> f64 {
        self.reliefs.iter().map(|relief| relief.1).sum::<f64>() - self.cost
    }

    fn new(
        context: &Context,
        inclusions: &Inclusions,
        tally: &mut Tally,
        flags: Flags,
        compiles: &[&Compile],
    ) -> Self {
        tally.start_group(compiles);
        let is_system = |header| inclusions.is_system(header);
        let (mut headers, mut index_of) = (Vec::<Header>::new(), HashMap::default());
        let mut times = Vec::new();
        for compile in compiles {
            let own_times = tally.times_by_root(context, compile);
            for &(id, time) in &own_times {
                let index = *index_of.entry(id).or_insert(headers.len());
                if index == headers.len() {
                    let example = (compile.process, chain_to(compile, id));
                    headers.push(Header { id, time: 0.0, users: tally.users(id), example });
                }
                headers[index].time += time;
            }
            times.push(own_times);
        }

        let all_time: f64 = headers.iter().map(|header| header.time).sum();
        let mut chosen = headers.clone();
        chosen.retain(|it| {
            it.time >= LEAST_SHARE_OF_TIME * all_time && is_public(&inclusions.paths.text(it.id))
        });
        largest_first(&mut chosen, |header| header.time);
        chosen.truncate(MOST_HEADERS);
        let is_chosen = |id| chosen.iter().any(|header| header.id == id);
        headers.retain(|header| is_chosen(header.id));
        // Opens do not show what includes what, but the largest system headers include the others.
        let is_covered =
            |id| is_chosen(id) || !inclusions.is_measured && is_system(id) && !chosen.is_empty();

        let mut reliefs = Vec::new();
        for (compile, times) in compiles.iter().zip(times) {
            let saved: f64 = times.iter().filter(|it| is_covered(it.0)).map(|it| it.1).sum();
            reliefs.push((
                compile.process,
                saved.min(MOST_OF_COMPILE * context.own_work(compile.process)),
            ));
        }
        let usual = median(reliefs.iter().map(|relief| relief.1).collect());
        let cost = usual * if compiles[0].is_gcc { COST_FOR_GCC } else { COST_FOR_CLANG };
        Self { target: flags.target, is_cpp: flags.is_cpp, headers, reliefs, cost }
    }
}

/// A library's inner headers may not be included directly.
fn is_public(path: &str) -> bool {
    system_name(path).is_none_or(|name| {
        !name.starts_with("bits/")
            && !name.starts_with("__")
            && !name.contains("detail/")
            && name != "stdc-predef.h"
    })
}

/// Outermost first.
fn chain_to(compile: &Compile, header: StrId) -> Vec<StrId> {
    let inclusion = |header| compile.inclusions.iter().find(|it| it.header == header);
    let first = inclusion(header).and_then(|it| it.parent().or(it.after()));
    let chain = std::iter::successors(first, |&it| inclusion(it)?.parent());
    let mut chain = Vec::from_iter(chain.take(LONGEST_CHAIN));
    chain.reverse();
    chain
}
