// Runs `verify`, and shows that source = delivered + rejected.

import { getFile, isReadOnly, jobPath, query } from './api.js';
import { hasCalendar } from './calendar.js';
import { field } from './dialog.js';
import { h } from './dom.js';
import { count, number, time } from './format.js';
import { badge, button, card, empty, muted, notice, problem, rangeText, save, table, warnings } from './parts.js';
import { draw } from './screen.js';
import { plain } from './wording.js';

const MOST_SHOWN = 500;

const isBalanced = ({ source, delivered, rejected }) => source === delivered + rejected;

/** Matching counts prove nothing where the values differ. */
function verdict(report, output, balance) {
  if (report.differences.some((found) => found.output === output.output && found.subject === balance.window)) return 'different';
  if (balance.source === undefined) return 'not compared';
  return isBalanced(balance) ? 'balanced' : 'different';
}

const sumText = ({ source, delivered, rejected }) => `${source} in the source, ${delivered} delivered, ${rejected} rejected`;

function csv(report) {
  // A spreadsheet would run such text as a formula.
  const quoted = (value = '') => (typeof value === 'number' ? value : `"${value.replace(/^[=+\-@\t\r']/, "'$&").replaceAll('"', '""')}"`);
  const lines = [
    ['job', 'at', 'output', 'window', 'source', 'delivered', 'rejected', 'result', 'detail'],
    ...report.outputs.flatMap((output) => [...output.balances, output.total].filter(Boolean).map((balance) =>
      [report.job, report.at, output.output, balance.window, balance.source, balance.delivered, balance.rejected,
        balance === output.total ? report.status : verdict(report, output, balance),
        Object.entries(balance.sums).map(([column, sum]) => `${column}: ${sumText(sum)}`).join('; ')])),
    ...report.differences.map(({ output, subject, kind, message }) => [report.job, report.at, output, subject, '', '', '', kind, message]),
  ];
  return new Blob(['\uFEFF', lines.map((line) => `${line.map((value) => quoted(value)).join(',')}\n`).join('')], { type: 'text/csv' });
}

function balances(report, output) {
  const { total } = output;
  const shown = output.balances.toSorted((one, other) => (verdict(report, output, other) === 'different') - (verdict(report, output, one) === 'different'));
  return card(output.output,
    total ? h('p', { class: 'equation' }, `${number(total.source)} in the source ${isBalanced(total) ? '=' : '≠'} ${number(total.delivered)} delivered + ${number(total.rejected)} rejected`)
      : h('p', {}, `${count(output.rows, 'row')} were read back. None was compared with a source.`),
    Object.entries(total?.sums ?? {}).map(([column, sum]) => h('p', {}, `Sum of ${column}: ${sumText(sum)}.`)),
    shown.length > 0 && table([
      ['Window', (balance) => balance.window, 'long'],
      ['Source', ({ source }) => (source === undefined ? '–' : number(source)), 'number'],
      ['Delivered', (balance) => number(balance.delivered), 'number'],
      ['Rejected', (balance) => number(balance.rejected), 'number'],
      ['Result', (balance) => badge(verdict(report, output, balance))],
    ], shown.slice(0, MOST_SHOWN), (balance) => balance.window),
    shown.length > MOST_SHOWN && muted(`The first ${MOST_SHOWN} of ${number(shown.length)}. A download has them all.`));
}

const result = ({ report, text }) => [
  h('div', { class: 'bar result' },
    badge(report.status), muted(`As of ${time(report.at)}`, report.range && `, ${rangeText(report.range)}`),
    h('div', { class: 'buttons' },
      button('Download CSV', () => save(`${report.job}-proof.csv`, csv(report))),
      button('Download JSON', () => save(`${report.job}-proof.json`, new Blob([text], { type: 'application/json' }))))),
  warnings(report.warnings),
  report.differences.slice(0, MOST_SHOWN).map(({ kind, output, subject, message }) =>
    notice('bad', h('b', {}, [kind, output, subject].filter(Boolean).join(', ')), `: ${plain(message)}`)),
  report.outputs.map((output) => balances(report, output)),
];

/** A control total may have more digits than a double, so it keeps its text. */
function parse(text) {
  return JSON.parse(text, function exact(key, value, { source }) {
    return typeof value === 'number' && !('window' in this) && ['source', 'delivered', 'rejected'].includes(key) ? source : value;
  });
}

export function proofTab() {
  let state = {};

  const verify = (job) => async (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const options = query({ from: form.get('from')?.trim(), to: form.get('to')?.trim() });
    form.get('sum')?.split(',').map((column) => column.trim()).filter(Boolean).forEach((column) => options.append('sum', column));
    state = { working: true };
    draw();
    state = await getFile(`${jobPath(job.name)}/verify?${options}`).then((file) => file.text())
      .then((text) => ({ text, report: parse(text) }), (error) => ({ refusal: error.message }));
    draw();
  };
  return {
    load() {},
    view: (job) => [
      card('Hold what was delivered against the source',
        h('form', { class: 'form', onsubmit: verify(job) },
          hasCalendar(job) && [
            field('From', { name: 'from', placeholder: 'all that the job has covered' }),
            field('To (exclusive)', { name: 'to', placeholder: 'the job’s own end' }),
          ],
          !isReadOnly() && field('Control totals', { name: 'sum', placeholder: 'columns to add up, with commas' }),
          h('button', { class: 'primary', disabled: state.working }, 'Verify')),
        state.refusal ? problem(state.refusal) : muted('This reads every row of the range on both sides, and changes nothing.')),
      state.working && empty('Reading both sides…'),
      state.report && result(state),
    ],
  };
}
