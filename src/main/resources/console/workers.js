// A cluster's workers, as its broker knows them.

import { get } from './api.js';
import { h } from './dom.js';
import { number } from './format.js';
import { empty, facts, problem as trouble, table } from './parts.js';

const COLUMNS = [
  ['Worker', (worker) => worker.name, 'name'],
  ['Reading', (worker) => `${number(worker.busy)} of ${number(worker.slots)}`, 'number'],
  ['Windows since it connected', (worker) => number(worker.done), 'number'],
];

function content({ broker, workers, waiting, problem }) {
  if (problem) return trouble(`${problem} Exports wait for it, and then fail.`);
  if (!broker) return empty('This server does its own work. With “cluster” in config/tranche.yaml, it hands export windows to workers.');
  return [
    h('section', { class: 'card', 'data-key': 'broker' }, facts([['Broker', broker], ['Windows waiting', number(waiting)]])),
    h('section', { class: 'card flush', 'data-key': 'workers' }, workers.length > 0
      ? table(COLUMNS, workers, (worker) => worker.name)
      : empty('No worker is listening, so exports will wait and then fail. Start one with “tranche worker”.')),
  ];
}

export function workersPage() {
  let roster;
  return {
    title: 'Workers',
    async load() {
      roster = await get('workers');
    },
    isBusy: () => roster.workers.some((worker) => worker.busy > 0),
    view: () => [h('div', { class: 'bar' }, h('h1', {}, 'Workers')), content(roster)],
  };
}
