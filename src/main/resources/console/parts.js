// Small pieces that several pages share.

import { jobPath } from './api.js';
import { h } from './dom.js';
import { count, number, relative, time } from './format.js';
import { change, refresh } from './screen.js';

const STATES = {
  succeeded: ['good', '✓'], written: ['good', '✓'], unchanged: ['plain', '='], emptied: ['plain', '○'],
  running: ['busy', '▸'], failed: ['bad', '✕'], broken: ['bad', '!'], missing: ['warn', '?'],
  open: ['warn', '!'], 'rolled-back': ['bad', '✕'],
};

export function badge(state) {
  const [tone, sign] = STATES[state] ?? ['plain', '–'];
  return h('span', { class: `badge ${tone}` }, h('span', { 'aria-hidden': 'true' }, sign), ' ', state);
}

export const notice = (tone, ...content) => h('div', { class: `notice ${tone}` }, content);
export const empty = (...content) => h('p', { class: 'empty' }, content);
export const button = (label, onclick, attributes = {}) =>
  h('button', { type: 'button', 'data-key': label, onclick, ...attributes }, label);
export const when = (instant) => h('time', { datetime: instant, title: time(instant) }, relative(instant));
export const jobLink = (name, tab = '', label = name) => h('a', { href: `#/${jobPath(name)}${tab && `/${tab}`}` }, label);
export const runLink = (id, label = `Run ${id}`) => h('a', { href: `#/runs/${id}` }, label);
export const flagged = (value) => h('span', { class: value > 0 ? 'flagged' : 'muted' }, number(value));
export const isRunning = (run) => run?.status === 'running';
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
        h('tr', { 'data-key': key(row) }, columns.map(([, cell, kind]) => h('td', { class: kind }, cell(row))))))));

export const ROW_COUNTS = [
  ['Read', ({ rows }) => number(rows.read), 'number'],
  ['Written', ({ rows }) => number(rows.written), 'number'],
  ['Rejected', ({ rows }) => flagged(rows.rejected), 'number'],
];

export const windowCounts = (run) =>
  Object.entries(run.windows).filter(([, amount]) => amount > 0)
    .map(([state, amount]) => `${number(amount)} ${state}`).join(', ');

export function progress(run) {
  const { windowsDone = 0, windowsPlanned = 0, rows = 0 } = run.progress ?? {};
  const planned = windowsPlanned > 0;
  return h('span', { class: 'progress' },
    h('progress', { 'aria-label': 'Windows done', max: planned && windowsPlanned, value: planned && windowsDone }),
    !run.progress ? 'not in this server'
      : planned ? `${number(windowsDone)} of ${count(windowsPlanned, 'window')}, ${count(rows, 'row')}`
        : 'waiting or planning');
}

export const askAgain = (question) =>
  button('Refresh', change(() => {
    question.forget();
    refresh();
  }));
