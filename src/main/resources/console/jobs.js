// Every job, with those that need someone first.

import { get } from './api.js';
import { h } from './dom.js';
import { duration, elapsed, number } from './format.js';
import { badge, empty, flagged, isRunning, jobLink, matches, progress, runLink, search, table, toggle, when } from './parts.js';

const GROUPS = {
  All: () => true,
  Failed: (job) => job.last?.status === 'failed',
  Broken: (job) => Boolean(job.problem),
  Running: (job) => isRunning(job.last),
  'With rejects': (job) => job.last?.rows.rejected > 0,
  'Never run': (job) => !job.last,
};
const BY_URGENCY = [GROUPS.Failed, GROUPS.Broken, GROUPS.Running, GROUPS['With rejects'], GROUPS.All];
const urgency = (job) => BY_URGENCY.findIndex((holds) => holds(job));

const COLUMNS = [
  ['Job', (job) => jobLink(job.name), 'name'],
  ['Status', (job) => [job.problem && badge('broken'), job.last ? badge(job.last.status) : !job.problem && badge('never run')]],
  ['Details', details, 'clip'],
  ['Last run', ({ last }) => last && runLink(last.run, when(last.started))],
  ['Took', ({ last }) => last && duration(elapsed(last)), 'number'],
  ['Written', ({ last }) => last && number(last.rows.written), 'number'],
  ['Rejected', ({ last }) => last && flagged(last.rows.rejected), 'number'],
  ['Next run', (job) => (job.next ? when(job.next) : h('span', { class: 'muted' }, '–'))],
];

// Outlives the page, so that coming back from a job finds the list as it was.
const chosen = { filter: '', group: 'All' };

function details(job) {
  if (isRunning(job.last)) return progress(job.last);
  const problem = job.problem ?? job.last?.error;
  const text = problem ?? `${job.source} → ${job.targets.join(', ')}`;
  return h('span', { class: problem ? 'wrong' : 'muted', title: text }, text);
}

const firstSteps = () =>
  h('section', { class: 'card first-steps' },
    h('h1', {}, 'No jobs yet'),
    h('p', {}, 'A job is one file in ', h('code', {}, 'config/jobs/'), '. Save one like this as ',
      h('code', {}, 'orders.yaml'), ', and it appears here without a restart:'),
    h('pre', {}, `source: {connection: erp, table: sales.orders}
window: {column: ordered_on, every: day, from: today - 45 days}
export:
  - {store: lake, folder: orders, format: parquet}
schedule: "0 0 2 * * ?"`),
    h('p', { class: 'muted' }, 'Connections and stores are named in ', h('code', {}, 'config/tranche.yaml'), '. ',
      h('code', {}, 'tranche demo'), ' builds a project to look at.'));

export function jobsPage() {
  let jobs;
  return {
    title: 'Jobs',
    isBusy: () => jobs.some(GROUPS.Running),
    async load() {
      jobs = (await get('jobs')).sort((one, other) => urgency(one) - urgency(other));
    },
    view() {
      if (jobs.length === 0) return firstSteps();
      const found = jobs.filter((job) => matches(chosen.filter, job.name, job.source, ...job.targets));
      const shown = found.filter(GROUPS[chosen.group]);
      return [
        h('div', { class: 'bar' },
          h('h1', {}, 'Jobs'),
          Object.entries(GROUPS).map(([group, holds]) =>
            toggle(group, chosen.group === group, () => { chosen.group = group; }, found.filter(holds).length)),
          search('Filter jobs', chosen.filter, (text) => { chosen.filter = text; })),
        h('section', { class: 'card flush' },
          shown.length > 0 ? table(COLUMNS, shown, (job) => job.name) : empty('No job matches.')),
      ];
    },
  };
}
