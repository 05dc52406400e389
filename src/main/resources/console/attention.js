// What needs a person: why, what to do, and the button that does it.

import { fillGaps, repeat, replay, run } from './actions.js';
import { get, isReadOnly, jobPath, post } from './api.js';
import { retry, upload } from './deliveries.js';
import { tell } from './dialog.js';
import { h } from './dom.js';
import { action, button, isRunning, problem, runLink } from './parts.js';
import { refresh } from './screen.js';
import { plain } from './wording.js';

const GRAVE = ['broken', 'failed', 'late', 'files'];

const telling = (work) => () => work().then(refresh, (error) => tell('That did not work', problem(error.message)));
const go = (label, job, tab) => button(label, () => { location.hash = `#/${jobPath(job.name)}/${tab}`; });

async function again(job, id) {
  const failed = await get(`runs/${id}`);
  const hadFiles = failed.request?.files.length > 0 && !failed.request.options.includes('replay');
  return hadFiles ? retry(job, failed.request.files[0]) : repeat(job, failed);
}

function buttons(job, { kind, message = '', run: id }) {
  const idle = { disabled: isRunning(job.last) };
  const dismiss = action('Dismiss', telling(() => post(`${jobPath(job.name)}/dismiss`, { kind, run: id })));
  const cures = ['rebuild', 'adopt'].filter((option) => message.includes(`--${option}`))
    .map((option) => action(`Run with ${option}`, () => run(job, { options: [option] }), idle));
  return {
    failed: [cures, job.kind && action('Run again', telling(() => again(job, id)), idle), dismiss],
    late: job.files ? action('Upload a file', () => upload(job)) : job.kind && action('Run now', () => run(job), idle),
    files: [job.files && action('Try again', telling(() => retry(job)), idle), go('See the files', job, 'deliveries')],
    windows: cures.length > 0 ? cures : action('Backfill the gaps', () => fillGaps(job), idle),
    rejects: [
      go(job.kind === 'load' && !isReadOnly() ? 'Correct them' : 'See them', job, 'rejects'),
      job.kind === 'load' && action('Replay', () => replay(job), idle),
    ],
    warnings: dismiss,
  }[kind];
}

export const concerns = (job) => job.attention.map((concern) =>
  h('div', { class: `concern ${GRAVE.includes(concern.kind) ? 'bad' : 'warn'}`, 'data-key': concern.kind },
    h('div', { class: 'words' },
      h('b', {}, concern.kind === 'failed' ? runLink(concern.run, concern.title) : concern.title),
      (concern.problem ?? concern.message) && h('p', { class: 'cause' }, plain(concern.problem ?? concern.message)),
      h('p', { class: 'muted' }, concern.advice)),
    h('div', { class: 'buttons' }, buttons(job, concern))));
