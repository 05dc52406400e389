// What needs attention, and then every job. A family is one row that opens.

import { backfill, run } from './actions.js';
import { get } from './api.js';
import { concerns } from './attention.js';
import { h } from './dom.js';
import { count, duration, elapsed, number } from './format.js';
import { graph } from './graph.js';
import {
  action, badge, button, card, empty, flagged, isRunning, jobLink, matches, muted, progress, runLink, search, standing, table, toggle, when,
} from './parts.js';
import { change } from './screen.js';

const FIRST_TROUBLED = 5;
const FIRST_ROWS = 100;

const having = (...kinds) => (job) => job.attention.some(({ kind }) => kinds.includes(kind));
const GROUPS = {
  All: () => true,
  'Needs attention': (job) => job.attention.length > 0,
  Failed: having('failed', 'files', 'windows'),
  Broken: having('broken'),
  Running: (job) => isRunning(job.last),
  'With rejects': having('rejects'),
  'Never run': (job) => !job.last,
};
const BY_URGENCY = [having('failed', 'files', 'late'), GROUPS.Broken, GROUPS['Needs attention'], GROUPS.Running, (job) => job.checking, GROUPS.All];
const urgency = (job) => BY_URGENCY.findIndex((holds) => holds(job));

// Outlives the page, so that coming back from a job finds the list as it was.
const chosen = { filter: '', group: 'All', open: new Set() };

const membersOf = (row) => row.members ?? [row];
const total = (row, what) => membersOf(row).reduce((sum, { last }) => sum + (last?.rows[what] ?? 0), 0);

/** The jobs come with the most urgent first, so a family stands as its worst does. */
const withFamilies = (jobs) =>
  [...Map.groupBy(jobs, (job) => job.family ?? job.name)].map(([name, members]) =>
    (members[0].family ? { ...members[0], name, members, every: members.find((job) => job.every)?.every } : members[0]));

function nameOf(row) {
  if (!row.members) return row.family ? h('span', { class: 'member' }, jobLink(row.name)) : jobLink(row.name);
  const open = chosen.open.has(row.name);
  return button(`${open ? '▾' : '▸'} ${row.name}`, change(() => chosen.open[open ? 'delete' : 'add'](row.name)),
    { class: 'link', 'data-key': row.name, 'aria-expanded': String(open) });
}

function details(row) {
  if (row.members) {
    const counts = [...Map.groupBy(row.members, standing)].map(([state, some]) => `${number(some.length)} ${state}`);
    return [
      row.kind && [action('Run', () => run(row.whole), { class: 'small' }), row.every && action('Backfill', () => backfill(row.whole), { class: 'small' })],
      muted(`${count(row.members.length, 'job')}: ${counts.join(', ')}`),
    ];
  }
  if (isRunning(row.last)) return progress(row.last);
  if (row.attention.length > 0) return h('span', { class: 'wrong' }, row.attention.map(({ title }) => title).join('; '));
  return muted([row.source, row.targets.join(', ')].filter(Boolean).join(' → '));
}

const COLUMNS = [
  ['Job', nameOf, 'long'],
  ['Status', (row) => badge(standing(row))],
  ['Details', details, 'clip'],
  ['Last run', ({ last, members }) => last && (members ? when(last.started) : runLink(last.run, when(last.started)))],
  ['Took', ({ last, members }) => last && !members && duration(elapsed(last)), 'number'],
  ['Written', (row) => row.last && row.kind !== 'command' && number(total(row, 'written')), 'number'],
  ['Rejected', (row) => row.last && row.kind !== 'command' && flagged(total(row, 'rejected')), 'number'],
  ['Next run', (row) => row.next && when(row.next)],
];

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

/** A family whose source is down, or whose file is broken, tells of that once. */
function troubled(jobs) {
  const told = new Set();
  return jobs.map((job) => ({
    ...job,
    attention: job.attention.filter(({ kind, problem }) => {
      const key = `${job.family} ${problem}`;
      return kind !== 'broken' || !job.family || (!told.has(key) && told.add(key));
    }),
  })).filter(GROUPS['Needs attention']);
}

function order(rows) {
  const nodes = rows.map((row) => ({
    name: row.name,
    standing: standing(row),
    isFamily: Boolean(row.members),
    needs: [...new Set(membersOf(row).flatMap((job) => job.needs))].filter((name) => !membersOf(row).some((job) => job.name === name)),
  }));
  const drawn = graph(nodes);
  return drawn && card('Order', drawn);
}

export function jobsPage() {
  const most = { troubled: FIRST_TROUBLED, rows: FIRST_ROWS };
  let jobs;

  const more = (what, all) => all.length > most[what]
    && h('div', { class: 'bar pager' }, button('Show more', change(() => { most[what] *= 4; })), muted(`${number(most[what])} of ${number(all.length)}`));

  function attention(shown) {
    const some = troubled(shown);
    const checking = shown.filter((job) => job.checking && !isRunning(job.last)).length;
    return (some.length > 0 || checking > 0) && card('Needs attention',
      checking > 0 && muted(`Still looking at ${count(checking, 'job')}…`),
      some.slice(0, most.troubled).map((job) => h('div', { class: 'troubled', 'data-key': job.name }, h('h3', {}, jobLink(job.name)), concerns(job))),
      more('troubled', some));
  }

  return {
    title: 'Jobs',
    isBusy: () => jobs.length < FIRST_ROWS && jobs.some((job) => GROUPS.Running(job) || job.checking),
    async load() {
      jobs = (await get('jobs')).sort((one, other) => urgency(one) - urgency(other));
    },
    view() {
      if (jobs.length === 0) return firstSteps();
      const everything = withFamilies(jobs);
      const found = jobs.filter((job) => matches(chosen.filter, job.name, job.source, ...job.targets));
      const shown = found.filter(GROUPS[chosen.group]);
      const rows = withFamilies(shown).flatMap((row) => (row.members
        ? [{ ...row, whole: everything.find(({ name }) => name === row.name) }, ...(chosen.open.has(row.name) ? row.members : [])] : row));
      return [
        h('div', { class: 'bar' },
          h('h1', {}, 'Jobs'),
          Object.entries(GROUPS).map(([group, holds]) =>
            toggle(group, chosen.group === group, () => { chosen.group = group; }, found.filter(holds).length)),
          search('Filter jobs', chosen.filter, (text) => { chosen.filter = text; })),
        attention(shown),
        h('section', { class: 'card flush' },
          rows.length > 0 ? table(COLUMNS, rows.slice(0, most.rows), (row) => row.name) : empty('No job matches.'), more('rows', rows)),
        order(everything),
      ];
    },
  };
}
