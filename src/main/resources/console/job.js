// One job: what it is, its buttons, and a tab. A tab is {load(job), view(job)}.

import { backfill, cancel, replay, run } from './actions.js';
import { get, jobPath } from './api.js';
import { columnsTab } from './columns.js';
import { h } from './dom.js';
import { duration, elapsed } from './format.js';
import { overviewTab } from './overview.js';
import { badge, button, empty, facts, isRunning, notice, progress, runLink, when } from './parts.js';
import { rejectsTab } from './rejects.js';

const TABS = new Map([
  ['', ['Overview', overviewTab]],
  ['columns', ['Columns', columnsTab]],
  ['rejects', ['Rejects', rejectsTab]],
]);

const buttons = (job) => {
  // Of a run elsewhere, only the job's lock knows whether it is alive, so the server gets to answer.
  const disabled = Boolean(job.last?.progress);
  return h('div', { class: 'buttons' },
    job.kind === 'load' && button('Replay', () => replay(job), { disabled }),
    job.every && button('Backfill', () => backfill(job), { disabled }),
    job.kind && button('Run', () => run(job), { class: 'primary', disabled }));
};

function lastRun(last) {
  if (isRunning(last)) {
    return notice('busy', runLink(last.run), progress(last), duration(elapsed(last)),
      last.progress && button('Cancel run', () => cancel(last)));
  }
  return last?.error && notice('bad', runLink(last.run), ` failed: ${last.error}`);
}

export function jobPage(name, wantedTab = '') {
  const tabName = TABS.has(wantedTab) ? wantedTab : '';
  const tab = TABS.get(tabName)[1]();
  let job;
  return {
    title: name,
    isBusy: () => isRunning(job.last),
    async load() {
      job = await get(jobPath(name));
      if (job.kind) await tab.load(job);
    },
    view: () => [
      h('div', { class: 'bar' }, h('h1', {}, name), badge(job.last?.status ?? 'never run'), buttons(job)),
      facts([
        ['Source', job.source],
        [job.kind === 'load' ? 'Loads' : 'Exports to', job.targets.join(', ')],
        ['Windows', job.every && `every ${job.every}`],
        ['Time zone', job.zone],
        ['Schedule', job.schedule && h('code', {}, job.schedule)],
        ['Last run', job.last && runLink(job.last.run, when(job.last.started))],
        ['Next run', job.next && when(job.next)],
      ]),
      job.problem && notice('bad', job.problem, job.kind && '\nThe last good version of the file is still in use.'),
      lastRun(job.last),
      h('nav', { class: 'tabs', 'aria-label': 'Job' }, [...TABS].map(([path, [label]]) =>
        h('a', { href: `#/${jobPath(name)}/${path}`, 'aria-current': path === tabName && 'page' }, label))),
      job.kind ? tab.view(job) : empty('Correct the job’s file. It is read again as soon as it is saved.'),
    ],
  };
}
