//! Audits real packages. A missing input is confirmed if a touch of it leaves its reader alone.

use super::{Checkout, NEEDS, chosen, jobs_named, jobs_that_ran, list, projects};
use crate::bench::{Bench, measure};
use crate::setup;
use anyhow::Result;
use std::collections::BTreeSet;
use std::fs::File;
use std::time::SystemTime;

pub fn run(bench: &Bench) -> Result<()> {
    setup::install_packages(NEEDS)?;
    let columns =
        ["Package", "Jobs checked", "`missing_order`", "`missing_input`", "Of those, confirmed"];
    measure::print_heading("Audit", &columns);
    for project in chosen(bench, projects::AUDITED) {
        let checkout = Checkout::build(bench, project)?;
        checkout.rebuild()?;
        let audit = bench.json(&[&"audit", &checkout.full_build])?;
        let (inputs, races): (Vec<_>, Vec<_>) =
            list(&audit["problems"]).partition(|it| it["kind"] == "missing_input");
        races.iter().for_each(|race| eprintln!("To confirm by hand: {}", race["message"]));
        let mut confirmed = 0;
        for path in
            BTreeSet::from_iter(inputs.iter().filter_map(|problem| problem["path"].as_str()))
        {
            File::open(path)?.set_modified(SystemTime::now())?;
            let ran = jobs_that_ran(bench, &checkout.rebuild()?)?;
            for problem in inputs.iter().filter(|problem| problem["path"] == path) {
                let reader =
                    jobs_named(bench, &checkout.full_build, [&problem["process"]].into_iter())?;
                match reader.is_disjoint(&ran) {
                    true => confirmed += 1,
                    false => eprintln!("A false alarm: {}", problem["message"]),
                }
            }
        }
        let counts = [races.len(), inputs.len(), confirmed].map(|count| count.to_string());
        measure::print_row(
            &[&[project.title.to_owned(), audit["checked_job_count"].to_string()], &counts[..]]
                .concat(),
        );
    }
    Ok(())
}
