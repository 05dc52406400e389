// A job's windows and its history.

import { get, jobPath } from './api.js';
import { calendar, hasCalendar } from './calendar.js';
import { chart } from './chart.js';
import { h } from './dom.js';
import { compact, count, duration, elapsed, time } from './format.js';
import { inquiry } from './inquiry.js';
import { ROW_COUNTS, badge, button, card, empty, isRunning, muted, outcome, rangeText, runLink, table, windowCounts } from './parts.js';
import { plain } from './wording.js';
import { refresh } from './screen.js';

const MOST_RUNS = 1000;
const CHARTED_RUNS = 60;

const columns = (job) => [
  ['Run', (run) => runLink(run.run), 'name'],
  ['Status', (run) => badge(outcome(run))],
  ['Started', (run) => time(run.started)],
  ['By', (run) => run.trigger],
  ['Took', (run) => duration(elapsed(run)), 'number'],
  ...ROW_COUNTS,
  ['Windows', (run) => windowCounts(run, job.kind)],
  ['Notes', notes, 'clip'],
];

function notes({ request, range, error, ending, warnings }) {
  const asked = [(request?.from || request?.to) && rangeText(range ?? request), request?.options, request?.files].flat().filter(Boolean);
  return [
    asked.length > 0 && muted(`${asked.join(', ')} `),
    error && !ending ? h('span', { class: 'wrong', title: plain(error) }, plain(error))
      : warnings.length > 0 && h('span', { class: 'flagged' }, count(warnings.length, 'warning')),
  ];
}

export function overviewTab() {
  const windowsView = calendar();
  let limit = CHARTED_RUNS;
  const windows = inquiry();
  let runs;
  let loadedFor;

  const older = () => {
    limit = Math.min(limit * 4, MOST_RUNS);
    refresh();
  };
  return {
    async load(job) {
      const path = jobPath(job.name);
      // A calendar reads the store, so a run's progress redraws it only every few seconds, and time itself each minute.
      const tick = Math.floor(Date.now() / (isRunning(job.last) ? 5000 : 60_000));
      if (hasCalendar(job) && !windows.isWaiting()) windows.ask(`${path}/calendar`, `${job.last?.run} ${job.last?.status} ${job.every} ${tick}`);
      const occasion = JSON.stringify([job.last?.run, job.last?.status, limit]);
      if (occasion === loadedFor) return;
      runs = await get(`${path}/runs?limit=${limit}`);
      loadedFor = occasion;
    },
    view(job) {
      const windowsCard = hasCalendar(job) && card('Windows', windows.view((report) => windowsView(job, report)));
      if (!runs?.length) return [empty('This job has not run yet.'), windowsCard];
      const charted = runs.filter((run) => run.finished && run.trigger !== 'erase').slice(0, CHARTED_RUNS).reverse();
      return [
        windowsCard,
        charted.length > 1 && h('div', { class: 'pair' },
          job.kind !== 'command' && card('Rows read', chart(charted, (run) => run.rows.read, compact)),
          card('Duration', chart(charted, elapsed, duration))),
        card('Runs', table(columns(job), runs.map((run) => (run.run === job.last?.run ? job.last : run)), (run) => run.run),
          runs.length === limit && limit < MOST_RUNS && button('Show older runs', older)),
      ];
    },
  };
}
