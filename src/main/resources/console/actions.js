// What the buttons do. Each asks first, in a dialog that lies outside the polled page.

import { jobPath, post } from './api.js';
import { h, patch } from './dom.js';
import { count, number } from './format.js';
import { button, notice } from './parts.js';
import { refresh } from './screen.js';

/** An action takes the form's values. If it returns something, that is shown and the dialog stays open. */
function ask(title, content, actions) {
  const outcome = h('div', { role: 'status' });
  const submits = Object.keys(actions).map((label, index) => h('button', { class: index === 0 && 'primary' }, label));
  const onsubmit = async (event) => {
    event.preventDefault();
    submits.forEach((submit) => { submit.disabled = true; });
    patch(outcome, h('p', { class: 'muted' }, 'Working…'));
    const shown = await actions[event.submitter.textContent](Object.fromEntries(new FormData(event.target)))
      .catch((error) => notice('bad', error.message));
    submits.forEach((submit) => { submit.disabled = false; });
    patch(outcome, shown);
    if (shown) event.submitter.focus();
    else dialog.close();
    refresh();
  };
  const dialog = h('dialog', { 'aria-label': title },
    h('form', { onsubmit }, h('h2', {}, title), content, outcome,
      h('div', { class: 'buttons' }, submits, button('Close', () => dialog.close()))));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

const runOptions = () => [
  h('label', {}, 'Parameters for this run only, one a line',
    h('textarea', { name: 'params', rows: 2, placeholder: 'cutoff = today - 90 days', spellcheck: 'false' })),
  h('label', { class: 'check' }, h('input', { type: 'checkbox', name: 'force' }),
    'Force: write unchanged windows, load known files again, and accept a source with no rows'),
];

function parameters(text) {
  return Object.fromEntries(text.split('\n').filter((line) => line.trim()).map((line) => {
    const parts = /^\s*([^=\s]+)\s*=(.+)$/.exec(line);
    if (!parts) throw new Error(`Write “${line}” as NAME = VALUE.`);
    return [parts[1], parts[2].trim()];
  }));
}

const start = (job) => async ({ from, to, params, force }) => {
  await post(`${jobPath(job.name)}/runs`, { from, to: to || undefined, params: parameters(params), force: Boolean(force) });
};

export const run = (job) => ask(`Run ${job.name}`, runOptions(), { 'Start run': start(job) });

export const backfill = (job, from, to) =>
  ask(`Backfill ${job.name}`, [
    h('div', { class: 'pair' },
      h('label', {}, 'From', h('input', { name: 'from', value: from, required: true, placeholder: '2025-01-01' })),
      h('label', {}, 'To (exclusive)', h('input', { name: 'to', value: to, placeholder: 'the job’s own end' }))),
    h('p', { class: 'muted' }, `Dates, or expressions such as “today - 7 days”. The range is widened to whole ${job.every}s.`),
    runOptions(),
  ], { 'Start backfill': start(job) });

export const cancel = ({ run: id, job }) =>
  ask(`Cancel run ${id} of ${job}`, h('p', {}, 'An export keeps the windows that it has published. A load is rolled back.'), {
    async 'Stop the run'() {
      await post(`runs/${id}/cancel`);
    },
  });

export const replay = (job) =>
  ask(`Replay the rejects of ${job.name}`,
    h('p', {}, 'The open rows of the error table, as corrected there, go through the same checks and into the target.'), {
      async 'Dry run'() {
        const { error, rows } = await post(`${jobPath(job.name)}/replay?dry-run=true`);
        return error ? notice('bad', error) : notice('good',
          `Of ${count(rows.read, 'row')}, ${number(rows.written)} would load and ${number(rows.rejected)} would stay rejected. Nothing was changed.`);
      },
      async 'Replay rows'() {
        await post(`${jobPath(job.name)}/replay`);
      },
    });
