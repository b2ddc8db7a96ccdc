//! What `perf script` prints: a line for each sample, and with `-g` one for each of its frames.

use super::Flames;
use crate::import::{
    ImportError, Importer, PERF_SCRIPT, caveat, limits, malformed, mark_incomplete, text,
};
use crate::model::{Build, Nanos, Status, StrId};
use crate::sorting::{Sorting, median};
use crate::text::counted;
use crate::tools::file_name;
use foldhash::HashMap;
use std::ops::Range;

pub const IMPORTER: Importer<str> = Importer { format: PERF_SCRIPT, recognises, read };

/// perf's own messages, or a title, may come before the first sample.
const MOST_LINES_BEFORE: usize = 10;
const NO_STACK: &str = "[no stack]";

/// As in `cc1 41/42 [001] 4743.935855: 250000 cpu-clock:`, of which some parts may be missing.
struct Heading<'a> {
    command: &'a str,
    pid: Option<u32>,
    tid: u32,
    time: Nanos,
    period: Option<u64>,
    event: &'a str,
    /// Without `-g`, the one frame.
    rest: &'a str,
}

struct Sample {
    time: Nanos,
    period: Option<u64>,
    /// Among all frames, the innermost first.
    frames: Range<usize>,
}

#[derive(Default)]
struct Thread<'a> {
    pid: Option<u32>,
    tid: u32,
    command: &'a str,
    samples: Vec<Sample>,
}

#[derive(Default)]
struct Script<'a> {
    threads: Vec<Thread<'a>>,
    frames: Vec<StrId>,
    /// That of the first sample. Those of others are only counted.
    event: Option<&'a str>,
    other_samples: usize,
    first_unreadable: Option<usize>,
}

fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text::lines(text).filter(|(_, line)| !line.starts_with('#'))
}

fn recognises(text: &str) -> bool {
    content(text).take(MOST_LINES_BEFORE).any(|(_, line)| heading(line).is_some())
}

fn heading(line: &str) -> Option<Heading<'_>> {
    let (before, time, after) = line.match_indices(':').find_map(|(colon, _)| {
        let (before, time) = line[..colon].rsplit_once(' ')?;
        Some((before, nanos_in(time)?, &line[colon + 1..]))
    })?;
    let (mut command, mut ids) = before.trim_end().rsplit_once(' ')?;
    if ids.starts_with('[') {
        (command, ids) = command.trim_end().rsplit_once(' ')?;
    }
    let (pid, tid) = ids.split_once('/').map_or((None, ids), |(pid, tid)| (Some(pid), tid));
    // perf gives -1 for a thread that has just ended.
    let id = |text: &str| text.parse::<i32>().ok().map(|id| id.max(0) as u32);
    let (first, later) = first_word(after);
    let period = first.parse().ok();
    let (event, rest) = if period.is_some() { first_word(later) } else { (first, later) };
    let event = event.strip_suffix(':')?;
    Some(Heading {
        command: command.trim(),
        pid: pid.and_then(id),
        tid: id(tid)?,
        time,
        period,
        event,
        rest,
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii();
    text.split_once(' ').unwrap_or((text, ""))
}

fn nanos_in(seconds: &str) -> Option<Nanos> {
    let (whole, fraction) = seconds.split_once('.')?;
    let scale = 10_u64.pow(9_u32.checked_sub(fraction.len() as u32)?);
    let whole = whole.parse::<u64>().ok()?.checked_mul(1_000_000_000)?;
    whole.checked_add(fraction.parse::<u64>().ok()? * scale)
}

/// From `1156 spin+0x1d (/p/gen)`. A function that has no name goes by its file.
fn function(line: &str, build: &mut Build) -> Option<StrId> {
    let (address, rest) = first_word(line);
    if rest.is_empty() || !address.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let rest = rest.strip_suffix(')')?.trim_end_matches(" (deleted)");
    let opening = memchr::memrchr(b'(', rest.as_bytes())?;
    let (symbol, file) = (rest[..opening].trim_ascii_end(), &rest[opening + 1..]);
    let offset =
        memchr::memrchr(b'+', symbol.as_bytes()).filter(|&at| symbol[at..].starts_with("+0x"));
    Some(match &symbol[..offset.unwrap_or(symbol.len())] {
        "[unknown]" if !file.starts_with('[') => {
            build.strings.intern(format!("[{}]", file_name(file)).as_bytes())
        }
        name => build.strings.intern(name.as_bytes()),
    })
}

fn parse<'a>(text: &'a str, build: &mut Build) -> Result<Script<'a>, ImportError> {
    let (mut script, mut index_of) = (Script::default(), HashMap::default());
    let (mut current, mut sample_count) = (None::<usize>, 0);
    for (number, line) in content(text) {
        let mut frame = line;
        // A frame starts with a tab, so most lines need no search for a time.
        let found = if line.starts_with('\t') { None } else { heading(line) };
        let is_heading = found.is_some();
        if let Some(Heading { command, pid, tid, time, period, event, rest }) = found {
            (current, frame) = (None, rest);
            if *script.event.get_or_insert(event) != event {
                script.other_samples += 1;
                continue;
            }
            let index = *index_of.entry((pid, tid)).or_insert(script.threads.len());
            if index == script.threads.len() {
                script.threads.push(Thread { pid, tid, ..Thread::default() });
            }
            let (thread, first) = (&mut script.threads[index], script.frames.len());
            thread.command = command;
            thread.samples.push(Sample { time, period, frames: first..first });
            current = Some(index);
            sample_count += 1;
            limits::check_phases(sample_count)?;
            limits::check_processes(script.threads.len())?;
            limits::check_size(build)?;
        }
        let Some(sample) = current.and_then(|it| script.threads[it].samples.last_mut()) else {
            continue;
        };
        match function(frame, build) {
            Some(name) => script.frames.push(name),
            None if is_heading => {}
            None => script.first_unreadable = script.first_unreadable.or(Some(number)),
        }
        sample.frames.end = script.frames.len();
    }
    Ok(script)
}

/// What a sample stands for if its period is no time: the usual gap between two of a thread.
fn usual_gap(threads: &[Thread]) -> Option<Nanos> {
    let pairs = threads.iter().flat_map(|thread| thread.samples.windows(2));
    let gaps = Vec::from_iter(pairs.map(|pair| (pair[1].time - pair[0].time) as f64));
    (!gaps.is_empty()).then(|| median(gaps) as Nanos)
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let mut script = parse(text, build)?;
    script.threads.iter_mut().for_each(|thread| thread.samples.order_by_key(|sample| sample.time));
    let event = script.event.unwrap_or_default();
    let has_periods =
        script.threads.iter().flat_map(|it| &it.samples).all(|it| it.period.is_some());
    let counts_time =
        has_periods && ["cpu-clock", "task-clock"].iter().any(|it| event.starts_with(it));
    let gap = match counts_time {
        true => None,
        false => {
            Some(usual_gap(&script.threads).ok_or_else(|| malformed("too few samples to time"))?)
        }
    };
    add_processes(&mut script, gap, build)?;

    let weight = match gap {
        None => "its period".to_owned(),
        Some(_) => format!("the usual time between two, since `{event}` gives no time"),
    };
    caveat(
        build,
        format!(
            "These are samples, and each stands for {weight}. Time off a core is not seen, and a process lasts from its first sample to its last."
        ),
    );
    if script.threads.iter().any(|thread| thread.pid.is_none()) {
        caveat(build, "Each thread is shown as a process. `perf script -F +pid` tells them apart.");
    }
    if script.other_samples > 0 {
        let others = counted(script.other_samples, "sample");
        caveat(build, format!("Only `{event}` is shown: {others} of other events are left out."));
    }
    if let Some(number) = script.first_unreadable {
        mark_incomplete(build, &format!("line {number} is neither a sample nor a frame"));
    }
    Ok(())
}

fn add_processes(
    script: &mut Script,
    gap: Option<Nanos>,
    build: &mut Build,
) -> Result<(), ImportError> {
    let duration = |sample: &Sample| gap.or(sample.period).unwrap_or(0).max(1);
    let start = |sample: &Sample| sample.time.saturating_sub(duration(sample));
    script.threads.order_by_key(|thread| start(&thread.samples[0]));
    let origin = script.threads.first().map_or(0, |thread| start(&thread.samples[0]));
    let (mut process_of, mut stack) = (HashMap::default(), Vec::new());
    let no_stack = build.strings.intern(NO_STACK.as_bytes());
    for thread in &script.threads {
        let pid = thread.pid.unwrap_or(thread.tid);
        let first = limits::check_time(start(&thread.samples[0]) - origin)?;
        let process =
            *process_of.entry(pid).or_insert_with(|| build.processes.push(None, Some(pid), first));
        if thread.tid == pid || build.processes.name[process] == StrId::EMPTY {
            build.processes.name[process] = build.strings.intern(thread.command.as_bytes());
        }
        let mut flames = Flames::new(build, process, Some(thread.tid.into()));
        for sample in &thread.samples {
            stack.clear();
            stack.extend(script.frames[sample.frames.clone()].iter().rev());
            stack.extend(stack.is_empty().then_some(no_stack));
            flames.add(build, &stack, start(sample).saturating_sub(origin), duration(sample))?;
        }
        let end = build.processes.end[process].max(flames.end);
        build.processes.finish(process, end, Status::Unknown);
    }
    Ok(())
}
