//! Our own `export --format chrome`, whose arguments keep the tree that its lanes cannot.

use super::{Dialect, Job, Place, Role, Scalar, words};
use crate::model::Usage;
use serde::Deserialize;

pub const DIALECT: Dialect = Dialect::new(
    "",
    |span| span.category.text() == "buildprof.process",
    |span| {
        let (name, args) = (span.name.to_string(), span.args::<Args>());
        match span.category.text() {
            "buildprof.process" => Role::Job(Box::new(Job {
                label: name,
                place: args.parent.map_or(Place::Top, Place::Under),
                id: args.process,
                pid: args.pid,
                argv: words(&args.argv),
                cwd: args.cwd.to_string(),
                exit_code: args.exit_code,
                signal: args.signal,
                running: args.running,
                usage: Usage {
                    user_ns: args.user_ns,
                    system_ns: args.system_ns,
                    max_rss_bytes: args.max_rss_bytes,
                    ..Usage::default()
                },
            })),
            "buildprof.phase" => {
                let (source, detail) = (args.source.to_string(), args.detail.to_string());
                Role::Phase { source, name, detail, owner: args.process, thread: args.thread }
            }
            _ => Role::Ignored,
        }
    },
);

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Args<'a> {
    process: Option<u64>,
    parent: Option<u64>,
    pid: Option<u32>,
    argv: Vec<Scalar<'a>>,
    cwd: Scalar<'a>,
    exit_code: Option<i32>,
    signal: Option<i32>,
    running: bool,
    user_ns: Option<u64>,
    system_ns: Option<u64>,
    max_rss_bytes: Option<u64>,
    source: Scalar<'a>,
    detail: Scalar<'a>,
    thread: Option<u64>,
}
