// The analyzer cuts long lists short. This remembers how to get the rest of each.

import type {Listed} from '../generated/protocol';

const completions = new WeakMap<unknown[], () => Promise<unknown[]>>();

/** The answer itself if it is a list, or else those among its fields. */
function listsIn(answer: unknown): Listed<unknown>[] {
  const isList = (value: unknown): value is Listed<unknown> =>
    value instanceof Object && 'shown' in value;
  if (!(answer instanceof Object)) return [];
  return isList(answer) ? [answer] : Object.values(answer).filter(isList);
}

export function noteAbridged(answer: unknown, askInFull: () => Promise<unknown>): void {
  listsIn(answer).forEach(({shown, total}, index) => {
    const complete = async () => listsIn(await askInFull())[index]?.shown ?? shown;
    if (shown.length < total) completions.set(shown, complete);
  });
}

/** All of the list that these rows are the start of. */
export async function inFull<Row>(rows: Row[]): Promise<Row[]> {
  return ((await completions.get(rows)?.()) as Row[] | undefined) ?? rows;
}
