// A job's windows and its history.

import { get, jobPath } from './api.js';
import { calendar } from './calendar.js';
import { chart } from './chart.js';
import { h } from './dom.js';
import { compact, count, duration, elapsed, time } from './format.js';
import { ROW_COUNTS, badge, button, card, empty, isRunning, runLink, table, windowCounts } from './parts.js';
import { refresh } from './screen.js';

const MOST_RUNS = 1000;
const CHARTED_RUNS = 60;

const COLUMNS = [
  ['Run', (run) => runLink(run.run)],
  ['Status', (run) => badge(run.status)],
  ['Started', (run) => time(run.started)],
  ['By', (run) => run.trigger],
  ['Took', (run) => duration(elapsed(run)), 'number'],
  ...ROW_COUNTS,
  ['Windows', windowCounts],
  ['Notes', notes, 'clip'],
];

function notes(run) {
  if (run.error) return h('span', { class: 'wrong', title: run.error }, run.error);
  return run.warnings.length > 0 && h('span', { class: 'flagged' }, count(run.warnings.length, 'warning'));
}

export function overviewTab() {
  const windowsView = calendar();
  let limit = CHARTED_RUNS;
  let windows;
  let runs;
  let loadedFor;

  const older = () => {
    limit = Math.min(limit * 4, MOST_RUNS);
    refresh();
  };
  return {
    async load(job) {
      const occasion = JSON.stringify([job.last?.run, job.last?.status, job.last?.progress?.windowsDone, limit]);
      if (occasion === loadedFor && (job.last?.progress || !isRunning(job.last))) return;
      const path = jobPath(job.name);
      [windows, runs] = await Promise.all([get(`${path}/windows`), get(`${path}/runs?limit=${limit}`)]);
      loadedFor = occasion;
    },
    view(job) {
      if (!runs?.length) return empty('This job has not run yet. “Columns” shows what a run would write.');
      const charted = runs.filter((run) => run.finished).slice(0, CHARTED_RUNS).reverse();
      return [
        windows.length > 0 && card('Windows', windowsView(job, windows)),
        charted.length > 1 && h('div', { class: 'pair' },
          card('Rows read', chart(charted, (run) => run.rows.read, compact)),
          card('Duration', chart(charted, elapsed, duration))),
        card('Runs', table(COLUMNS, runs.map((run) => (run.run === job.last?.run ? job.last : run)), (run) => run.run),
          runs.length === limit && limit < MOST_RUNS && button('Show older runs', older)),
      ];
    },
  };
}
