// A job's rejected rows, by reason.

import { jobPath } from './api.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { inquiry } from './inquiry.js';
import { askAgain, badge, button, card, empty, table } from './parts.js';
import { refresh } from './screen.js';

const MOST_ROWS = 100;

function value(text) {
  if (text === null || text === undefined) return h('i', { class: 'muted' }, 'NULL');
  return text === '' ? h('i', { class: 'muted' }, 'empty') : h('code', { class: 'value', title: text }, text);
}

const rowColumns = (rows) => [
  ['Origin', (row) => row.origin],
  ['Reason', (row) => h('span', { class: 'value', title: row.message ?? row.reason }, row.reason)],
  ...Object.keys(rows[0].values).map((name) => [name, (row) => value(row.values[name])]),
  ['Message', (row) => row.message !== row.reason && row.message],
  ['Error id', (row) => row.id],
];

export function rejectsTab() {
  const errors = inquiry();
  let chosen = null;

  const choose = (reason) => () => {
    chosen = reason === chosen ? null : reason;
    refresh();
  };
  const reasonColumns = [
    ['Rows', (group) => number(group.rows), 'number'],
    ['Status', (group) => badge(group.status)],
    ['Reason', ({ reason }) => button(reason, choose(reason), { class: 'link', 'aria-pressed': String(reason === chosen) }), 'wrap'],
    ['First seen in', (group) => group.firstOrigin],
  ];

  function summary({ table: errorTable, total, reasons, rows }) {
    if (total === 0) return empty('No rejected rows are waiting.');
    const amount = chosen === null ? total
      : reasons.filter(({ reason }) => reason === chosen).reduce((sum, group) => sum + group.rows, 0);
    return [
      card(`${count(total, 'row')} in ${errorTable}`,
        h('div', { class: 'reasons' }, table(reasonColumns, reasons, (group) => `${group.status} ${group.reason}`))),
      card('Rows',
        h('div', { class: 'bar' },
          h('span', { class: 'muted' }, `${number(rows.length)} of ${number(amount)}`, chosen !== null && `: ${chosen}`),
          chosen !== null && button('All reasons', choose(null))),
        rows.length > 0 && h('div', { class: 'rejected' }, table(rowColumns(rows), rows, (row) => row.id))),
    ];
  }

  return {
    load(job) {
      const query = new URLSearchParams({ limit: MOST_ROWS, ...(chosen !== null && { reason: chosen }) });
      errors.ask(`${jobPath(job.name)}/errors?${query}`, `${job.last?.run} ${job.last?.status}`);
    },
    view: () => [errors.view(summary), askAgain(errors)],
  };
}
