// Dialogs lie outside the polled page, so what is typed into one stays.

import { h, patch } from './dom.js';
import { button, problem } from './parts.js';
import { refresh } from './screen.js';

/** What an action returns when it is done for good: this is shown, and only Close remains. */
export const done = (...shown) => ({ shown });

/** An action takes the form's data. If it returns something, that is shown and the dialog stays open. */
export function ask(title, content, actions, after = () => {}) {
  const outcome = h('div', { role: 'status' });
  const submits = Object.keys(actions).map((label, index) => h('button', { class: index === 0 && 'primary' }, label));
  const close = button('Close', () => dialog.close());
  const onsubmit = async (event) => {
    event.preventDefault();
    submits.forEach((submit) => { submit.disabled = true; });
    patch(outcome, h('p', { class: 'muted' }, 'Working…'));
    const result = await actions[event.submitter.textContent](new FormData(event.target)).catch((error) => problem(error.message));
    submits.forEach((submit) => { Object.assign(submit, { disabled: false, hidden: Boolean(result?.shown) }); });
    patch(outcome, result?.shown ?? result);
    if (!result) {
      dialog.close();
    } else if (result.shown) {
      fields.disabled = true;
      close.focus();
    } else {
      event.submitter.focus();
    }
    after();
    refresh();
  };
  const fields = h('fieldset', {}, content);
  const dialog = h('dialog', { 'aria-label': title },
    h('form', { onsubmit }, h('h2', {}, title), fields, h('div', { class: 'foot' }, outcome, h('div', { class: 'buttons' }, submits, close))));
  dialog.addEventListener('close', () => dialog.remove());
  document.querySelector('dialog')?.remove();
  document.body.append(dialog);
  dialog.showModal();
}

export const tell = (title, ...content) => ask(title, content, {});

export const check = (name, label, checked = false, value = 'true') =>
  h('label', { class: 'check' }, h('input', { type: 'checkbox', name, value, checked }), h('span', {}, label));

export const field = (label, attributes) => h('label', {}, label, h('input', attributes));
