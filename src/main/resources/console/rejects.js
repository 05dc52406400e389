// The workbench for a job's error rows.

import { replay, replayFile } from './actions.js';
import { getFile, isReadOnly, jobPath, post, query } from './api.js';
import { tell } from './dialog.js';
import { h } from './dom.js';
import { count, number, time } from './format.js';
import { inquiry } from './inquiry.js';
import { action, badge, button, card, empty, isRunning, muted, problem, runLink, save, search, table, toggle } from './parts.js';
import { confirmDiscard, discard, isListed, openRow } from './reject.js';
import { change, draw, refresh } from './screen.js';
import { plain } from './wording.js';

const PAGE = 50;
const TYPING_PAUSE = 300;
const STATUSES = ['open', 'rolled-back', 'reported', 'replayed', 'discarded', 'superseded'];

function value(row, name) {
  const text = row.values[name];
  const mark = row.original?.[name] !== undefined ? ' mended' : row.faults.includes(name) ? ' fault' : '';
  return h(text ? 'code' : 'i', { class: `value${mark || (text ? '' : ' muted')}` }, text === null ? 'NULL' : text || 'empty');
}

/** `detail` is the filter that a link has asked for. */
export function rejectsTab(detail) {
  const page = inquiry();
  const counts = inquiry();
  const linked = new URLSearchParams(detail);
  const filter = { search: '', origin: linked.get('origin') ?? '', run: linked.get('run') ?? '', status: '', reason: '' };
  const order = { sort: 'run', descending: false, offset: 0 };
  const ticked = new Map();
  let typing;
  let downloading = false;

  const narrow = (changes) => {
    Object.assign(filter, changes);
    order.offset = 0;
    ticked.clear();
    refresh();
  };
  const typed = (name) => (text) => {
    clearTimeout(typing?.timer);
    const changes = { ...typing?.changes, [name]: text.trim() };
    typing = { changes, timer: setTimeout(() => { typing = null; narrow(changes); }, TYPING_PAUSE) };
  };
  const turn = (changes) => {
    Object.assign(order, { offset: 0 }, changes);
    refresh();
  };
  const changed = () => {
    ticked.clear();
    page.doubt();
    counts.doubt();
  };
  const isWanted = (status) => (filter.status ? status === filter.status : isListed({ status }));

  function total() {
    const { statuses, reasons } = counts.answer() ?? {};
    if (!statuses || counts.isWaiting()) return undefined;
    const groups = filter.reason ? reasons.filter(({ reason }) => reason === filter.reason).map(({ status, rows }) => [status, rows]) : Object.entries(statuses);
    return groups.filter(([status]) => isWanted(status)).reduce((sum, [, rows]) => sum + rows, 0);
  }

  function reasons({ statuses, reasons: groups }) {
    const shown = groups.filter(({ status }) => isWanted(status));
    const listed = STATUSES.filter((status) => isListed({ status })).reduce((sum, status) => sum + (statuses[status] ?? 0), 0);
    const reason = ({ reason: text }) => (isReadOnly() ? text
      : button(plain(text), () => narrow({ reason: text === filter.reason ? '' : text }), { class: 'link', 'aria-pressed': String(text === filter.reason) }));
    return [
      h('div', { class: 'bar' },
        toggle('Listed', !filter.status, () => narrow({ status: '' }), listed),
        STATUSES.filter((status) => statuses[status] || status === filter.status)
          .map((status) => toggle(status, status === filter.status, () => narrow({ status }), statuses[status] ?? 0))),
      shown.length > 0 && h('div', { class: 'reasons' }, table([
        ['Rows', (group) => number(group.rows), 'number'],
        ['Status', (group) => badge(group.status)],
        [isReadOnly() ? 'Column or rule' : 'Reason', reason, 'wrap bare'],
      ], shown, (group) => `${group.status} ${group.reason}`)),
    ];
  }

  function sorter(label, sort) {
    const arrow = order.sort !== sort ? '' : order.descending ? ' ▾' : ' ▴';
    return button(`${label}${arrow}`, () => turn({ sort, descending: order.sort === sort && !order.descending }), { class: 'link', 'data-key': sort, title: label });
  }

  const tick = (row) => isListed(row) && h('input', {
    type: 'checkbox', checked: ticked.has(row.id), 'aria-label': `Choose ${row.origin}`,
    onchange: change(({ target }) => (target.checked ? ticked.set(row.id, row) : ticked.delete(row.id))),
  });

  function rows(job, { columns, rows: shown, more }) {
    const amount = total();
    const sorts = [['Run', 'run'], ['Origin', 'origin'], ['Status', 'status'], ['Reason', 'reason'], ...columns.map((name) => [name, `values.${name}`])];
    const cells = [
      ['', tick, 'bare'],
      [sorter('Origin', 'origin'), (row) => button(row.origin, () => openRow(job, row.id, changed), { class: 'link value' }), 'name'],
      [sorter('Status', 'status'), (row) => [badge(row.status), row.status === 'open' && Object.keys(row.original ?? {}).length > 0 && badge('corrected')]],
      [sorter('Reason', 'reason'), (row) => plain(row.reason), 'why'],
      ...columns.map((name) => [sorter(name, `values.${name}`), (row) => value(row, name)]),
      [sorter('Run', 'run'), (row) => row.run && runLink(row.run, row.run)],
      ['Rejected', (row) => row.logged && time(row.logged)],
    ];
    if (shown.length === 0 && order.offset === 0) return empty(Object.values(filter).some(Boolean) ? 'No row matches.' : 'No rejected rows are waiting.');
    return [
      h('div', { class: 'bar' },
        muted(`${number(order.offset + Math.min(1, shown.length))} to ${number(order.offset + shown.length)}`, amount !== undefined && ` of ${number(amount)}`),
        h('select', { class: 'sorter', 'aria-label': 'Sort by', onchange: ({ target }) => turn({ sort: target.value }) },
          sorts.map(([label, sort]) => h('option', { value: sort, selected: sort === order.sort }, `By ${label}`))),
        button(order.descending ? 'Descending' : 'Ascending', () => turn({ descending: !order.descending }), { class: 'sorter' }),
        h('div', { class: 'buttons' },
          ticked.size > 0 ? button(`Discard ${count(ticked.size, 'chosen row')}`, () => discard(job, [...ticked.values()], changed))
            : amount > 0 && isListed({ status: filter.status || 'open' }) && button(`Discard all ${number(amount)}`, () => {
              const path = `${jobPath(job.name)}/rejects/discard?${query(filter)}`;
              confirmDiscard(amount, () => post(path, { count: amount }), changed);
            }),
          button('Previous', () => turn({ offset: order.offset - PAGE }), { disabled: order.offset === 0 }),
          button('Next', () => turn({ offset: order.offset + PAGE }), { disabled: !more }))),
      h('div', { class: 'rejected', 'aria-busy': page.isWaiting() && 'true' }, table(cells, shown, (row) => row.id)),
    ];
  }

  async function download(job) {
    downloading = true;
    draw();
    await getFile(`${jobPath(job.name)}/rejects.csv?${query(filter)}`)
      .then((file) => save(`${job.name}-rejects.csv`, file), (error) => tell('The download failed', problem(error.message)));
    downloading = false;
    draw();
  }

  const input = (label, name) =>
    h('input', { class: 'narrow', 'data-key': name, 'aria-label': label, placeholder: label, value: filter[name], oninput: ({ target }) => typed(name)(target.value) });

  return {
    load(job) {
      const path = jobPath(job.name);
      
      const occasion = `${job.last?.run} ${job.last?.status}`;
      if (!isReadOnly()) page.ask(`${path}/rejects?${query({ ...filter, ...order, limit: PAGE })}`, occasion);
      counts.ask(`${path}/reject-counts?${query({ search: filter.search, origin: filter.origin, run: filter.run })}`, occasion);
    },
    view: (job) => [
      h('div', { class: 'bar' },
        job.kind === 'load' && [action('Replay', () => replay(job), { class: 'primary' }), action('Upload CSV', () => replayFile(job))],
        action(downloading ? 'Preparing…' : 'Download CSV', () => download(job), { disabled: downloading }),
        button('Refresh', () => { changed(); refresh(); }),
        !isReadOnly() && search('Search the rows', filter.search, typed('search')),
        input('File or window', 'origin'), input('Run number', 'run')),
      h('section', { class: 'card', 'data-key': 'reasons' }, counts.view(reasons),
        filter.reason && h('div', { class: 'bar pager' }, button('All reasons', () => narrow({ reason: '' })))),
      isReadOnly() ? empty('A read-only view shows no rows.')
        : card(`Rows in ${page.answer()?.table ?? 'the error table'}`, page.view((answer) => rows(job, answer))),
    ],
  };
}
