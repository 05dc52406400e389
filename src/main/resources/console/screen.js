// Shows one page and keeps it fresh. A page is {title, load(), view()}, and isBusy() if it may need quick polls.

import { Refusal, isReadOnly, learnRights } from './api.js';
import { h, patch } from './dom.js';
import { time } from './format.js';
import { plain } from './wording.js';
import { signInForm } from './sign-in.js';

const main = document.querySelector('main');
const trouble = document.querySelector('#trouble');

let current;
let timer;

export function show(page) {
  current = { page };
  document.title = `${page.title} · Tranche`;
  main.setAttribute('aria-busy', 'true');
  refresh();
}

export function draw() {
  if (current.loadedAt) patch(main, h('div', { 'data-key': current.page.title }, current.page.view()));
}

/** An event handler that changes a page's own state. */
export const change = (handler) => (event) => {
  handler(event);
  draw();
};

/** Loads never overlap, so an old answer cannot replace a newer one. */
export async function refresh() {
  const shown = current;
  if (shown.loading) {
    shown.again = true;
    return;
  }
  clearTimeout(timer);
  Object.assign(shown, { loading: true, again: false });
  const error = await learnRights().then(() => shown.page.load()).then(() => null, (thrown) => thrown);
  shown.loading = false;
  if (shown !== current) return;
  main.removeAttribute('aria-busy');
  document.body.classList.toggle('signed-out', error?.status === 401);
  document.body.classList.toggle('read-only', isReadOnly());
  if (error?.status === 401) {
    askForToken(shown);
    return;
  }
  const pause = shown.again ? 0 : error || shown.page.isBusy?.() ? 700 : 2500;
  timer = setTimeout(() => document.hidden || refresh(), pause);
  if (error) {
    report(error, shown);
  } else {
    shown.loadedAt = new Date();
    patch(trouble, []);
    draw();
  }
}

function askForToken(shown) {
  shown.loadedAt = null;
  document.querySelector('dialog')?.close();
  patch(trouble, []);
  main.replaceChildren(signInForm(refresh));
  main.querySelector('input').focus();
}

function report(error, shown) {
  if (!shown.loadedAt) patch(main, h('p', { class: 'empty' }, h('a', { href: '#/' }, 'All jobs')));
  patch(trouble, [
    plain(error.message),
    shown.loadedAt && ` This page is as of ${time(shown.loadedAt)}.`,
    !(error instanceof Refusal) && ' Trying again…',
  ]);
}
