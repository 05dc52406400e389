// Draws a calendar's cells.

import { svg } from './dom.js';
import { compact, count } from './format.js';

const [LEFT, HEADING, SKIPPED] = [88, 18, 24];
const SIGNS = { failed: '✕', emptied: '○', missing: '?' };

export const describe = ({ state, rows, rejected }) =>
  rows === undefined ? state : `${state}, ${count(rows, 'row')}${rejected > 0 ? `, ${rejected} rejected` : ''}`;

export const windowAt = (covered, number) =>
  covered.dated.get(number)
    ?? { window: covered.unit.name(number), state: covered.isDue(number) ? 'missing' : 'not due' };

function cell(covered, number, x, y, selected) {
  const { width, height } = covered.unit.layout;
  const window = windowAt(covered, number);
  const arrived = window.state === 'written' || window.state === 'unchanged';
  const level = Math.min(4, Math.max(1, Math.ceil((4 * window.rows) / covered.manyRows)));
  const text = arrived
    ? [width > 40 && compact(window.rows), window.rejected > 0 && '!'].filter(Boolean).join(' ')
    : SIGNS[window.state];
  const classes = ['cell', arrived ? `level-${level}` : window.state.replace(' ', '-'),
    number === covered.now && 'now', number === selected && 'selected'];
  return svg('g', { class: classes.filter(Boolean).join(' '), 'data-window': window.window, 'data-number': number },
    svg('title', {}, `${window.window}: ${describe(window)}`),
    svg('rect', { x, y, width: width - 3, height: height - 3, rx: 3 }),
    text ? svg('text', { x: x + (width - 3) / 2, y: y + (height - 3) / 2 }, text) : null);
}

function skipped({ unit, isDue }, from, to, y) {
  const width = unit.layout.columns * unit.layout.width - 3;
  return svg('g', { class: `skipped ${isDue(from) ? 'missing' : 'not-due'}` },
    svg('rect', { x: LEFT, y, width, height: SKIPPED - 3, rx: 3 }),
    svg('text', { x: LEFT + 8, y: y + 14 }, `No windows from ${unit.name(from)} to ${unit.name(to - 1)}`));
}

export function drawStrips(covered, strips, selected, attributes) {
  const { unit } = covered;
  const { columns, rows, width, height } = unit.layout;
  const label = unit.label ?? String;
  const drawn = [];
  let top = 0;
  strips.forEach((strip, index) => {
    if (index > 0 && strips[index - 1] > strip + 1) {
      drawn.push(skipped(covered, unit.first(strip + 1), unit.first(strips[index - 1]), top));
      top += SKIPPED;
    }
    const headed = index === 0 || rows > 1;
    top += headed ? HEADING : 0;
    const first = unit.first(strip);
    const parts = [svg('text', { class: 'label', x: 0, y: top + height / 2 + 3 }, label(strip))];
    for (let number = first; number < unit.first(strip + 1); number++) {
      const place = number - first;
      const x = LEFT + Math.floor(place / rows) * width;
      const tick = headed && unit.tick(number, place);
      parts.push(tick && svg('text', { x, y: top - 6 }, tick), cell(covered, number, x, top + (place % rows) * height, selected));
    }
    drawn.push(svg('g', { 'data-key': strip }, parts));
    top += rows * height + (rows > 1 ? 6 : 0);
  });
  return svg('svg', { class: 'calendar', viewBox: `0 0 ${LEFT + columns * width} ${top}`, ...attributes }, drawn);
}
