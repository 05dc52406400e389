// The buttons that start and stop runs. Each asks first.

import { getSlowly, jobPath, post, put, query } from './api.js';
import { ask, check, done, field, tell } from './dialog.js';
import { h } from './dom.js';
import { count, number } from './format.js';
import { notice, problem, rangeText, runLink, warnings } from './parts.js';

const LISTED_GAPS = 8;

const runOptions = (job, { params = {}, options = [] }) => [
  h('label', {}, 'Parameters for this run only, one a line',
    h('textarea', { name: 'params', rows: 2, placeholder: 'cutoff = today - 90 days', spellcheck: 'false' },
      Object.entries(params).map(([name, value]) => `${name} = ${value}`).join('\n'))),
  job.kind !== 'command' && [
    check('force', 'Force: write unchanged windows, load known files again, and let the run empty or shrink what it replaces', options.includes('force')),
    check('rebuild', 'Rebuild: write every window again, after a change of columns, windows or definition', options.includes('rebuild')),
  ],
  job.kind === 'export' && check('adopt', 'Adopt: take over a folder that has other files, and retire those', options.includes('adopt')),
];

function parameters(text) {
  return Object.fromEntries(text.split('\n').filter((line) => line.trim()).map((line) => {
    const parts = /^\s*([^=\s]+)\s*=(.+)$/.exec(line.trim());
    if (!parts) throw new Error(`Write “${line}” as NAME = VALUE.`);
    return [parts[1], parts[2].trim()];
  }));
}

const start = (job) => async (form) => {
  const [from, to] = ['from', 'to'].map((name) => form.get(name)?.trim() || undefined);
  const [force, rebuild, adopt] = ['force', 'rebuild', 'adopt'].map((name) => form.has(name));
  await post(`${jobPath(job.name)}/runs`, { from, to, params: parameters(form.get('params')), force, rebuild, adopt });
};

export const run = (job, asked = {}) =>
  ask(`Run ${job.name}`, [
    job.members && h('p', {}, `This runs its ${count(job.members.length, 'job')}, as of one moment.`),
    runOptions(job, asked),
  ], { 'Start run': start(job) });

export const backfill = (job, asked = {}) =>
  ask(`Backfill ${job.name}`, [
    h('div', { class: 'pair' },
      field('From', { name: 'from', value: asked.from, required: !asked.to, placeholder: '2025-01-01' }),
      field('To (exclusive)', { name: 'to', value: asked.to, placeholder: 'the job’s own end' })),
    h('p', { class: 'muted' }, `Dates, or expressions such as “today - 7 days”. The range is widened to whole ${job.every}s.`),
    runOptions(job, asked),
  ], { 'Start backfill': start(job) });

/** With the dates that the run came to, since `today` has moved on. */
export function repeat(job, { request = {}, range, parameters: values }) {
  if (request.options?.includes('replay')) return replay(job);
  const names = Object.keys(request.asOf ? values : request.params ?? {});
  const params = Object.fromEntries(names.map((name) => [name, values[name] ?? request.params[name]]).filter(([, value]) => value));
  const asked = { ...request, params, ...(range && { from: range.from, to: range.to }) };
  return job.every && (request.from || request.to || request.asOf) ? backfill(job, asked) : run(job, asked);
}

export async function fillGaps(job) {
  const title = `Backfill the gaps of ${job.name}`;
  try {
    const { gaps } = await getSlowly(`${jobPath(job.name)}/calendar`);
    if (gaps.length === 0) return tell(title, notice('good', 'There are none now.'));
    return ask(title, [
      h('p', {}, `${count(gaps.length, 'run')}, one after another, will read only these. Cancelling one stops the rest.`),
      h('ul', {}, gaps.slice(0, LISTED_GAPS).map((gap) => h('li', {}, rangeText(gap))),
        gaps.length > LISTED_GAPS && h('li', {}, `and ${number(gaps.length - LISTED_GAPS)} more`)),
    ], { 'Start backfill': () => post(`${jobPath(job.name)}/gaps`).then(() => null) });
  } catch (error) {
    return tell(title, problem(error.message));
  }
}

export const cancel = ({ run: id, job }) =>
  ask(`Cancel run ${id} of ${job}`, h('p', {}, 'An export keeps the windows that it has published. A load is rolled back.'), {
    'Stop the run': () => post(`runs/${id}/cancel`).then(() => null),
  });

function replayed({ run: id, rows, error, warnings: given }) {
  const said = id
    ? [runLink(id), `: of ${count(rows.read, 'row')}, ${number(rows.written)} loaded and ${number(rows.rejected)} stayed rejected.`]
    : `Of ${count(rows.read, 'row')}, ${number(rows.written)} would load and ${number(rows.rejected)} would stay rejected. Nothing was changed.`;
  const shown = [error ? problem(error) : notice(rows.rejected > 0 ? 'warn' : 'good', said), warnings(given)];
  return id && !error ? done(shown) : shown;
}

function replaying(job, title, content, send) {
  const action = (dryRun) => async (form) => replayed(await send(query({ wait: true, 'dry-run': dryRun, force: form.has('force') }), form));
  ask(title, [content, job.mode === 'merge' && check('force', 'Force: overwrite rows of the target that may be newer than the rejected ones')],
    { 'Dry run': action(true), 'Replay rows': action(false) });
}

export const replay = (job) =>
  replaying(job, `Replay the rejects of ${job.name}`,
    h('p', {}, 'All the open rows, as they are corrected, go through the same checks and into the target.'),
    (options) => post(`${jobPath(job.name)}/replay?${options}`));

export const replayFile = (job) =>
  replaying(job, `Upload corrections for ${job.name}`, [
    h('p', {}, 'The rows of a corrected download go through the same checks and into the target. Keep its columns ERR$$$_ID and ERR$$$_VERSION.'),
    field('CSV file, of up to 1 GiB', { type: 'file', name: 'file', required: true }),
  ], (options, form) => put(`${jobPath(job.name)}/rejects.csv?${options}`, form.get('file')));
