export type Cell = string | number | null;

/** A spreadsheet would run text that starts like a formula, so such text gets an apostrophe. */
export function toCsv(rows: Cell[][]): string {
  const field = (cell: Cell) => {
    if (typeof cell !== 'string') return String(cell ?? '');
    const inert = /^(\s*[=+\-@]|[\t\r])/.test(cell) ? `'${cell}` : cell;
    return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return rows.map((row) => `${row.map(field).join(',')}\n`).join('');
}

/** The items whose title holds the query's letters in order, closest matches first. */
export function fuzzyFilter<T extends {title: string}>(items: T[], query: string): T[] {
  const wanted = query.trim().toLowerCase();
  const gaps = (title: string) => {
    if (title.includes(wanted)) return 0;
    let [at, skipped] = [0, 0];
    for (const letter of wanted) {
      const found = title.indexOf(letter, at);
      if (found < 0) return Infinity;
      skipped += found - at;
      at = found + 1;
    }
    return skipped;
  };
  return items
    .map((item) => ({item, gaps: gaps(item.title.toLowerCase())}))
    .filter((match) => match.gaps < Infinity)
    .sort((a, b) => a.gaps - b.gaps)
    .map((match) => match.item);
}
