// One run, with its windows.

import { cancel, repeat } from './actions.js';
import { get, jobPath } from './api.js';
import { h } from './dom.js';
import { duration, elapsed, number, time } from './format.js';
import {
  ROW_COUNTS, action, badge, card, empty, facts, flagged, isRunning, jobLink, matches, notice, outcome, problem, progress, rangeText,
  search, table, warnings, windowCounts,
} from './parts.js';
import { plain } from './wording.js';

const MOST_WINDOWS = 500;

/** A load fails as a whole, and most of its windows had nothing wrong with them. */
const stateOf = ({ state, error, rows }) => (state === 'failed' && !error && rows.rejected === 0 ? 'rolled back' : state);

const COLUMNS = [
  ['Window or file', (result) => result.window, 'long'],
  ['State', (result) => badge(stateOf(result))],
  ...ROW_COUNTS,
  ['Reported', (result) => flagged(result.rows.reported), 'number'],
  ['Unchanged', ({ unchangedRows }) => unchangedRows && number(unchangedRows), 'number'],
  ['Error', ({ error }) => error && h('span', { class: 'wrong' }, plain(error)), 'wrap'],
];

const urgency = (result) => (stateOf(result) === 'failed' ? 0 : result.rows.rejected > 0 ? 1 : 2);

const asked = ({ range, request = {} }) => [
  ['Range', range && rangeText(range)],
  ['Asked for', (request.from || request.to) && rangeText(request)],
  ['As of', request.asOf],
  ['Given parameters', Object.entries(request.params ?? {}).map(([name, value]) => `${name} = ${value}`).join(', ')],
  ['Options', request.options?.join(', ')],
  ['Files', request.files?.join(', ')],
];

function totals({ job, rows, details }) {
  const unchanged = details.reduce((sum, { unchangedRows = 0 }) => sum + unchangedRows, 0);
  return [
    ['Read', number(rows.read)],
    ['Written', number(rows.written)],
    ['Rejected', rows.rejected > 0 ? jobLink(job, 'rejects', number(rows.rejected)) : '0'],
    ['Reported', number(rows.reported)],
    ['Corrected', number(rows.corrected)],
    ['Deleted', number(rows.deleted)],
    ['Unchanged', unchanged > 0 && number(unchanged)],
  ];
}

export function runPage(id) {
  let run;
  let job;
  let filter = '';

  function windows() {
    const found = run.details.filter((result) => matches(filter, result.window, stateOf(result)))
      .sort((one, other) => urgency(one) - urgency(other) || one.window.localeCompare(other.window));
    return card('Windows',
      h('div', { class: 'bar' },
        h('span', { class: 'muted' }, windowCounts(run, run.kind)),
        search('Filter windows', filter, (text) => { filter = text; })),
      table(COLUMNS, found.slice(0, MOST_WINDOWS), (result) => result.detail),
      found.length > MOST_WINDOWS && empty(`The first ${MOST_WINDOWS} of ${number(found.length)}. Filter to see others.`));
  }

  return {
    title: `Run ${id}`,
    isBusy: () => isRunning(run),
    async load() {
      run = await get(`runs/${encodeURIComponent(id)}`);
      job ??= run.kind && await get(jobPath(run.job));
    },
    view: () => [
      h('div', { class: 'bar' }, h('h1', {}, jobLink(run.job), ` / run ${run.run}`), badge(outcome(run)),
        // A file is tried again under Deliveries.
        job && !isRunning(run) && run.trigger !== 'erase' && !run.request?.files.length
          && h('div', { class: 'buttons' }, action('Repeat', () => repeat(job, run)))),
      facts([
        ['Started', time(run.started)],
        ['By', run.trigger],
        ['Took', duration(elapsed(run))],
        ['Exit code', run.exit?.toString()],
        ...asked(run),
      ]),
      !run.command && facts(totals(run)),
      isRunning(run) && notice('busy', progress(run), run.progress && !run.progress.stopping && action('Cancel run', () => cancel(run))),
      run.ending ? notice('warn', `The run was ${run.ending}. `, windowCounts(run, run.kind) && `Windows: ${windowCounts(run, run.kind)}.`) : run.error && problem(run.error),
      warnings(run.warnings),
      run.command && card(`What the program printed${run.command.exit === undefined ? '' : `, before it exited with ${run.command.exit}`}`, h('pre', {}, run.command.output || '(nothing)')),
      Object.keys(run.parameters).length > 0 &&
        card('Parameters', facts(Object.entries(run.parameters).map(([name, value]) => [name, value ?? 'no bound']))),
      run.details.length > 0 && windows(),
    ],
  };
}
