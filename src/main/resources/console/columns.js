// The column mapping of each output, with the source's order beside the target's.

import { jobPath } from './api.js';
import { h, svg } from './dom.js';
import { count } from './format.js';
import { inquiry } from './inquiry.js';
import { askAgain, card, empty, matches, muted, search, toggle, warnings } from './parts.js';

// The height of a line in figures.css.
const LINE = 24;

/** The longest run of columns that keep their order. One column that jumps ahead does not make all it passes "moved". */
function inOrder(columns) {
  const longest = (chains) => chains.reduce((best, chain) => (chain.length > best.length ? chain : best), []);
  const chains = [];
  for (const column of columns.filter(({ sourcePosition }) => sourcePosition)) {
    chains.push([...longest(chains.filter((chain) => chain.at(-1).sourcePosition <= column.sourcePosition)), column]);
  }
  return new Set(longest(chains));
}

/** With nothing to read, only the names of those that are left out are known. */
function unread(output, source) {
  if (source.length === 0) return output.leftOut.map((name) => ({ source: name, changes: ['left out'] }));
  const read = new Set(output.columns.map((column) => column.sourcePosition));
  return source.filter(({ position }) => !read.has(position)).map(({ position, name, type, ignored }) =>
    ({ source: name, sourcePosition: position, sourceType: type, changes: [ignored ? 'ignored' : 'left out'] }));
}

function classified(output, source) {
  const unmoved = inOrder(output.columns);
  const changes = (column) => (column.sourcePosition
    ? [!unmoved.has(column) && 'moved', column.name.toLowerCase() !== column.source.toLowerCase() && 'renamed'].filter(Boolean)
    : ['added']);
  return [
    ...output.columns.map((column) => ({ ...column, changes: changes(column) })),
    ...unread(output, source),
  ];
}

const line = (column, position, name, type, note) =>
  h('li', { class: column.changes.length > 0 && 'changed' },
    h('span', { class: 'position' }, position ?? '–'),
    h('code', { title: name }, name),
    column.changes.map((change) => h('span', { class: 'badge busy' }, change)),
    h('span', { class: 'muted' }, column.changes.length > 0 && note),
    h('span', { class: 'type' }, type));

function sideBySide(columns, target) {
  const last = Number.MAX_SAFE_INTEGER;
  const left = columns.filter((column) => column.sourcePosition || !column.position)
    .sort((one, other) => (one.sourcePosition ?? last) - (other.sourcePosition ?? last));
  const right = columns.filter((column) => column.position);
  const wire = (column) => {
    const [from, to] = [left, right].map((side) => (side.indexOf(column) + 0.5) * LINE);
    return svg('path', { class: column.changes.length > 0 && 'changed', d: `M0 ${from} C70 ${from} 70 ${to} 140 ${to}` });
  };
  return h('div', { class: 'mapping' },
    h('h3', {}, 'Source order'), h('span', { class: 'between' }), h('h3', { class: 'second' }, target),
    h('ol', { class: 'source' }, left.map((column) =>
      line(column, column.sourcePosition, column.source, column.sourceType, column.position && `to ${column.position}`))),
    svg('svg', { width: 140, height: Math.max(left.length, right.length) * LINE, 'aria-hidden': 'true' },
      right.filter((column) => column.sourcePosition).map(wire)),
    h('ol', { class: 'target' }, right.map((column) =>
      line(column, column.position, column.name, column.type, ['from ', column.sourcePosition && `${column.sourcePosition}: `, column.source]))));
}

export function columnsTab() {
  const check = inquiry();
  const chosen = { output: 0, filter: '', change: null };

  function mapping(job, outputs, source) {
    const output = outputs[chosen.output] ?? outputs[0];
    const columns = classified(output, source);
    const having = (change) => columns.filter((column) => !change || column.changes.includes(change));
    const shown = having(chosen.change).filter((column) => matches(chosen.filter, column.name, column.source));
    return [
      outputs.length > 1 && h('div', { class: 'bar', 'data-key': 'outputs' }, outputs.map((each, index) =>
        toggle(`${each.name} (${each.format})`, each === output, () => { chosen.output = index; }))),
      card(`${output.name}: ${count(output.columns.length, 'column')}`,
        h('div', { class: 'bar' },
          [null, 'moved', 'renamed', 'added', 'left out', 'ignored'].map((change) =>
            toggle(change ?? 'all', chosen.change === change, () => { chosen.change = change; }, having(change).length)),
          search('Filter columns', chosen.filter, (text) => { chosen.filter = text; })),
        shown.length > 0 ? sideBySide(shown, job.kind === 'load' ? 'Target order' : 'Consumer order') : empty('No column matches.')),
    ];
  }

  return {
    load: (job) => check.ask(`${jobPath(job.name)}/check`),
    view: (job) => [
      check.view(({ outputs, source, windows, warnings: given, query }) => [
        job.files && windows.length > 0 && h('p', {}, muted(`The mapping of ${windows[0]}.`)),
        warnings(given),
        outputs.length > 0 ? mapping(job, outputs, source)
          : empty(job.files ? 'No file is waiting or in done/, so there are no columns to map.' : 'There is nothing to read now, so there are no columns to map.'),
        query && card(`Query for ${query.window}`, h('pre', {}, query.sql),
          query.binds.length > 0 && h('p', { class: 'muted' }, `Binds: ${query.binds.join(', ')}`)),
      ]),
      askAgain(check),
    ],
  };
}
