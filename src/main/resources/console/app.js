// Chooses the page from the address.

import { signInByLink, signOut } from './api.js';
import { jobPage } from './job.js';
import { jobsPage } from './jobs.js';
import { parametersPage } from './parameters.js';
import { runPage } from './run.js';
import { refresh, show } from './screen.js';
import { workersPage } from './workers.js';

async function takeKeyFromAddress() {
  const key = /^#key=(\w+)$/.exec(location.hash)?.[1];
  if (key) {
    history.replaceState(null, '', '#/');
    await signInByLink(key);
  }
}

function pageAt([section, name, tab, detail]) {
  if (section === 'jobs' && name) return jobPage(name, tab, detail);
  if (section === 'runs' && name) return runPage(name);
  if (section === 'workers') return workersPage();
  return section === 'parameters' ? parametersPage() : jobsPage();
}

async function route() {
  await takeKeyFromAddress();
  document.querySelector('dialog')?.close();
  const path = location.hash.split('/').slice(1).map((part) => new URLSearchParams(`part=${part}`).get('part'));
  const section = ['parameters', 'workers'].includes(path[0]) ? `#/${path[0]}` : '#/';
  document.querySelectorAll('header nav a').forEach((link) => {
    link.ariaCurrent = link.hash === section ? 'page' : null;
  });
  show(pageAt(path));
  scrollTo(0, 0);
}

addEventListener('hashchange', route);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
document.addEventListener('keydown', (event) => {
  const filter = document.querySelector('main input[type=search]');
  if (event.key === '/' && filter && !document.querySelector('dialog') && !event.target.matches('input, textarea')) {
    event.preventDefault();
    filter.select();
  }
});
document.querySelector('#sign-out').addEventListener('click', () => {
  signOut();
  route();
});
route();
