export const READY_QUERIES: [title: string, sql: string][] = [
  [
    'The slowest jobs',
    `SELECT process, label, duration_s, cpu_s, slack_s, critical
FROM jobs ORDER BY duration_s DESC LIMIT 50`,
  ],
  [
    'CPU time by tool',
    `SELECT tool, count(*) AS runs, sum(cpu_s) AS cpu_s, max(max_rss_bytes) / 1e6 AS peak_mb
FROM processes GROUP BY tool ORDER BY cpu_s DESC`,
  ],
  [
    'The files that most jobs read',
    `SELECT path, count(DISTINCT job) AS readers
FROM files JOIN processes ON id = process
WHERE op = 'read' GROUP BY path ORDER BY readers DESC LIMIT 100`,
  ],
  [
    'The jobs that most others wait for',
    `SELECT process, label, count(DISTINCT "to") AS waiting
FROM edges JOIN jobs ON process = "from" GROUP BY process ORDER BY waiting DESC LIMIT 50`,
  ],
  [
    'Commands that ran more than once',
    `SELECT min(id) AS process, count(*) AS runs, sum(end_s - start_s) AS total_s, argv
FROM processes WHERE argv <> '[]'
GROUP BY cwd, argv HAVING runs > 1 ORDER BY total_s DESC`,
  ],
];
