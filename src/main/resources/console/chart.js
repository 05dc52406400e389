import { svg } from './dom.js';
import { time } from './format.js';

const [WIDTH, HEIGHT, LEFT, TOP, BASE] = [600, 128, 62, 14, 108];

/** One bar for each run, the oldest first. The table of runs has the same figures, so the bars take no focus. */
export function chart(runs, measure, label) {
  const most = Math.max(1, ...runs.map(measure));
  const step = (WIDTH - LEFT) / runs.length;
  const width = Math.min(step * 0.75, 28);
  const y = (value) => BASE - (value / most) * (BASE - TOP);
  const text = (x, top, anchor, content) => svg('text', { x, y: top, 'text-anchor': anchor }, content);

  const bar = (run, index) => {
    const middle = LEFT + (index + 0.5) * step;
    const top = Math.min(y(measure(run)), BASE - 1.5);
    return svg('a', { class: run.ending ? 'stopped' : run.status, href: `#/runs/${run.run}`, tabindex: -1 },
      svg('title', {}, `Run ${run.run}, ${time(run.started)}, ${run.ending ?? run.status}: ${label(measure(run))}`),
      svg('rect', { x: middle - width / 2, y: top, width, height: BASE - top, rx: 1 }),
      run.status === 'failed' && text(middle, top - 3, 'middle', run.ending ? '■' : '✕'));
  };
  return svg('svg', { class: 'chart', viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': `${runs.length} runs, at most ${label(most)}` },
    [0, most].map((value) => [
      svg('line', { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
      text(LEFT - 6, y(value) + 4, 'end', label(value)),
    ]),
    runs.map(bar),
    text(LEFT, HEIGHT - 3, 'start', time(runs[0].started)),
    text(WIDTH, HEIGHT - 3, 'end', time(runs.at(-1).started)));
}
