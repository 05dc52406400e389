// The server's API, and the key that this tab signs in with.

const KEY = 'tranche-key';

export const signIn = (key) => sessionStorage.setItem(KEY, key);

/** A link's key works once, so it is traded for a lasting one before any page asks for its data. */
export async function signInByLink(key) {
  const response = await fetch('api/sign-in', { headers: { Authorization: `Bearer ${key}` } }).catch(() => null);
  const lasting = response?.headers.get('Tranche-Key');
  if (lasting || !hasKey()) signIn(lasting ?? key);
}

export const signOut = () => sessionStorage.removeItem(KEY);
export const hasKey = () => sessionStorage.getItem(KEY) !== null;

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

let readOnly;

/** Asks once for each key what it may do. */
export async function learnRights() {
  const key = sessionStorage.getItem(KEY);
  if (readOnly?.key !== key) readOnly = { key, holds: (await get('sign-in')).readOnly };
}

export const isReadOnly = () => Boolean(readOnly?.holds);

async function request(path, options) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(KEY) ?? ''}`, 'Tranche-Trigger': 'console' };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((cause) => {
    throw new Error('The server does not answer.', { cause });
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const body = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  throw new Refusal(response.status, body.error);
}

const send = async (path, options) => (await request(path, options)).json();
const MOST_UPLOADED = 2 ** 30;

export async function put(path, file) {
  if (!file?.name) throw new Error('Choose a file.');
  if (file.size > MOST_UPLOADED) throw new Error('An upload may have at most 1 GiB.');
  return send(path, { method: 'PUT', body: file });
}

export const getFile = async (path) => (await request(path, {})).blob();

/** For what may take as long as the user's databases do. */
export const getSlowly = (path) => send(path, {});

export const get = (path) => send(path, { signal: AbortSignal.timeout(15_000) });
export const post = (path, body = {}) => send(path, { method: 'POST', body: JSON.stringify(body) });

/** For what queries the user's databases: it may take long, and a refusal is an answer to show. */
export async function inquire(path) {
  try {
    return { answer: await getSlowly(path) };
  } catch (error) {
    if (error instanceof Refusal && error.status !== 401) return { refusal: error.message };
    throw error;
  }
}

/** Leaves out what is empty or false. */
export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export const jobPath = (name) => `jobs/${encodeURIComponent(name)}`;
