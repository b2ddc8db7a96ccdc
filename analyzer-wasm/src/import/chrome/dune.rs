//! `dune build --trace-file`: the programs that dune ran are the jobs.

use super::{Dialect, Job, Role, Scalar, Span, words};
use crate::model::Usage;
use serde::Deserialize;

pub const DIALECT: Dialect = Dialect::new(
    "dune",
    |span| span.category.text() == "process" && details(span).process_args.is_some(),
    |span| match span.category.text() {
        "process" => Role::Job(Box::new(job(span))),
        _ => {
            let (name, detail) =
                span.name.text().split_once(": ").unwrap_or((span.name.text(), ""));
            Role::phase("dune", name, detail, span)
        }
    },
);

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Details<'a> {
    process_args: Option<Vec<Scalar<'a>>>,
    prog: Scalar<'a>,
    dir: Scalar<'a>,
    pid: Scalar<'a>,
    exit: Scalar<'a>,
    target_files: Vec<Scalar<'a>>,
    rusage: ResourceUsage<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ResourceUsage<'a> {
    user_cpu_time: Scalar<'a>,
    system_cpu_time: Scalar<'a>,
}

/// Dune 2 gives the bare list of arguments.
fn details<'a>(span: &Span<'a>) -> Details<'a> {
    match span.args() {
        process_args @ Some(_) => Details { process_args, ..Details::default() },
        None => span.args(),
    }
}

fn job(span: &Span<'_>) -> Job {
    let Details { process_args, prog, dir, pid, exit, target_files, rusage } = details(span);
    let program = if prog.text().is_empty() { span.name.text() } else { prog.text() };
    let arguments = words(&process_args.unwrap_or_default());
    let output = arguments.iter().skip_while(|word| *word != "-o").nth(1).map(String::as_str);
    let subject = output
        .or(target_files.first().map(Scalar::text))
        .or(arguments.last().map(String::as_str))
        .unwrap_or_default();
    Job {
        label: format!("{} {}", file_name(program), file_name(subject)).trim_end().to_owned(),
        pid: pid.unsigned().and_then(|pid| pid.try_into().ok()),
        argv: [program.to_owned()].into_iter().chain(arguments).collect(),
        cwd: dir.to_string(),
        exit_code: exit.unsigned().and_then(|code| code.try_into().ok()),
        usage: Usage {
            user_ns: rusage.user_cpu_time.unsigned(),
            system_ns: rusage.system_cpu_time.unsigned(),
            ..Usage::default()
        },
        ..Job::default()
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
