// Small pieces that several pages share.

import { isReadOnly, jobPath } from './api.js';
import { h } from './dom.js';
import { count, number, relative, time } from './format.js';
import { change, refresh } from './screen.js';
import { plain } from './wording.js';

const STATES = {
  succeeded: ['good', '✓'], written: ['good', '✓'], unchanged: ['plain', '='], emptied: ['plain', '○'],
  running: ['busy', '▸'], failed: ['bad', '✕'], broken: ['bad', '!'], missing: ['warn', '?'],
  open: ['warn', '!'], 'rolled-back': ['bad', '✕'], 'rolled back': ['plain', '↩'], replayed: ['good', '✓'],
  cancelled: ['warn', '■'], interrupted: ['warn', '■'], stopping: ['busy', '■'], skipped: ['warn', '»'],
  'needs attention': ['warn', '!'], checking: ['plain', '…'], waiting: ['busy', '…'], corrected: ['busy', '✎'],
  complete: ['good', '✓'], empty: ['plain', '○'], incomplete: ['warn', '◐'], frozen: ['busy', '*'],
  loaded: ['good', '✓'], exported: ['good', '✓'], ok: ['good', '✓'], balanced: ['good', '✓'], different: ['bad', '≠'],
};

export function badge(state) {
  const [tone, sign] = STATES[state] ?? ['plain', '–'];
  return h('span', { class: `badge ${tone}` }, h('span', { 'aria-hidden': 'true' }, sign), ' ', state);
}

export const notice = (tone, ...content) => h('div', { class: `notice ${tone}` }, content);
export const problem = (message) => notice('bad', plain(message));
export const warnings = (all) => [...new Set(all)].map((warning) => notice('warn', `Warning: ${plain(warning)}`));
export const muted = (...content) => h('span', { class: 'muted' }, content);
export const empty = (...content) => h('p', { class: 'empty' }, content);
export const button = (label, onclick, attributes = {}) =>
  h('button', { type: 'button', 'data-key': label, onclick, ...attributes }, label);
/** A button that changes something, which a read-only view does not have. */
export const action = (...given) => !isReadOnly() && button(...given);
export const when = (instant) => h('time', { datetime: instant, title: time(instant) }, relative(instant));
export const jobLink = (name, tab = '', label = name) => h('a', { href: `#/${jobPath(name)}${tab && `/${tab}`}` }, label);
export const runLink = (id, label = `Run ${id}`) => h('a', { href: `#/runs/${id}` }, label);
export const flagged = (value) => h('span', { class: value > 0 ? 'flagged' : 'muted' }, number(value));
export const isRunning = (run) => run?.status === 'running';
export const outcome = (run) => (run.progress?.stopping ? 'stopping' : run.ending ?? run.status);
export const matches = (filter, ...texts) => texts.join(' ').toLowerCase().includes(filter.trim().toLowerCase());

export const card = (title, ...content) =>
  h('section', { class: 'card', 'data-key': title }, h('h2', {}, title), content);

export const search = (label, value, set) =>
  h('input', {
    type: 'search', 'data-key': label, 'aria-label': label, placeholder: `${label}  ( / )`, value,
    oninput: change((event) => set(event.target.value)),
  });

export const toggle = (label, pressed, press, amount) =>
  h('button', { type: 'button', class: 'toggle', 'data-key': label, 'aria-pressed': String(pressed), onclick: change(press) },
    label, amount !== undefined && [' ', h('b', {}, number(amount))]);

/** Pairs of a term and its value; those with no value are left out. */
export const facts = (pairs) =>
  h('dl', { class: 'facts' },
    pairs.filter(([, value]) => value).map(([term, value]) => h('div', {}, h('dt', {}, term), h('dd', {}, value))));

/** A column is [heading, row => content, class]. */
export const table = (columns, rows, key) =>
  h('div', { class: 'scroll' },
    h('table', {},
      h('thead', {}, h('tr', {}, columns.map(([heading, , kind]) => h('th', { class: kind, scope: 'col' }, heading)))),
      h('tbody', {}, rows.map((row) =>
        h('tr', { 'data-key': key(row) }, columns.map(([heading, cell, kind]) => h('td', { class: kind, 'data-label': heading.title ?? heading }, cell(row))))))));

export const ROW_COUNTS = [
  ['Read', ({ rows }) => number(rows.read), 'number'],
  ['Written', ({ rows }) => number(rows.written), 'number'],
  ['Rejected', ({ rows }) => flagged(rows.rejected), 'number'],
];

export function windowCounts({ windows, ending }, kind) {
  const done = windows.written + windows.unchanged + windows.emptied;
  if (ending && windows.left) return `${number(done)} done and ${number(windows.left)} left${windows.failed ? `, ${number(windows.failed)} failed` : ''}`;
  return Object.entries(windows).filter(([, amount]) => amount > 0)
    .map(([state, amount]) => `${number(amount)} ${state === 'failed' && kind === 'load' ? 'rolled back' : state}`).join(', ');
}

export const rangeText = ({ from, to }) =>
  (from || to ? [from && `from ${from}`, to && `before ${to}`].filter(Boolean).join(', ') : 'all dates');

/** Never green while something needs a person, or while that is not yet known. */
export function standing(job) {
  if (isRunning(job.last)) return outcome(job.last);
  if (job.problem) return 'broken';
  if (job.attention.some(({ kind, run }) => kind === 'failed' && run === job.last.run)) return outcome(job.last);
  if (job.attention.length > 0) return 'needs attention';
  if (!job.last) return 'never run';
  return job.checking ? 'checking' : outcome(job.last);
}

/** Hands the browser a file to save. */
export function save(name, content) {
  const href = URL.createObjectURL(content);
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function progress(run) {
  const { windowsDone = 0, windowsPlanned = 0, rows = 0, stopping } = run.progress ?? {};
  const planned = windowsPlanned > 0;
  return h('span', { class: 'progress' },
    h('progress', { 'aria-label': 'Windows done', max: planned && windowsPlanned, value: planned && windowsDone }),
    stopping ? 'stopping: waiting for its queries to end'
      : !run.progress ? 'not in this server'
      : planned ? `${number(windowsDone)} of ${count(windowsPlanned, 'window')}, ${count(rows, 'row')}`
        : 'waiting or planning');
}

export const askAgain = (question) =>
  button('Refresh', change(() => {
    question.forget();
    refresh();
  }));
