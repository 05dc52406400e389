import { hasKey, signIn, signOut } from './api.js';
import { h } from './dom.js';
import { notice } from './parts.js';

export function signInForm(signedIn) {
  const refused = hasKey();
  signOut();
  const token = h('input', {
    name: 'token', type: 'password', required: true, autocomplete: 'current-password',
    pattern: '\\s*[!-~]+\\s*', title: 'Printable ASCII with no blanks',
  });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(token.value.trim());
    signedIn();
  };
  return h('form', { class: 'sign-in card', onsubmit },
    h('h1', {}, 'Sign in'),
    refused && notice('bad', 'The server refused that key. A printed link lapses after 12 hours, or at a restart.'),
    h('label', {}, 'Token', token),
    h('p', { class: 'muted' },
      'It is ', h('code', {}, 'server.token'), ' in the configuration, or else in the project’s ',
      h('code', {}, 'var/token'), '; for a read-only view, ', h('code', {}, 'server.read-token'), '. It is kept for this tab only.'),
    h('button', { class: 'primary' }, 'Sign in'));
}
