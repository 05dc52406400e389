// A job's windows: what arrived, what did not, and the one that the user has picked.

import { backfill } from './actions.js';
import { coverage } from './coverage.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { badge, button, flagged, runLink, table } from './parts.js';
import { change } from './screen.js';
import { describe, drawStrips, windowAt } from './strips.js';

const LISTED_GAPS = 5;
const LISTED_OTHERS = 50;

const OTHER_COLUMNS = [
  ['Window', (state) => state.window, 'name'],
  ['State', (state) => badge(state.state)],
  ['Rows', (state) => number(state.rows), 'number'],
  ['Rejected', (state) => flagged(state.rejected), 'number'],
  ['Last read by', (state) => runLink(state.run), 'clip'],
];

const swatch = (kind, sign) => h('i', { class: `swatch ${kind}` }, sign);

const legend = () =>
  h('div', { class: 'legend' },
    h('span', {}, 'fewer ', [1, 2, 3, 4].map((level) => swatch(`level-${level}`)), ' more rows'),
    h('span', {}, swatch('level-2', '!'), ' has rejects'),
    h('span', {}, swatch('emptied', '○'), ' emptied'),
    h('span', {}, swatch('failed', '✕'), ' failed'),
    h('span', {}, swatch('missing', '?'), ' missing: the source had no rows, or no run covered it'));

function verdict({ dated, gaps }) {
  const states = [...dated.values()];
  const failed = states.filter(({ state }) => state === 'failed').length;
  const missing = gaps.reduce((sum, { from, to }) => sum + to - from, 0);
  return h('span', { class: 'verdict' },
    `${count(dated.size - failed, 'window')} arrived, with ${count(states.reduce((sum, { rows }) => sum + rows, 0), 'row')} `,
    failed > 0 && h('span', { class: 'badge bad' }, `✕ ${number(failed)} failed`),
    missing > 0 && h('span', { class: 'badge warn' }, `? ${number(missing)} missing`),
    failed + missing === 0 && h('span', { class: 'badge good' }, '✓ no gaps'));
}

function gapList(job, { unit, gaps }) {
  const name = ({ from, to }) => unit.name(from) + (to - from > 1 ? ` to ${unit.name(to - 1)}` : '');
  return gaps.length > 0 && h('div', { class: 'gaps' },
    h('span', { class: 'muted' }, 'Backfill a gap:'),
    gaps.slice(0, LISTED_GAPS).map((gap) => button(name(gap), () => backfill(job, unit.start(gap.from), unit.start(gap.to)))),
    gaps.length > LISTED_GAPS && h('span', { class: 'muted' }, `and ${number(gaps.length - LISTED_GAPS)} older`));
}

function picked(job, covered, selected) {
  if (selected === undefined) return h('span', { class: 'muted' }, 'Pick a window with the mouse or the arrow keys.');
  const window = windowAt(covered, selected);
  const { start } = covered.unit;
  return [
    h('b', {}, window.window), describe(window), window.run && runLink(window.run),
    button('Run this window', () => backfill(job, start(selected), start(selected + 1))),
  ];
}

function otherWindows(others) {
  const newest = others.toSorted((one, other) => other.run - one.run).slice(0, LISTED_OTHERS);
  return [
    table(OTHER_COLUMNS, newest, (state) => state.window),
    others.length > newest.length && h('p', { class: 'muted' }, `The newest ${newest.length} of ${number(others.length)}.`),
  ];
}

export function calendar() {
  let page = 0;
  let selected;

  function datedWindows(job, covered) {
    const { unit, strips } = covered;
    const { rows, strips: perPage } = unit.layout;
    const onclick = change(({ target }) => {
      const cell = target.closest('.cell');
      if (cell) selected = Number(cell.dataset.number);
    });
    const onkeydown = change((event) => {
      const down = rows > 1 ? 1 : -unit.layout.columns;
      const step = { ArrowLeft: -rows, ArrowRight: rows, ArrowUp: -down, ArrowDown: down }[event.key];
      if (!step) return;
      event.preventDefault();
      const wanted = selected === undefined ? covered.now : selected + step;
      const position = strips.indexOf(unit.strip(wanted));
      if (position >= 0) [selected, page] = [wanted, Math.floor(position / perPage)];
    });
    return [
      h('div', { class: 'bar' }, verdict(covered), strips.length > perPage && h('div', { class: 'buttons' },
        button('Newer', change(() => page--), { disabled: page === 0 }),
        button('Older', change(() => page++), { disabled: (page + 1) * perPage >= strips.length }))),
      drawStrips(covered, strips.slice(page * perPage, (page + 1) * perPage), selected,
        { tabindex: 0, role: 'application', 'aria-label': 'Calendar of windows', onclick, onkeydown }),
      legend(),
      h('div', { class: 'picked', 'aria-live': 'polite' }, picked(job, covered, selected)),
      gapList(job, covered),
    ];
  }

  return (job, windows) => {
    const covered = coverage(job, windows);
    return [covered.unit && datedWindows(job, covered), covered.others.length > 0 && otherWindows(covered.others)];
  };
}
