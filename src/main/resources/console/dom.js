// Builds elements and brings the page up to date with them. Strings only ever become text nodes.

const HANDLERS = ['onclick', 'oninput', 'onchange', 'onkeydown', 'onsubmit'];

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const present = (value) => value !== undefined && value !== null && value !== false;

const nodes = (children) =>
  [children].flat(Infinity).filter(present)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(name)) {
      element[name] = value;
    } else if (present(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  nodes(children).forEach((child) => element.append(child));
  return element;
}

/** Changes only what differs, so focus, scroll, selected text and typed text survive a poll. */
export function patch(parent, children) {
  const focused = document.activeElement;
  patchChildren(parent, nodes(children));
  // Moving an element takes its focus away.
  if (focused?.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ''} ${node.classList?.[0] ?? ''}`;

function patchChildren(parent, wanted) {
  const unclaimed = Map.groupBy(parent.childNodes, identity);
  const kept = wanted.map((fresh) => {
    const old = unclaimed.get(identity(fresh))?.shift();
    return old ? update(old, fresh) : fresh;
  });
  unclaimed.forEach((stale) => stale.forEach((node) => node.remove()));
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) {
      next = next.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  old.getAttributeNames().filter((name) => !fresh.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  for (const name of fresh.getAttributeNames()) {
    if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
  // Once a user has ticked a box, its attribute no longer decides.
  if (old.type === 'checkbox') old.checked = fresh.checked;
  for (const name of HANDLERS) {
    if (old[name] !== fresh[name]) old[name] = fresh[name];
  }
  patchChildren(old, [...fresh.childNodes]);
  return old;
}
