// One job: what it is, what needs attention, its buttons, and a tab. A tab is {load(job), view(job)}.

import { backfill, cancel, run } from './actions.js';
import { get, jobPath } from './api.js';
import { concerns } from './attention.js';
import { hasCalendar } from './calendar.js';
import { columnsTab } from './columns.js';
import { deliveriesTab, upload } from './deliveries.js';
import { h } from './dom.js';
import { duration, elapsed } from './format.js';
import { overviewTab } from './overview.js';
import { action, badge, facts, isRunning, notice, progress, runLink, standing, when } from './parts.js';
import { proofTab } from './proof.js';
import { rejectsTab } from './rejects.js';

const movesRows = (job) => job.kind === 'export' || job.kind === 'load';

const TABS = new Map([
  ['', ['Overview', overviewTab, () => true]],
  ['deliveries', ['Deliveries', deliveriesTab, (job) => job.files || job.attention.some(({ kind }) => kind === 'files')]],
  ['rejects', ['Rejects', rejectsTab, movesRows]],
  ['columns', ['Columns', columnsTab, movesRows]],
  ['proof', ['Proof', proofTab, movesRows]],
]);

const buttons = (job) => {
  // Of a run elsewhere, only the job's lock knows whether it is alive, so the server gets to answer.
  const disabled = Boolean(job.last?.progress);
  return h('div', { class: 'buttons' },
    hasCalendar(job) && action('Backfill', () => backfill(job), { disabled }),
    job.kind && action('Run', () => run(job), { class: !job.files && 'primary', disabled }),
    job.files && action('Upload a file', () => upload(job), { class: 'primary' }));
};

const underWay = (last) =>
  notice('busy', runLink(last.run), progress(last), duration(elapsed(last)),
    last.progress && !last.progress.stopping && action('Cancel run', () => cancel(last)));

export function jobPage(name, wantedTab = '', detail = '') {
  let tabName;
  let tab;
  let job;
  return {
    title: name,
    isBusy: () => isRunning(job.last) || job.checking || tab.isBusy?.(),
    async load() {
      job = await get(jobPath(name));
      const possible = TABS.get(wantedTab)?.[2](job) ? wantedTab : '';
      if (possible !== tabName) [tabName, tab] = [possible, TABS.get(possible)[1](detail)];
      await tab.load(job);
    },
    view: () => [
      h('div', { class: 'bar' }, h('h1', {}, name), badge(standing(job)), buttons(job)),
      facts([
        [job.kind === 'command' ? 'Runs' : 'Source', job.source],
        [job.kind === 'load' ? `Loads (${job.mode})` : 'Exports to', job.targets.join(', ')],
        ['Windows', job.every && `every ${job.every}`],
        ['Time zone', job.zone],
        ['Family', job.family],
        ['Needs', job.needs.join(', ')],
        ['Schedule', job.schedule && h('code', {}, job.schedule)],
        ['Expected by', job.expect && h('code', {}, job.expect)],
        ['Last run', job.last && runLink(job.last.run, when(job.last.started))],
        ['Next run', job.next && when(job.next)],
      ]),
      isRunning(job.last) && underWay(job.last),
      h('nav', { class: 'tabs', 'aria-label': 'Job' }, [...TABS].filter(([, [, , suits]]) => suits(job)).map(([path, [label]]) =>
        h('a', { href: `#/${jobPath(name)}/${path}`, 'aria-current': path === tabName && 'page' }, label))),
      // The other tabs are where these are mended, and need the room.
      tabName === '' && concerns(job),
      tab.view(job),
    ],
  };
}
