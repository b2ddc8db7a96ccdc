//! `buildprof history`

use super::{output, past};
use crate::history::{Entry, Found, Project};
use crate::serve::{self, Announce, Offer};
use anyhow::Context;
use buildprof_analyzer::history::{Kept, Listing};
use buildprof_analyzer::report::Layout;
use buildprof_analyzer::text::counted;
use past::Past;
use std::io;
use std::path::Path;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Take all projects, not only the current one
    #[arg(long)]
    all: bool,
    /// Remove the builds from the history
    #[arg(long)]
    clear: bool,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Show it in the browser, where a build opens and two are compared
    #[arg(long, conflicts_with_all = ["all", "clear", "json"])]
    open: bool,
    #[command(flatten)]
    serve: serve::Args,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.open {
        show_latest(&args.serve, Some("history"))?;
        return Ok(ExitCode::SUCCESS);
    }
    let project = Project::current()?;
    let find = || if args.all { project.history.all() } else { project.builds() };
    if args.clear {
        let count = find().entries.len();
        let cleared = if args.all { project.history.clear() } else { project.clear() };
        cleared.with_context(|| format!("cannot clear {}", project.history.folder.display()))?;
        if !args.json {
            let builds = counted(count, "build");
            output::to_stdout(|out| writeln!(out, "Removed {builds} from the history."))?;
            return Ok(ExitCode::SUCCESS);
        }
    }
    let root = (!args.all).then_some(&*project.root);
    let listing =
        listing(root, find(), |entry| Some(entry.recording()?.to_string_lossy().into_owned()));
    if args.json {
        output::json_to_stdout(&listing)?;
    } else {
        let layout = Layout::Terminal(output::style_of(&io::stdout()));
        output::to_stdout(|out| {
            out.write_all(listing.text(layout, past::now_unix_ns()).as_bytes())
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn listing(root: Option<&Path>, found: Found, name: impl Fn(&Entry) -> Option<String>) -> Listing {
    let warnings = Vec::from_iter(found.warning());
    let kept = |entry: Entry| Kept { file: name(&entry), row: entry.row };
    let root = root.map(|root| root.to_string_lossy().into_owned());
    Listing::new(root, found.entries.into_iter().map(kept).collect(), warnings)
}

/// Opens the latest build, with the project's others at hand.
pub fn show_latest(args: &serve::Args, tab: Option<&'static str>) -> anyhow::Result<()> {
    let past = Past::here()?;
    let latest = address(&past.builds[past.latest()?.index]).context("it has just been removed")?;
    let found = past.project.builds();
    let recordings = found
        .entries
        .iter()
        .filter_map(|it| Some((address(it)?, it.recording()?.to_owned())))
        .collect();
    let listing = listing(Some(&past.project.root), found, address);
    let offer = Offer::History { listing: serde_json::to_vec(&listing)?, recordings, latest, tab };
    serve::show(offer, args, Announce::OnStdout)
}

/// Its last part is what the page calls it.
fn address(entry: &Entry) -> Option<String> {
    let started = entry.row.started().split('.').next()?.replace(':', ".");
    Some(format!("history/{}/{started}Z.buildprof", entry.recording()?.file_stem()?.display()))
}
