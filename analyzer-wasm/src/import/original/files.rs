//! The original's opens and renames as our file events.

use super::schema::Facts;
use crate::model::{Build, FileEvent, FileFlags, FileOp, Nanos, ProcessId, StrId};
use crate::tools::join_path;
use foldhash::HashMap;

// Linux's `open` flags, which are the same on x86-64 and AArch64.
const ACCESS_MODE: u64 = 0o3;
const O_PATH: u64 = 0o10_000_000;
const FLAGS: [(u64, FileFlags); 6] = [
    (0o2, FileFlags::READ_WRITE),
    (0o100, FileFlags::CREATE),
    (0o200, FileFlags::EXCLUSIVE),
    (0o1000, FileFlags::TRUNCATE),
    (0o2000, FileFlags::APPEND),
    (0o20_000_000, FileFlags::SPECIAL),
];

pub fn add(build: &mut Build, process: ProcessId, time: Nanos, facts: &Facts) {
    let (flags, to) = (FileFlags::empty(), StrId::EMPTY);
    let event = FileEvent { time, process, op: FileOp::Read, flags, path: StrId::EMPTY, to };
    if !facts.from.is_empty() {
        let [path, to] = [&facts.from, &facts.to].map(|path| {
            build.strings.intern(join_path("", &String::from_utf8_lossy(path)).as_bytes())
        });
        build.files.push(FileEvent { op: FileOp::Rename, path, to, ..event });
    } else if facts.path.starts_with(b"/") && facts.flags & O_PATH == 0 {
        let event = FileEvent { path: build.strings.intern(&facts.path), ..event };
        build.files.push(match facts.flags & ACCESS_MODE {
            0 => event,
            _ => FileEvent { op: FileOp::Write, flags: write_flags(facts), ..event },
        });
    }
}

fn write_flags(facts: &Facts) -> FileFlags {
    let set = FLAGS.iter().filter(|(bit, _)| facts.flags & bit != 0);
    let mut flags: FileFlags = set.map(|&(_, flag)| flag).collect();
    if facts.path.starts_with(b"/dev/") && !facts.path.starts_with(b"/dev/shm/") {
        flags |= FileFlags::SPECIAL;
    }
    flags
}

/// The original does not record which file a process ran. Where the first argument is a path that
/// the build had written, that is beyond reasonable doubt, and a dependency worth having.
pub fn add_runs_of_built_programs(build: &mut Build) {
    let mut first_written = HashMap::<StrId, Nanos>::default();
    for event in build.files.iter().filter(|event| event.op != FileOp::Read) {
        let path = if event.op == FileOp::Rename { event.to } else { event.path };
        let first = first_written.entry(path).or_insert(event.time);
        *first = event.time.min(*first);
    }
    let Build { processes, strings, files, .. } = build;
    for process in processes.ids() {
        for exec in &processes.execs[process] {
            let program = strings.text(exec.argv.first().copied().unwrap_or_default());
            if program.contains('/')
                && let Some(path) =
                    strings.find(join_path(&strings.text(exec.cwd), &program).as_bytes())
                && first_written.get(&path).is_some_and(|&written| written < exec.start)
            {
                let (op, flags, to) = (FileOp::Exec, FileFlags::empty(), StrId::EMPTY);
                files.push(FileEvent { time: exec.start, process, op, flags, path, to });
            }
        }
    }
}
