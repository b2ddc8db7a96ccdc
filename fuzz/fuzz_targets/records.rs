//! Well-formed recordings of builds that make no sense. Checksums keep `any_file` from these.

#![no_main]

use buildprof_proto::*;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

/// Few enough that they meet, and telling enough to reach each tool's rules.
const WORDS: &str = "make ninja cargo go sh gcc clang ld.lld rustc ar ccache sleep curl sccache \
    -c -o -j2 -flto -O2 -C lto=fat --crate-name --extern --emit=metadata -cc1 @r build a.c a.o \
    /b/a.c /b/a.o /b/a.rmeta /b/d /b/d/x /b/e /b/e/x /b /dev/null ../x / Source Frontend Backend \
    LTO InstantiateClass OptFunction EvaluateAsRValue <a.h:1> _Z1fv 10.0.0.1:80 unix:/s é\x1b ";

fn word(input: &mut Unstructured<'_>) -> Result<&'static [u8]> {
    Ok(input.choose_iter(WORDS.split(' ').collect::<Vec<_>>())?.as_bytes())
}

fn words(input: &mut Unstructured<'_>) -> Result<Vec<Vec<u8>>> {
    (0..input.int_in_range(0..=7)?).map(|_| Ok(word(input)?.to_vec())).collect()
}

/// Mostly whole tenths of a second, so that events coincide.
fn amount(input: &mut Unstructured<'_>) -> Result<u64> {
    match input.arbitrary::<u8>()? {
        255 => input.arbitrary(),
        tenths => Ok(u64::from(tenths) * 100_000_000),
    }
}

fn rules(input: &mut Unstructured<'_>, process: u32, started: u32) -> Result<Rules> {
    const COUNT: u32 = 4;
    let (folder, is_serial) = (Some(word(input)?.into()), input.arbitrary()?);
    let mut part = Rules { process, folder, is_serial, ..Rules::default() };
    for _ in 0..COUNT {
        part.names.push(word(input)?.into());
        part.rules.push(Rule {
            targets: vec![input.int_in_range(0..=COUNT - 1)?],
            inputs: vec![
                input.int_in_range(0..=8 * COUNT - 1)?,
                input.int_in_range(0..=8 * COUNT - 1)?,
            ],
            is_phony: input.arbitrary()?,
            pool_depth: input.int_in_range(0..=2)?,
            ..Rule::default()
        });
        part.duties.push(Duty {
            process: input.int_in_range(0..=started - 1)?,
            rule: input.arbitrary::<Option<u32>>()?.map(|rule| rule % COUNT),
            is_preliminary: input.arbitrary()?,
            ..Duty::default()
        });
    }
    Ok(part)
}

fn record(input: &mut Unstructured<'_>, started: &mut u32) -> Result<Record<'static>> {
    let process = input.int_in_range(0..=*started - 1)?;
    Ok(match input.int_in_range(0..=13)? {
        0 | 1 => {
            *started += 1;
            let parent = input.ratio(15, 16)?.then_some(process);
            Record::Start(Start { process: *started - 1, parent, pid: Some(process) })
        }
        2 => Record::Exec(Exec {
            process,
            argv: words(input)?,
            exe: word(input)?.into(),
            cwd: word(input)?.into(),
            interpreter: if input.ratio(1, 8)? { words(input)? } else { Vec::new() },
            response_files: vec![ResponseFile {
                argument: input.int_in_range(0..=15)?,
                content: words(input)?.join(&b' '),
            }],
            slots: Some(SlotSettings {
                count: input.arbitrary()?,
                has_jobserver: input.arbitrary()?,
                cores: input.arbitrary()?,
                lacks_variable: input.arbitrary()?,
            }),
            binds: vec![Bind { seen: word(input)?.into(), real: word(input)?.into() }],
        }),
        7 => Record::Rules(rules(input, process, *started)?),
        10 => Record::Stamps(vec![Stamp {
            path: word(input)?.into(),
            moment: input.int_in_range(0..=2)?,
            modified_unix_ns: input.arbitrary()?,
            is_new: input.arbitrary()?,
            digest: input.arbitrary::<Option<bool>>()?.map(u64::from),
            declared_as: word(input)?.into(),
            ..Stamp::default()
        }]),
        12 => Record::Stage(Stage {
            process,
            machine: input.arbitrary::<Option<bool>>()?.map(u64::from),
            cores: input.arbitrary()?,
            cwd: word(input)?.into(),
            end_ns: amount(input)?,
            ..Stage::default()
        }),
        13 => Record::Daemon(Daemon {
            process,
            clients: vec![process / 2],
            started: vec![*started - 1],
        }),
        11 => Record::Watch(Watch {
            process,
            log: word(input)?.into(),
            paths: words(input)?,
            variables: words(input)?,
            newest: words(input)?,
        }),
        3 => {
            let (user_ns, max_rss_bytes) = (Some(amount(input)?), Some(amount(input)?));
            let usage = Usage { user_ns, system_ns: Some(0), max_rss_bytes, ..Usage::default() };
            let (code, usage) = (input.arbitrary::<Option<i8>>()?.map(i32::from), Some(usage));
            Record::Exit(Exit { process, code, usage, ..Exit::default() })
        }
        4 => Record::Samples(vec![Sample {
            process,
            cpu_ns: amount(input)?,
            rss_bytes: amount(input)?,
        }]),
        5 => Record::Connect(Connect { process, address: word(input)?.into() }),
        6 => Record::Phase(Phase {
            process,
            source: input.choose(&["clang", "lld", "mold", "rustc"])?,
            name: word(input)?,
            detail: word(input)?,
            thread: input.arbitrary::<Option<bool>>()?.map(u64::from),
            duration_ns: amount(input)?,
            total_depth: input.arbitrary::<Option<u8>>()?.map(u32::from),
        }),
        _ => Record::File(FileEvent {
            process,
            op: *input.choose(&FileOp::ALL)?,
            flags: FileFlags::from_bits_retain(input.arbitrary()?),
            path: word(input)?,
            to: Some(word(input)?),
        }),
    })
}

fn recording(mut input: Unstructured<'_>) -> Result<Vec<u8>> {
    let cores = input.arbitrary::<Option<u8>>()?.map(u32::from);
    let header = Header {
        cwd: b"/b".into(),
        cores,
        file_events: true,
        stamps: true,
        unix_time_ns: input.arbitrary()?,
        ..Header::default()
    };
    let mut writer = Writer::new(Vec::new(), header).unwrap();
    writer.write(0, Record::Start(Start::default())).unwrap();
    let mut started = 1;
    while !input.is_empty() {
        writer.write(amount(&mut input)?, record(&mut input, &mut started)?).unwrap();
    }
    Ok(writer.finish().unwrap())
}

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    if let Ok(file) = recording(Unstructured::new(choices)) {
        buildprof_fuzz::exercise(&file);
    }
});
