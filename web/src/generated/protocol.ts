// Generated from analyzer-wasm/src/view by `cargo xtask ui`. Do not edit.

export const SliceFlag = { FAILED: 1, CRITICAL: 2, MARKED: 4, ON_PATH: 8, HELPER: 16, FOLDABLE: 32, FOLDED: 64 } as const;

export type Access = "read" | "written" | "deleted";

export type Area = { duration_s: number, process_count: number, mean_concurrency: number | null, mean_busy_cores: number | null,
/**
 * Each with its slowest process.
 */
totals: Array<[Total, ProcessRef]>,
/**
 * The longest first, with their starts and durations clipped to the range.
 */
jobs: Listed<ProcessRef>, histogram: Array<Bucket>, };

export type AreaQuery = {
/**
 * None for the whole build.
 */
range: Range | null, grouping: Grouping, };

export type Arrow = {
/**
 * The one at the other end.
 */
process: ProcessId, from: Place, to: Place, inferred: boolean, };

export type Arrows = { process: ProcessId, job: ProcessId, inputs: Array<Arrow>, outputs: Array<Arrow>, };

export type AuditList = { summary: string, problems: Listed<ProblemRow>, warnings: Array<Warning>, };

export type Batch = {
/**
 * Its place among the tables.
 */
table: number, index: number, };

export type Bucket = { from_s: number, to_s: number, count: number, };

export type By = "wall" | "cpu";

export type CacheUse = { tool: string, hits: number, misses: number, uncacheable: number,
/**
 * Calls that went to a server which the recording does not hold.
 */
unknown: number,
/**
 * The CPU time of what ran because of the misses, and of the uncacheable compiles.
 */
misses_cpu_s: number | null, uncacheable_cpu_s: number | null,
/**
 * The same in words.
 */
message: string, };

export type Category = "build_system" | "compile" | "link" | "archive" | "generate" | "script" | "files" | "download" | "wait" | "other";

export type CauseDetails = { cause: CauseRow, file: FileRef | null, notes: Array<string>, fix: Fix | null, chain: Array<ChainStep>, jobs: Listed<ProcessRef>, };

export type CauseKind = "always_runs" | "command_changed" | "environment_changed" | "output_missing" | "input_changed" | "unknown";

export type CauseRow = { index: number, kind: CauseKind, message: string, job_count: number, work_s: number, };

export type Causes = { summary: string, causes: Listed<CauseRow>, warnings: Array<Warning>, };

export type ChainStep = { process: ProcessRef,
/**
 * The file by which the job before it made it run.
 */
via: FileRef | null, };

export type ChangeCause = {
/**
 * `flags`, `new_jobs`, `fewer_jobs`, `slower_jobs`, `faster_jobs` or `order`.
 */
kind: string, message: string,
/**
 * In work, or for `order` in wall time.
 */
change_s: number, };

export type Compared = { diff: Diff, before: ComparedSide, after: ComparedSide,
/**
 * Whether the open build is the one before.
 */
is_open_first: boolean,
/**
 * Whether a change in time says that the build got better or worse.
 */
is_like_for_like: boolean, };

export type ComparedSide = { command: string | null, cwd: string | null, started_unix_ms: number | null, limits: Array<Limit>, };

export type Cost = { name: string, count: number,
/**
 * Including others of its kind that it led to. Where it led to itself, the time counts once.
 */
total_s: number,
/**
 * Without others of its kind.
 */
self_s: number,
/**
 * Where it cost most at one time.
 */
process: ProcessId, };

export type Counter = "concurrency" | "cores" | "memory";

export type CounterInfo = { counter: Counter,
/**
 * The value at the top of its track.
 */
top: number, };

export type CounterTime = { counter: Counter, time_s: number, };

export type CounterWindow = { counter: Counter, window: TimeWindow, };

export type Counts = { processes: number, jobs: number, failed: number, critical_steps: number, file_events: number, phases: number, strings: number, };

export type Dependencies = { job: ProcessRef, is_driver: boolean, slack_s: number, gain_s: number,
/**
 * How long it was ready to run and had no core.
 */
runnable_s: number | null, waited: Waited, unblocked: Listed<ProcessRef>, inputs: Listed<Neighbour>, outputs: Listed<Neighbour>, };

export type Diff = { schema: number,
/**
 * The outcome in a sentence.
 */
verdict: string,
/**
 * It is not if a build failed or is incomplete.
 */
is_comparable: boolean, by: By, before: DiffSide, after: DiffSide, wall_change_s: number,
/**
 * Unknown if the first build took no time.
 */
wall_change_percent: number | null,
/**
 * Without the machine's drift.
 */
cpu_change_s: number | null, cpu_change_percent: number | null,
/**
 * How much more CPU time the jobs that did the same work took, if enough of them tell.
 */
drift_percent: number | null,
/**
 * Given if there were several earlier builds.
 */
spread: Spread | null, causes: Array<ChangeCause>, flags: Array<FlagChange>,
/**
 * In each list the largest change comes first.
 */
slower: Array<JobChange>, faster: Array<JobChange>, appeared: Array<JobChange>, vanished: Array<JobChange>, unchanged_count: number, critical_path: PathChange, tools: Array<ToolChange>,
/**
 * On the comparison. Each side has its own too.
 */
warnings: Array<Warning>, };

export type DiffSide = { command: Array<string> | null, exit_code: number | null, signal: number | null, complete: boolean, wall_s: number, cpu_s: number | null, cores: number | null,
/**
 * The most jobs that its driver allowed at once.
 */
slots: number | null, peak_memory_bytes: number | null, critical_path_s: number, process_count: number, job_count: number, warnings: Array<Warning>, };

export type Direction = "previous" | "next" | "above" | "below" | "parent";

export type EditCost = {
/**
 * There is none for a file that only a rule names.
 */
file: FileRef | null, cost: FileCost, };

export type EditCosts = {
/**
 * How far back commits were counted, if the recording has them.
 */
days: number | null, files: Listed<EditCost>, warnings: Array<Warning>, };

export type ExecDetails = { command: string, exe: string | null, start_s: number, };

export type Failure = { process: ProcessId, label: string, exit_code: number | null,
/**
 * The signal that ended it, or the process beneath it that it failed for.
 */
signal: number | null,
/**
 * The kernel is known to have killed it for want of memory.
 */
out_of_memory: boolean,
/**
 * The same in words that can follow the label.
 */
ending: string, command: string | null, cwd: string | null, };

export type FasterJob = {
/**
 * Any process of the job.
 */
process: ProcessId, factor: number, };

export type FileCost = { path: string, job_count: number, work_s: number, wall_s: number,
/**
 * The time is from the longest chain and the sum of the work, and not from a replay.
 */
is_estimate: boolean,
/**
 * Why fewer of the jobs may run, or take less.
 */
upper_bound: string | null,
/**
 * It also triggers the rule for this target, which did not run here. So it may cost more.
 */
unrun_target: string | null, commits: number | null,
/**
 * The wall time times the commits.
 */
weighted_s: number | null,
/**
 * Given only for a file that was asked about.
 */
jobs: Array<StaleJob> | null, };

export type FileDetails = { file: FileRef,
/**
 * The files that have had its path, the oldest first, and which of them it is.
 */
versions: Listed<VersionRow>, version: number,
/**
 * Where its last content came from, newest step first.
 */
history: Listed<FileStep>, changes: Listed<FileUse>,
/**
 * For a symbolic link these are its target's, since a read is recorded under that name.
 */
reads: Listed<FileUse>, is_symbolic_link: boolean, };

export type FileEventId = number;

export type FileQuery = { process: ProcessId, access: Access, };

export type FileRef = { id: StrId, path: string,
/**
 * Relative to the build's folder, if it lies within.
 */
short: string,
/**
 * It is the file that had this path at that event, or else the last that had it.
 */
at: FileEventId | null, };

export type FileStep = { kind: OriginKind, process: ProcessRef, from: FileRef | null, };

export type FileUse = { process: ProcessRef,
/**
 * The job that the process is part of, if it is not that job's top.
 */
job: ProcessRef | null, op: string,
/**
 * The other name that the event used or gave.
 */
other_name: FileRef | null, time_s: number, };

export type FileVersion = { id: StrId, at: FileEventId | null, };

export type Finding = { kind: string,
/**
 * What happened and what to do about it: `summary`, `next_step` and any `caveat`.
 */
message: string, summary: string, evidence: Array<string>,
/**
 * The same as `fix.text`.
 */
next_step: string, fix: Fix,
/**
 * Given if the saving rests on a guess or an estimate.
 */
caveat: string | null,
/**
 * The most important come first.
 */
processes: Array<ProcessId>,
/**
 * The wall time that the fix would gain. The savings of two findings may overlap.
 */
saving_s: number,
/**
 * When its processes ran.
 */
start_s: number, end_s: number, };

export type Fix = { text: string,
/**
 * The lines to paste.
 */
snippet: string | null, };

export type FlagChange = { added: Array<string>, removed: Array<string>, job_count: number,
/**
 * In these jobs' work together, without the machine's drift.
 */
change_s: number, };

export type FlagKind = "optimisation" | "debug_info" | "full_lto" | "parallel_lto" | "one_codegen_unit" | "codegen_units" | "incremental" | "sanitizer" | "linker" | "jobs";

export type Fold = { "action": "toggle", process: ProcessId, } | { "action": "toggle_threads", process: ProcessId, } | { "action": "reveal", item: Item, } | { "action": "collapse_jobs" } | { "action": "toggle_jobs" } | { "action": "expand_all" };

export type Forecast = { prediction: Prediction,
/**
 * Against the replay with nothing changed.
 */
change_s: number,
/**
 * The jobs at once that its driver allows on those cores, if left to itself.
 */
slots: number | null, };

export type Grouping = "tool" | "directory" | "action";

export type Header = {
/**
 * How many headers and compiles include it directly.
 */
includer_count: number,
/**
 * The costliest of them first.
 */
includers: Array<Includer>, name: string, count: number,
/**
 * Including others of its kind that it led to. Where it led to itself, the time counts once.
 */
total_s: number,
/**
 * Without others of its kind.
 */
self_s: number,
/**
 * Where it cost most at one time.
 */
process: ProcessId, };

export type History = { schema: number,
/**
 * Its folder. There is none if all projects are listed.
 */
project: string | null,
/**
 * Newest first.
 */
builds: Array<PastBuild>,
/**
 * Those that took the most time in all come first.
 */
series: Array<Series>, warnings: Array<Warning>, };

export type Hit = { item: Item, place: Place, label: string, duration_s: number, notes: Array<string>,
/**
 * What its chevron does.
 */
fold: Fold | null, };

export type Includer = {
/**
 * Another header, or the label of the compile whose source includes it.
 */
name: string, count: number, total_s: number, process: ProcessId, };

export type Instant = { running: Listed<ProcessRef>, busy_cores: number | null, memory_bytes: number | null, };

export type Item = { "kind": "process", id: ProcessId, } | { "kind": "phase", id: PhaseId, };

export type JobChange = { label: string, before_process: ProcessId | null, after_process: ProcessId | null, before_s: number | null, after_s: number | null, change_s: number,
/**
 * What it is judged by: the change in its CPU time without the machine's drift, and in its
 * waits. A wait for a core is no part of it.
 */
work_change_s: number, has_other_flags: boolean,
/**
 * The last of its inputs that the second build made anew, which is often why it ran.
 */
rebuilt_input: string | null, };

export type JobReason = {
/**
 * The process that was asked about.
 */
process: ProcessId, cause: CauseRow, chain: Array<ChainStep>, };

export type Judgement = { verdict: Verdict,
/**
 * The steps that failed the build, earliest first.
 */
failures: Array<Failure>,
/**
 * It sums to the wall time times the cores, and is empty if those or the CPU times are unknown.
 */
ledger: Array<LedgerRow>,
/**
 * Empty unless the build was merged.
 */
stages: Array<StageRow>, };

export type Lane = "processes" | "critical_path" | "observed_path";

export type LedgerRow = { name: string,
/**
 * The same in words.
 */
title: string, core_s: number,
/**
 * Null if the cores were idle.
 */
action: Category | null, };

export type LegendEntry = { name: string, colour: number, count: number, };

export type Limit = { message: string,
/**
 * An answer may be plain wrong for it, and not only a little off.
 */
is_grave: boolean, weakens: Array<Subject>, };

export type Link = { process: ProcessId, label: string,
/**
 * `lld`, `mold`, or `rustc` for the LTO that it runs itself.
 */
source: string, total_s: number,
/**
 * The part of the total in which link-time optimisation ran.
 */
lto_s: number, };

export type Listed<T> = { shown: Array<T>, total: number, };

export type LiveProcess = { process: ProcessRef, command: string | null, cwd: string,
/**
 * There is none while it runs.
 */
ending: string | null, };

export type LiveProtocol = { overview: [null, Overview], slices: [Viewport, Slices], hit: [Spot, Hit | null], places: [Item, Places], fold: [Fold, number], progress: [Array<number>, Progress], live_process: [ProcessId, LiveProcess | null], };

export type Mark = { "by": "nothing" } | { "by": "search" } | { "by": "finding", index: number, } | { "by": "ledger", index: number, } | { "by": "cause", index: number, };

export type Move = { lane: Lane, from: Item | null, direction: Direction, };

export type Neighbour = { process: ProcessRef, file: FileRef | null, reason: string, };

export type NotableFlag = { kind: FlagKind,
/**
 * As it was written on the command line.
 */
flag: string, meaning: string, };

export type Order = "declared" | "partial" | "guessed";

export type OriginKind = "written" | "edited" | "copied" | "renamed" | "linked" | "symlinked";

export type Overview = { command: string | null, cwd: string | null,
/**
 * The format, and what is known of the machine.
 */
origin: string, real_processes: boolean, complete: boolean, judgement: Judgement,
/**
 * The least saving that is worth a finding.
 */
least_saving_s: number, caches: Array<CacheUse>, wall_s: number, cpu_s: number | null, cores: number | null, cores_used: number | null,
/**
 * The most jobs that its driver allowed at once.
 */
slots: number | null, peak_memory_bytes: number | null, critical_path_s: number,
/**
 * As a fraction of the wall time.
 */
critical_share: number | null, order: Order, order_note: string, biggest_steps: Array<PathRow>, warnings: Array<Warning>, limits: Array<Limit>, file_events: boolean, compiler_traces: boolean, has_stacks: boolean, has_earlier_build: boolean, counts: Counts, rows: number,
/**
 * The names of the palette's colours, by number.
 */
colours: Array<string>, legend: Array<LegendEntry>, counters: Array<CounterInfo>, };

export type PastBuild = { file: string | null, command: Array<string>, cwd: string, started: string, commit: string | null, exit_code: number | null, signal: number | null, complete: boolean, wall_s: number, cpu_s: number | null, job_count: number,
/**
 * An index. A build that failed or is incomplete is in no series.
 */
series: number | null,
/**
 * `slow` or `quick`, if it was well outside the usual range of those before it.
 */
unusual: string | null,
/**
 * The command for a shell, cut to a line.
 */
title: string, };

export type PathChange = { change_s: number,
/**
 * The jobs that are on the critical path only in the second build, and only in the first.
 */
joined: Array<JobChange>, left: Array<JobChange>, };

export type PathRow = { step: PathStep, process: ProcessRef,
/**
 * The file that it waited for.
 */
via: FileRef | null,
/**
 * On the critical path, its fraction of the path's length.
 */
share: number | null, };

export type PathStep = { process: ProcessId, label: string, start_s: number, end_s: number,
/**
 * The file that it waited for.
 */
via: string | null,
/**
 * It follows the step before by an edge that no file shows.
 */
inferred: boolean,
/**
 * Why it follows the step before, as a name and in words.
 */
cause: string | null, reason: string | null,
/**
 * On the critical path, its share: less than its duration if it lacked a core, or if the next
 * step starts early.
 */
path_s: number, potential_gain_s: number, waited_for: WaitKind,
/**
 * From when its dependencies were ready to its start.
 */
waited_s: number, };

export type PhaseDetails = { name: string, detail: string | null, source: string, thread: number | null, start_s: number | null, duration_s: number, process: ProcessRef, };

export type PhaseId = number;

export type PhaseSummary = {
/**
 * How many runs of clang and rustc the frontend and backend times cover.
 */
compiles: number, frontend_s: number | null, backend_s: number | null, headers: Array<Header>,
/**
 * Each template with all its instantiations together, as `std::vector<…>`.
 */
templates: Array<Cost>, instantiations: Array<Cost>,
/**
 * The time that LLVM took to optimise each function and generate its code.
 */
functions: Array<Cost>, passes: Array<Cost>, links: Array<Link>,
/**
 * How many links there are, of which `links` has the longest.
 */
link_count: number, totals: Array<PhaseTotal>,
/**
 * How many kinds of phase there are, of which `totals` has the largest.
 */
kind_count: number,
/**
 * The processes with sampled stacks. The lists above leave those out.
 */
stacks: Array<Sampled>,
/**
 * How many there are, of which `stacks` has those with the most samples.
 */
stack_count: number, };

export type PhaseTotal = { source: string, name: string, count: number,
/**
 * Including the phases inside it. Where it nests in itself, the time counts once.
 */
total_s: number, self_s: number | null, p50_s: number | null, p95_s: number | null,
/**
 * Where its longest run was.
 */
process: ProcessId, };

export type Place = { lane: Lane, row: number, start_s: number, end_s: number, };

export type Places = { item: Item,
/**
 * The one among the processes comes first.
 */
places: Array<Place>, };

export type Points = { time_s: Array<number>, value: Array<number>, };

export type Prediction = { jobs: number | null, cores: number | null, wall_s: number,
/**
 * Narrow if the order is declared, and wide if jobs may have waited for unseen reasons.
 */
range_s: [number, number],
/**
 * What the same replay gives with nothing changed. Compare with this, and with the real time
 * to see how well the model fits.
 */
baseline_wall_s: number, peak_memory_bytes: number | null, assumptions: Array<string>, };

export type ProblemKind = "missing_order" | "missing_input";

export type ProblemRow = { kind: ProblemKind, file: FileRef | null, reader: ProcessRef, maker: ProcessRef | null, fix: Fix, };

export type ProcessDetails = { process: ProcessRef, pid: number | null, status: string | null, is_critical: boolean,
/**
 * With response files expanded.
 */
command: string | null,
/**
 * The command, after a `cd` to its directory.
 */
runnable: string | null, flags: Array<NotableFlag>, cwd: string | null, execs: Array<ExecDetails>, parent: ProcessRef | null, children: Listed<ProcessRef>, self_s: number, usage: UsageDetails, connections: Listed<string>,
/**
 * None if it has nothing to fold.
 */
is_folded: boolean | null,
/**
 * Itself, or those that it ran within its job.
 */
with_phases: Array<ProcessRef>, };

export type ProcessFiles = { read: number, written: number, deleted: number,
/**
 * Those that say most about the build come first.
 */
files: Listed<UsedFile>, };

export type ProcessId = number;

export type ProcessPhases = { summary: PhaseSummary | null, thread_count: number, shows_threads: boolean,
/**
 * The tool's own table, for one that gives no start times.
 */
table: Listed<TableRow>, };

export type ProcessRef = { id: ProcessId, label: string, colour: number, failed: boolean, start_s: number, duration_s: number, };

export type Progress = { elapsed_s: number, rows: number, process_count: number, finished_jobs: number,
/**
 * The oldest first.
 */
running: Listed<ProcessRef>,
/**
 * In a sentence, if there were earlier builds.
 */
time_left: string | null, };

export type Protocol = { overview: [null, Overview], findings: [null, Array<Finding>], evidence: [number, Listed<ProcessRef>], ledger_processes: [number, Listed<ProcessRef>], slices: [Viewport, Slices], fold: [Fold, number], hit: [Spot, Hit | null], places: [Item, Places], neighbour: [Move, Item | null], counter: [CounterWindow, Points], counter_at: [CounterTime, number], minimap: [number, Array<[number, number]>], instant: [number, Instant], search: [string, SearchResults], search_hit: [number, SearchHit | null], mark: [Mark, boolean], mark_times: [TimeWindow, Array<number>], process: [ProcessId, ProcessDetails], dependencies: [ProcessId, Dependencies], arrows: [ProcessId, Arrows], process_files: [FileQuery, ProcessFiles], file: [FileVersion, FileDetails], path: [Lane, Array<PathRow>], area: [AreaQuery, Area], phase: [PhaseId, PhaseDetails], process_phases: [ProcessId, ProcessPhases], build_phases: [null, PhaseSummary | null], what_if: [WhatIf, Forecast], scaling: [FasterJob | null, Array<[number, number]>], causes: [null, Causes], cause: [number, CauseDetails | null], cause_arrows: [number, Array<Arrow>], job_reason: [ProcessId, JobReason | null], edit_costs: [null, EditCosts], edit_cost: [StrId, FileCost | null], audit: [null, AuditList], comparison: [boolean, Compared | null], tables: [null, Array<TableSchema>], table_batch: [Batch, string | null], };

export type Range = { start_s: number, end_s: number, };

export type Sampled = { process: ProcessId, label: string, sampled_s: number,
/**
 * Those with the most time of their own, which come first.
 */
functions: Array<SampledFunction>, function_count: number, };

export type SampledFunction = { name: string, self_s: number,
/**
 * With all that it called. Where it called itself, the time counts once.
 */
total_s: number, };

export type SearchHit = { "kind": "process", id: ProcessId, } | { "kind": "file", id: StrId, };

export type SearchResults = { total: number,
/**
 * Labels that match come before command lines, and long processes before short.
 */
processes: Listed<ProcessRef>, files: Listed<FileRef>, };

export type Series = { title: string, count: number,
/**
 * The middle half of the latest builds lie within it.
 */
usual_s: [number, number] | null,
/**
 * The median of the newest builds against that of the oldest.
 */
trend_percent: number | null, };

export type Slices = { row: Array<number>, start_s: Array<number>, end_s: Array<number>, colour: Array<number>, flags: Array<number>,
/**
 * The index of each slice that is wide enough for a label, and the label.
 */
labels: Array<[number, string]>,
/**
 * The index of each slice with rows beneath it, and how many rows it takes in all.
 */
subtrees: Array<[number, number]>, };

export type Spot = { lane: Lane, row: number, time_s: number, tolerance_s: number, };

export type Spread = { count: number,
/**
 * How many more failed or are incomplete.
 */
left_out: number, wall_s: [number, number],
/**
 * The least and the most by which the second build is slower than one of them.
 */
change_percent: [number, number] | null, };

export type StageRow = { name: string, process: ProcessId,
/**
 * Counted from 1.
 */
machine: number, cores: number | null, cores_used: number | null, start_s: number, end_s: number,
/**
 * From the end of the stage that it follows, or else from the pipeline's start.
 */
queued_s: number,
/**
 * That stage, and the file that shows it.
 */
follows: string | null,
/**
 * It is in the chain of stages that ends with the last.
 */
is_on_path: boolean, };

export type StaleJob = { process: ProcessId, label: string, duration_s: number, };

export type StrId = number;

export type Subject = "findings" | "totals" | "order" | "files" | "phases";

export type TableRow = { name: string, depth: number, duration_s: number, };

export type TableSchema = { name: string,
/**
 * The name and the type of each.
 */
columns: Array<[string, string]>, };

export type TimeWindow = { start_s: number, end_s: number, bucket_s: number, };

export type ToolChange = { name: string, before_count: number, after_count: number, before_s: number, after_s: number, change_s: number, };

export type Total = { name: string, count: number,
/**
 * Their durations, leaving out each that ran within another of the same group.
 */
total_s: number,
/**
 * The time that they ran with no child.
 */
self_s: number,
/**
 * Self time, with each moment divided among all then running. It sums to the wall time.
 */
weighted_s: number, cpu_s: number | null, p50_s: number, p95_s: number, max_s: number,
/**
 * That of the largest one.
 */
max_rss_bytes: number | null,
/**
 * The longest one.
 */
slowest: ProcessId, };

export type UsageDetails = { cpu_s: number | null, user_s: number | null, system_s: number | null, subtree_cpu_s: number | null, max_rss_bytes: number | null, subtree_max_rss_bytes: number | null, read_bytes: number | null, written_bytes: number | null, voluntary_switches: number | null, involuntary_switches: number | null, };

export type UsedFile = { file: FileRef,
/**
 * The consumers of a written file; otherwise its producer.
 */
related: Listed<ProcessRef>, };

export type Verdict = { kind: VerdictKind, message: string, };

export type VerdictKind = "failed" | "incomplete" | "nothing_to_do" | "cpu_bound" | "path_bound" | "slot_bound" | "waiting" | "build_system" | "unknown";

export type VersionRow = { file: FileRef,
/**
 * There is none for a file that was there before the build.
 */
maker: ProcessRef | null, time_s: number | null, };

export type Viewport = { lane: Lane, window: TimeWindow, first_row: number, end_row: number, labels: boolean, };

export type WaitKind = "dependency" | "slot" | "driver" | "queue";

export type Waited = { kind: WaitKind,
/**
 * The job that made its last input, or freed its slot.
 */
after: ProcessRef | null, file: FileRef | null,
/**
 * Why, if it waited for a dependency.
 */
reason: string | null,
/**
 * How long after its inputs were ready it started.
 */
delay_s: number, };

export type Warning = { kind: string, message: string, };

export type WhatIf = { jobs: number | null, cores: number | null, faster: FasterJob | null, };
