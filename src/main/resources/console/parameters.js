// The project's date parameters, as each job's next run would have them.

import { get } from './api.js';
import { number, time } from './format.js';
import { h } from './dom.js';
import { inquiry } from './inquiry.js';
import { askAgain, button, card, empty, facts, jobLink, muted, problem, table } from './parts.js';
import { change } from './screen.js';
import { plain } from './wording.js';

let most = 20;

const columns = (perJob) => {
  const shown = (value) => value ?? (perJob ? 'no bound, until the job has succeeded' : 'no bound');
  return [
    ['Job', (use) => jobLink(use.job), 'long'],
    ['Time zone', (use) => use.zone],
    ['In a run now', (use) => (use.problem ? h('span', { class: 'wrong' }, plain(use.problem)) : shown(use.value))],
    ['In its next scheduled run', (use) => use.next && !use.problem && [shown(use.scheduled), muted(` (at ${time(use.next)})`)], 'wrap'],
  ];
};

const parameter = ({ name, definition, value, problem: trouble, perJob, jobs }) =>
  card(name,
    facts([
      ['Definition', definition && h('code', {}, definition)],
      ['Now, in the project’s zone', !trouble && (perJob ? 'differs by job' : value)],
    ]),
    trouble ? problem(trouble) : jobs.length > 0 ? table(columns(perJob), jobs.slice(0, most), (use) => use.job) : muted('No job uses it.'),
    jobs.length > most && button(`Show all ${number(jobs.length)} jobs`, change(() => { most = Infinity; })));

export function parametersPage() {
  const parameters = inquiry();
  return {
    title: 'Parameters',
    async load() {
      // A parameter may run a query, so something cheaper is polled to notice a lost server or key.
      await get('sign-in');
      parameters.ask('parameters');
    },
    view: () => [
      h('div', { class: 'bar' }, h('h1', {}, 'Parameters'), h('div', { class: 'buttons' }, askAgain(parameters))),
      parameters.view((all) => (all.length > 0
        ? all.map(parameter)
        : empty('There are none. Name dates under “parameters” in config/tranche.yaml, such as “cutoff: today - 45 days”.'))),
    ],
  };
}
