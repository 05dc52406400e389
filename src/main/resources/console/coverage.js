import { UNITS, wallTime } from './units.js';

/**
 * Which of a job's windows have arrived. A window is due once it has ended, from the earliest that the job has.
 * The work grows with the windows that exist, so one dated 9999 costs no more than any other.
 */
export function coverage(job, windows) {
  const unit = UNITS[job.every];
  const isDated = ({ window }) => unit?.pattern.test(window);
  const others = windows.filter((window) => !isDated(window));
  const dated = new Map(windows.filter(isDated).map((state) => [(unit.parse ?? unit.at)(state.window), state]));
  if (dated.size === 0) return { dated, others, gaps: [] };

  const now = unit.at(wallTime(job.zone));
  const numbers = [...dated.keys()].sort((one, other) => one - other);
  const edges = [...numbers.filter((number) => number < now), now];
  const gaps = edges.slice(1).map((to, index) => ({ from: edges[index] + 1, to })).filter(({ from, to }) => from < to);
  const rows = [...dated.values()].map((state) => state.rows).sort((one, other) => one - other);
  return {
    unit,
    dated,
    others,
    now,
    gaps: gaps.reverse(),
    isDue: (number) => number >= numbers[0] && number < now,
    // Newest first. Strips with no window are left out; the gaps tell of them.
    strips: [...new Set([...numbers, now].map(unit.strip))].sort((one, other) => other - one),
    // One huge window must not make all the others look alike.
    manyRows: Math.max(1, rows[Math.floor(rows.length * 0.95)]),
  };
}
