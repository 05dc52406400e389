// Which jobs need which, from left to right.

import { jobPath } from './api.js';
import { svg, h } from './dom.js';
import { muted } from './parts.js';

const [WIDTH, HEIGHT, ACROSS, DOWN] = [170, 26, 215, 34];
const MOST_NODES = 40;
const LONGEST_NAME = 22;

/** A node is {name, needs, standing}, and has isFamily if it is one. Those with no edge are left out. */
export function graph(all) {
  const needed = new Set(all.flatMap((node) => node.needs));
  const linked = all.filter((node) => node.needs.length > 0 || needed.has(node.name));
  const nodes = new Map(linked.slice(0, MOST_NODES).map((node) => [node.name, { ...node }]));
  const depth = (node) => {
    if (node.depth === undefined) {
      // A cycle comes back to this.
      node.depth = 0;
      node.depth = Math.max(0, ...node.needs.filter((name) => nodes.has(name)).map((name) => depth(nodes.get(name)) + 1));
    }
    return node.depth;
  };
  const columns = Map.groupBy(nodes.values(), depth);
  columns.forEach((column, index) => column.forEach((node, row) => Object.assign(node, { x: index * ACROSS + 2, y: row * DOWN + 2 })));
  const edge = (from, to) => {
    const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
    return svg('path', { d: `M${x1} ${y1} C${x1 + 25} ${y1} ${x2 - 25} ${y2} ${x2} ${y2} m-6 -4 l6 4 l-6 4` });
  };
  const box = ({ name, standing, isFamily, x, y }) => {
    const [tone, sign] = { succeeded: ['good', '✓'], running: ['busy', '▸'], 'never run': ['plain', '–'], checking: ['plain', '…'], failed: ['bad', '✕'], broken: ['bad', '!'] }[standing] ?? ['warn', '!'];
    return svg(isFamily ? 'g' : 'a', { class: tone, href: !isFamily && `#/${jobPath(name)}`, 'data-key': name },
      svg('title', {}, `${name}: ${standing}`),
      svg('rect', { x, y, width: WIDTH, height: HEIGHT, rx: 5 }),
      svg('text', { x: x + 8, y: y + 17 }, `${sign} ${name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name}`));
  };
  const shown = [...nodes.values()];
  return shown.length > 0 && [
    h('div', { class: 'scroll' },
      svg('svg', {
        class: 'graph', role: 'group', 'aria-label': 'Each job runs after those to its left',
        width: Math.max(...shown.map(({ x }) => x)) + WIDTH + 2, height: Math.max(...shown.map(({ y }) => y)) + HEIGHT + 2,
      },
      shown.map((node) => node.needs.filter((name) => nodes.has(name)).map((name) => edge(nodes.get(name), node))),
      shown.map(box))),
    linked.length > shown.length && muted(`The first ${shown.length} of ${linked.length}. Each job's page lists what it needs.`),
  ];
}
