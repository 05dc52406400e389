// The project's date parameters, as they evaluate now.

import { get } from './api.js';
import { h } from './dom.js';
import { inquiry } from './inquiry.js';
import { askAgain, empty, table } from './parts.js';

const COLUMNS = [
  ['Name', (parameter) => parameter.name, 'name'],
  ['Value now', ({ value, problem }) => (problem ? h('span', { class: 'wrong' }, `✕ ${problem}`) : value ?? 'no bound'), 'wrap'],
  ['Definition', (parameter) => h('code', {}, parameter.definition), 'wrap'],
];

export function parametersPage() {
  const parameters = inquiry();
  return {
    title: 'Parameters',
    async load() {
      // A parameter may run a query, so something cheaper is polled to notice a lost server or key.
      await get('openapi.json');
      parameters.ask('parameters');
    },
    view: () => [
      h('div', { class: 'bar' }, h('h1', {}, 'Parameters'), h('div', { class: 'buttons' }, askAgain(parameters))),
      h('section', { class: 'card flush' }, parameters.view((all) => (all.length > 0
        ? table(COLUMNS, all, (parameter) => parameter.name)
        : empty('There are none. Name dates under “parameters” in config/tranche.yaml, such as “cutoff: today - 45 days”.')))),
    ],
  };
}
