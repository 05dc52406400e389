// One error row, whole, and the dialog that corrects it.

import { getSlowly, jobPath, post } from './api.js';
import { ask, check, done, tell } from './dialog.js';
import { h } from './dom.js';
import { count, time } from './format.js';
import { badge, facts, muted, notice, problem, runLink } from './parts.js';
import { plain } from './wording.js';

const MOST_LINES = 8;

/** A browser gives every line of a text area one kind of end, which is no change of the user's. */
const sameLines = (text) => text.replace(/\r\n?/g, '\n');

function valueField(row, [name, value], place, editable) {
  const faulty = row.faults.includes(name);
  const was = row.original?.[name];
  const open = editable && !row.cut.includes(name);
  const lines = Math.min(MOST_LINES, Math.max((value ?? '').split('\n').length, Math.ceil((value ?? '').length / 60)));
  const oninput = ({ target }) => { target.form[`null-${place}`].checked = false; };
  return h('div', { class: `field${faulty ? ' faulty' : ''}` },
    h('div', { class: 'bar' },
      h('b', {}, name), faulty && h('span', { class: 'badge bad' }, '✕ at fault'),
      was !== undefined && [badge('corrected'), muted('It was ', h('code', {}, was ?? 'NULL'))],
      row.cut.includes(name) && muted('Only its start is here. Correct it in a download.'),
      open && check(`null-${place}`, 'NULL', value === null)),
    open ? h('textarea', { name: `value-${place}`, 'aria-label': name, rows: lines, spellcheck: 'false', autofocus: faulty, oninput }, value ?? '')
      : value === null ? muted('NULL') : h('pre', {}, value));
}

function changes(row, form) {
  return Object.fromEntries(Object.entries(row.values).flatMap(([name, value], place) => {
    if (!form.has(`value-${place}`)) return [];
    const typed = form.has(`null-${place}`) ? null : sameLines(form.get(`value-${place}`));
    return typed === (value === null ? null : sameLines(value)) ? [] : [[name, typed]];
  }));
}

function dialogOf(job, row, after) {
  const path = `${jobPath(job.name)}/rejects`;
  const editable = job.kind === 'load' && row.status === 'open';
  const correct = (dryRun) => async (form) => {
    const { rows, remaining } = await post(`${path}/${encodeURIComponent(row.id)}/correct?dry-run=${dryRun}`,
      { version: row.version, values: changes(row, form), everywhere: form.has('everywhere') });
    const shown = [
      notice('good', dryRun ? `This would correct ${count(rows, 'row')}. Nothing was changed.` : `Corrected ${count(rows, 'row')}. Replay loads what is corrected.`),
      remaining && notice('warn', `This row would still be rejected: ${plain(remaining)}`),
    ];
    return dryRun ? shown : done(shown);
  };
  ask(`Row from ${row.origin}`, [
    facts([
      ['Status', badge(row.status)], ['Run', row.run && runLink(row.run)], ['Rejected', row.logged && time(row.logged)],
      ['Last replay', row.replayed && time(row.replayed)], ['Id', row.id],
    ]),
    notice('bad', plain(row.reason)),
    row.message !== row.reason && h('pre', {}, row.message),
    row.status === 'rolled-back' && h('p', {}, muted('Its run did not commit, so correct it in its source or file, and run that again.')),
    editable && !row.original && notice('warn', 'This row has no copy of its original values, so a correction replaces them.'),
    Object.entries(row.values).map((value, place) => valueField(row, value, place, editable)),
    editable && check('everywhere', 'Correct the same value in every open row'),
  ], {
    ...(editable && { Save: correct(false), Check: correct(true) }),
    ...(isListed(row) && { Discard: async () => discard(job, [row], after) ?? done() }),
  }, after);
}

export const isListed = ({ status }) => ['open', 'reported', 'rolled-back'].includes(status);

export const confirmDiscard = (amount, send, after) =>
  ask(`Discard ${count(amount, 'row')}`,
    h('p', {}, 'Discarded rows stay in the error table, but are never replayed and no longer need attention.'),
    { 'Discard them': () => send().then(() => null) }, after);

export const discard = (job, rows, after) =>
  confirmDiscard(rows.length,
    () => post(`${jobPath(job.name)}/rejects/discard`, { rows: Object.fromEntries(rows.map(({ id, version }) => [id, version])) }), after);

/** `after` is called whenever the row may have changed. */
export const openRow = (job, id, after) =>
  getSlowly(`${jobPath(job.name)}/rejects/${encodeURIComponent(id)}`)
    .then((row) => dialogOf(job, row, after), (error) => tell(`Row ${id}`, problem(error.message)));
