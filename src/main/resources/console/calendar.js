// A job's windows, in the states that the server derives from what has been read.

import { backfill, fillGaps } from './actions.js';
import { h } from './dom.js';
import { compact, count, number } from './format.js';
import { action, badge, button, isRunning, jobLink, muted, runLink, warnings } from './parts.js';
import { change } from './screen.js';
import { UNITS } from './units.js';
import { plain } from './wording.js';

const SIGNS = { failed: '✕', missing: '?', incomplete: '◐', frozen: '*' };
const MEANINGS = {
  empty: 'read, and it had no rows',
  incomplete: 'read before its end, or not wholly',
  failed: 'its last try failed',
  frozen: 'final',
  missing: 'no run has read it',
};

export const hasCalendar = (job) => Boolean(job.every) && !job.files;

/** The work grows with the spans and the windows that have rows, so one dated 9999 costs no more than any other. */
function covering(report) {
  const unit = UNITS[report.every];
  const spans = report.spans.map((span) => ({ ...span, from: unit.parse(span.first), to: unit.parse(span.last) }));
  const entries = new Map(report.windows.filter(({ window }) => window !== 'undated').map((entry) => [unit.parse(entry.window), entry]));
  const strips = new Set([...entries.keys()].map(unit.strip));
  for (const { from, to } of spans) {
    // A long span of one state is shown by its ends.
    for (let strip = unit.strip(from); strip < unit.strip(to) && strip <= unit.strip(from) + 1; strip++) strips.add(strip);
    strips.add(unit.strip(to));
  }
  const rows = [...entries.values()].map((entry) => entry.rows).sort((one, other) => one - other);
  return {
    unit,
    now: unit.parse(report.now),
    strips: [...strips].sort((one, other) => other - one),
    // One huge window must not make all the others look alike.
    manyRows: Math.max(1, rows[Math.floor(rows.length * 0.95)] ?? 1),
    at(place) {
      const { state = 'not due', gap } = spans.find(({ from, to }) => from <= place && place <= to) ?? {};
      return { window: unit.name(place), rows: 0, ...entries.get(place), state, gap, place };
    },
  };
}

function describe({ state, gap, rows, rejected }) {
  const meaning = state === 'incomplete' && !gap ? 'a later run is to finish it' : MEANINGS[state];
  return [meaning ? `${state} (${meaning})` : state, rows > 0 && count(rows, 'row'), rejected > 0 && `${number(rejected)} rejected`].filter(Boolean).join(', ');
}

function cell({ unit, now, manyRows }, window, selected) {
  const { state, place, rows } = window;
  const level = Math.min(4, Math.max(1, Math.ceil((4 * rows) / manyRows)));
  const classes = ['cell', state.replace(' ', '-'), state === 'complete' && `level-${level}`, window.gap && 'gap',
    window.rejected > 0 && 'rejects', place === now && 'now', place === selected && 'selected'];
  const text = unit.month ? SIGNS[state] ?? unit.short(place)
    : [unit.short(place), SIGNS[state], unit.isWide && rows > 0 && `· ${compact(rows)}`].filter(Boolean).join(' ');
  return h('span', { class: classes.filter(Boolean).join(' '), title: `${window.window}: ${describe(window)}`, 'data-window': window.window, 'data-number': place }, text);
}

function strip(covered, which, selected) {
  const { unit } = covered;
  const first = unit.first(which);
  const windows = Array.from({ length: unit.first(which + 1) - first }, (unused, index) => covered.at(first + index));
  const cells = (some) => h('div', { class: 'cells' },
    Array.from({ length: unit.weekday?.(some[0].place) ?? 0 }, () => h('i', {})), some.map((window) => cell(covered, window, selected)));
  const months = () => [...Map.groupBy(windows, ({ place }) => unit.month(place))]
    .filter(([, days]) => days.some(({ state }) => state !== 'not due'))
    .map(([month, days]) => h('div', { 'data-key': month }, h('h3', {}, month), cells(days)));
  return h('div', { class: 'strip', 'data-key': which },
    h('b', {}, (unit.label ?? String)(which)), unit.month ? h('div', { class: 'months' }, months()) : cells(windows));
}

function between({ unit, at }, older, newer) {
  const [from, to] = [at(unit.first(older + 1)), at(unit.first(newer) - 1)];
  return newer > older + 1 && muted(`${from.window} to ${to.window}: ${from.state}`);
}

const swatch = (kind, sign) => h('i', { class: `swatch ${kind}` }, sign);

const legend = () =>
  h('div', { class: 'legend' },
    h('span', {}, [1, 2, 3, 4].map((level) => swatch(`level-${level}`)), ' complete, with fewer or more rows'),
    Object.entries(MEANINGS).map(([state, meaning]) => h('span', {}, swatch(`${state} gap`, SIGNS[state]), ` ${state}: ${meaning}`)),
    h('span', {}, swatch('level-1 rejects'), ' had rejects'));

function verdict({ spans, windows, gaps }) {
  const amount = (state, gap) => spans.filter((span) => span.state === state && span.gap === gap).reduce((sum, span) => sum + span.windows, 0);
  const settled = ['complete', 'empty', 'frozen'].filter((state) => amount(state, false) > 0).map((state) => `${number(amount(state, false))} ${state}`);
  return h('span', { class: 'verdict' },
    [...settled, amount('incomplete', false) > 0 && `${number(amount('incomplete', false))} for a later run to finish`,
      count(windows.reduce((sum, { rows }) => sum + rows, 0), 'row')].filter(Boolean).join(', '),
    ['failed', 'missing', 'incomplete'].filter((state) => amount(state, true) > 0).map((state) =>
      h('span', { class: `badge ${state === 'failed' ? 'bad' : 'warn'}` }, `${SIGNS[state]} ${number(amount(state, true))} ${state}`)),
    gaps.length === 0 && h('span', { class: 'badge good' }, '✓ no gaps'));
}

const aboutWindow = (job, { window, rejected, run, error }) => [
  run && runLink(run),
  rejected > 0 && jobLink(job.name, `rejects/${encodeURIComponent(`origin=${window}`)}`, 'Its rejects'),
  error && h('span', { class: 'wrong' }, plain(error)),
];

function picked(job, covered, selected) {
  if (selected === undefined) return muted('Pick a window to see it, or move with the arrow keys.');
  const window = covered.at(selected);
  const { start } = covered.unit;
  return [
    h('b', {}, window.window), describe(window), aboutWindow(job, window),
    action('Run this window', () => backfill(job, { from: start(selected), to: start(selected + 1) })),
  ];
}

export function calendar() {
  let page = 0;
  let selected;

  function datedWindows(job, report, covered) {
    const { unit, strips } = covered;
    page = Math.min(page, Math.floor((strips.length - 1) / unit.perPage));
    const shown = strips.slice(page * unit.perPage, (page + 1) * unit.perPage);
    const onclick = change(({ target }) => {
      if (target.dataset.number) selected = Number(target.dataset.number);
    });
    const onkeydown = change((event) => {
      const down = unit.month ? 7 : unit.first(strips[0]) - unit.first(strips[0] + 1);
      const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -down, ArrowDown: down }[event.key];
      if (!step) return;
      event.preventDefault();
      const wanted = selected === undefined ? unit.parse(report.spans.at(-1).last) : selected + step;
      const position = strips.indexOf(unit.strip(wanted));
      if (position >= 0) [selected, page] = [wanted, Math.floor(position / unit.perPage)];
    });
    return [
      h('div', { class: 'bar' }, verdict(report), h('div', { class: 'buttons' },
        report.gaps.length > 0 && action('Backfill the gaps', () => fillGaps(job), { disabled: isRunning(job.last) }),
        strips.length > unit.perPage && [
          button('Newer', change(() => page--), { disabled: page === 0 }),
          button('Older', change(() => page++), { disabled: (page + 1) * unit.perPage >= strips.length }),
        ])),
      h('div', { class: 'picked', 'aria-live': 'polite' }, picked(job, covered, selected)),
      h('div', { class: `calendar every-${report.every}`, tabindex: 0, role: 'application', 'aria-label': 'Calendar of windows', onclick, onkeydown },
        shown.map((which, index) => [index > 0 && between(covered, which, shown[index - 1]), strip(covered, which, selected)])),
      legend(),
    ];
  }

  return (job, report) => {
    const undated = report.windows.find(({ window }) => window === 'undated');
    return [
      warnings(report.warnings),
      report.spans.length > 0 ? datedWindows(job, report, covering(report)) : muted('No window has been read, and none is due.'),
      undated && h('p', { class: 'picked undated' }, h('b', {}, 'undated'), badge(undated.error ? 'failed' : 'complete'),
        count(undated.rows, 'row'), aboutWindow(job, undated)),
    ];
  };
}
