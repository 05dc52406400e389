// The files that have come for a job.

import { get, jobPath, post, put, query } from './api.js';
import { ask, check, done, field } from './dialog.js';
import { h } from './dom.js';
import { compact, count, number, time } from './format.js';
import {
  ROW_COUNTS, action, badge, button, card, empty, isRunning, jobLink, muted, notice, problem, runLink, search, table, warnings,
} from './parts.js';
import { refresh } from './screen.js';
import { plain } from './wording.js';

const MOST_FILES = 1000;
const path = (job) => `${jobPath(job.name)}/deliveries`;

export const upload = (job) =>
  ask(`Upload a file to ${job.name}`, [
    h('p', {}, 'Its name and header are checked, and then it takes its turn like any dropped file. The name must be like ', h('code', {}, job.source), '.'),
    field('File, of up to 1 GiB', { type: 'file', name: 'file', required: true }),
  ], {
    async Upload(form) {
      const file = form.get('file');
      await put(`${path(job)}?${query({ name: file.name })}`, file);
      location.hash = `#/${path(job)}`;
    },
  });

/** Parts that failed together must be loaded together. A file that the server does not have must be uploaded. */
export async function retry(job, name) {
  const { failed } = await get(`${path(job)}?limit=${MOST_FILES}`);
  const first = failed.find((file) => !name || file.name === name) ?? failed.find((file) => file.name.endsWith(`/${name}`));
  if (!first) return upload(job);
  const together = failed.filter((file) => file === first || (job.parts && file.run === first.run));
  return ask(`Try ${first.name} again`, [
    together.map((file) => check('files', file.name, true, file.name)),
    job.mode && job.mode !== 'append' && notice('warn', 'Its rows are loaded over any that later files have brought.'),
    check('force', 'Force: take it although it repeats an earlier file, or would empty or shrink what it replaces'),
  ], {
    async 'Try again'(form) {
      const { run, rows, error, warnings: given } = await post(`${path(job)}/retry?wait=true`, { files: form.getAll('files'), force: form.has('force') });
      if (error) return problem(error);
      return done(notice('good', runLink(run), `: ${count(rows.read, 'row')} read, ${number(rows.written)} written, ${number(rows.rejected)} rejected.`), warnings(given));
    },
  });
}

const setAside = (job, { name, inStore }) =>
  ask(`Set ${name} aside`,
    h('p', {}, 'Its rows stay unloaded, and it no longer needs attention. ',
      inStore ? 'It stays in its store, as do the other files that its run refused.' : 'It is kept in the inbox, under failed/_set-aside/.'),
    { 'Set it aside': () => post(`${path(job)}/set-aside`, { files: [name] }).then(() => null) });

const size = ({ bytes }) => bytes !== undefined && `${compact(bytes)}B`.replace(/BB$/, 'GB');

function failedFile(job, file, read) {
  const later = read.find(({ name, state, run }) => name === file.name && state === 'written' && run > file.run);
  const idle = { disabled: isRunning(job.last) };
  return h('div', { class: 'concern bad', 'data-key': file.name },
    h('div', { class: 'words' },
      h('b', {}, file.name), ' ', muted([size(file), file.at && time(file.at)].filter(Boolean).join(', ')), ' ', file.run && runLink(file.run),
      h('p', { class: 'cause' }, plain(file.error ?? 'No reason lies beside it.')),
      later && h('p', { class: 'muted' }, 'A file of this name was loaded later, by ', runLink(later.run), '.')),
    h('div', { class: 'buttons' },
      job.files && action('Try again', () => retry(job, file.name), idle), action('Set aside', () => setAside(job, file), idle)));
}

const WAITING = [['File', (file) => file.name, 'long'], ['State', () => badge('waiting')], ['Size', size, 'number'], ['Changed', (file) => time(file.at), 'clip']];

const readColumns = (job) => [
  ['File', (file) => file.name, 'long'],
  ['State', ({ state }) => badge({ failed: 'failed', unchanged: 'unchanged' }[state] ?? (job.kind === 'load' ? 'loaded' : 'exported'))],
  ['When', (file) => time(file.started)],
  ...ROW_COUNTS,
  ['Run', (file) => runLink(file.run), 'bare'],
  ['Notes', ({ name, state, error, rows }) => [
    rows.rejected > 0 && [jobLink(job.name, job.kind === 'load' ? `rejects/${encodeURIComponent(query({ origin: name }))}` : 'rejects', 'Its rejects'), ' '],
    state === 'unchanged' ? muted('Passed over: it was known already, or a later file replaced it.')
      : state === 'failed' && error && h('span', { class: 'wrong', title: plain(error) }, plain(error)),
  ], 'clip'],
];

export function deliveriesTab() {
  const chosen = { search: '', limit: 50 };
  let files;
  const choose = (changes) => {
    Object.assign(chosen, changes);
    refresh();
  };
  return {
    isBusy: () => files?.waiting.length > 0,
    async load(job) {
      files = await get(`${path(job)}?${query(chosen)}`);
    },
    view: (job) => files && [
      files.failed.length > 0 && card('Failed', files.failed.map((file) => failedFile(job, file, files.read))),
      files.waiting.length > 0 && card('Waiting', table(WAITING, files.waiting, (file) => file.name)),
      job.files && card('Read',
        h('div', { class: 'bar' }, muted('The newest first.'), search('Find a file', chosen.search, (text) => choose({ search: text }))),
        files.read.length > 0 ? table(readColumns(job), files.read, (file) => `${file.run} ${file.name}`)
          : empty(chosen.search ? 'No file matches.' : 'No file has been read yet.')),
      Object.values(files).some((some) => some.length === chosen.limit) && chosen.limit < MOST_FILES
        && button('Show more', () => choose({ limit: Math.min(MOST_FILES, chosen.limit * 4) })),
    ],
  };
}
