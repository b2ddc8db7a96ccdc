//! The report's text on what compilers and linkers spent their time on.

use super::Align::{Left, Right};
use super::Page;
use crate::phases::{Cost, Header, Link, PhaseSummary, PhaseTotal, SampledFunction};
use crate::text::{counted, duration_s, percent};

const ROWS_BY_TOTAL: usize = 5;
const ROWS_BY_SELF: usize = 3;
const MOST_INCLUDERS: usize = 3;
const MOST_PHASES: usize = 15;
const MOST_FUNCTIONS: usize = 8;
const MOST_PATH_CHARS: usize = 48;

pub(super) fn write(page: &mut dyn Page, summary: &PhaseSummary) {
    if let (Some(frontend), Some(backend)) = (summary.frontend_s, summary.backend_s) {
        let part =
            |seconds| format!("{} ({})", duration_s(seconds), percent(seconds, frontend + backend));
        let compiles = counted(summary.compiles, "compile");
        page.heading(&format!(
            "Inside {compiles}: frontend {}, backend {}",
            part(frontend),
            part(backend)
        ));
    }
    write_headers(page, &summary.headers);
    write_costs(page, "Costliest templates", &summary.templates);
    write_costs(page, "Costliest instantiations", &summary.instantiations);
    write_costs(page, "Costliest functions to optimise and generate", &summary.functions);
    write_costs(page, "Costliest passes", &summary.passes);
    write_links(page, &summary.links);
    write_totals(page, summary);
    write_stacks(page, summary);
}

fn write_stacks(page: &mut dyn Page, PhaseSummary { stacks, stack_count, .. }: &PhaseSummary) {
    for process in stacks.iter().take(ROWS_BY_TOTAL) {
        let row = |it: &SampledFunction| {
            let share = percent(it.self_s, process.sampled_s);
            vec![share, duration_s(it.self_s), duration_s(it.total_s), it.name.clone()]
        };
        let functions = process.functions.iter().filter(|it| it.self_s > 0.0).take(MOST_FUNCTIONS);
        let time = duration_s(process.sampled_s);
        page.heading(&format!("Costliest functions of {}, sampled for {time}", process.label));
        let columns = [("Share", Right), ("Self", Right), ("Total", Right), ("", Left)];
        page.table(&columns, &Vec::from_iter(functions.map(row)));
    }
    if *stack_count > ROWS_BY_TOTAL {
        page.aside("  ", &format!("and {}", counted(stack_count - ROWS_BY_TOTAL, "more process")));
    }
}

/// The first rows, and any later one that is among the costliest by itself.
fn notable<Row>(rows: &[Row], cost: impl Fn(&Row) -> &Cost) -> impl Iterator<Item = &Row> {
    let is_notable = move |&(index, row): &(usize, &Row)| {
        let as_costly = rows.iter().filter(|other| cost(other).self_s >= cost(row).self_s);
        index < ROWS_BY_TOTAL || as_costly.count() <= ROWS_BY_SELF
    };
    rows.iter().enumerate().filter(is_notable).map(|(_, row)| row)
}

fn cost_row(cost: &Cost, name: String) -> Vec<String> {
    vec![duration_s(cost.total_s), duration_s(cost.self_s), cost.count.to_string(), name]
}

fn write_cost_table(page: &mut dyn Page, title: &str, rows: &[Vec<String>]) {
    if !rows.is_empty() {
        page.heading(title);
        page.table(&[("Total", Right), ("Self", Right), ("Count", Right), ("", Left)], rows);
    }
}

fn write_costs(page: &mut dyn Page, title: &str, costs: &[Cost]) {
    let rows = notable(costs, |cost| cost).map(|cost| cost_row(cost, cost.name.clone()));
    write_cost_table(page, title, &rows.collect::<Vec<_>>());
}

fn write_headers(page: &mut dyn Page, headers: &[Header]) {
    let rows = notable(headers, |header| &header.cost).flat_map(|header| {
        let shown = header.includers.iter().take(MOST_INCLUDERS);
        let names: Vec<_> = shown.map(|includer| crate::tools::file_name(&includer.name)).collect();
        let more = match header.includer_count - names.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        let includers =
            ["", "", "", &format!("  from {}{more}", names.join(", "))].map(str::to_owned);
        let row = cost_row(&header.cost, end_of(&header.cost.name));
        [row].into_iter().chain((!names.is_empty()).then(|| includers.into()))
    });
    write_cost_table(page, "Costliest headers", &rows.collect::<Vec<_>>());
}

/// A table would cut a long path at the end, where its name is.
fn end_of(path: &str) -> String {
    match path.char_indices().nth_back(MOST_PATH_CHARS) {
        Some((cut @ 1.., _)) => format!("…{}", &path[cut..]),
        _ => path.to_owned(),
    }
}

fn write_links(page: &mut dyn Page, links: &[Link]) {
    if links.is_empty() {
        return;
    }
    let row = |link: &Link| {
        let lto = format!("{} ({})", duration_s(link.lto_s), percent(link.lto_s, link.total_s));
        vec![
            duration_s(link.total_s),
            if link.lto_s > 0.0 { lto } else { String::new() },
            link.label.clone(),
        ]
    };
    page.heading("Longest links");
    let rows: Vec<_> = links.iter().take(ROWS_BY_TOTAL).map(row).collect();
    page.table(&[("Time", Right), ("LTO", Right), ("", Left)], &rows);
}

fn write_totals(page: &mut dyn Page, PhaseSummary { totals, kind_count, .. }: &PhaseSummary) {
    if totals.is_empty() {
        return;
    }
    let row = |total: &PhaseTotal| {
        let times = [Some(total.total_s), total.self_s, total.p50_s, total.p95_s];
        let times = times.map(|time| time.map(duration_s).unwrap_or_default());
        [format!("{} {}", total.source, total.name), total.count.to_string()]
            .into_iter()
            .chain(times)
            .collect()
    };
    page.heading("By phase");
    let numbers = ["Count", "Total", "Self", "p50", "p95"].map(|title| (title, Right));
    let rows: Vec<_> = totals.iter().take(MOST_PHASES).map(row).collect();
    page.table(&[&[("", Left)], &numbers[..]].concat(), &rows);
    if totals.len() > MOST_PHASES {
        let (more, listed) = (kind_count - MOST_PHASES, totals.len() - MOST_PHASES);
        let which = if listed < more { format!("{listed} of which") } else { "which".to_owned() };
        page.aside("  ", &format!("and {more} more, {which} --json lists"));
    }
}
