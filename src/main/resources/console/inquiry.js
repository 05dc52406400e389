import { inquire } from './api.js';
import { empty, problem } from './parts.js';
import { draw } from './screen.js';

/**
 * A question that costs the user's database something. It is asked again only when it or its occasion changes, and
 * polling does not wait for the answer.
 */
export function inquiry() {
  let asked;
  let result;
  let waiting = false;
  return {
    ask(path, occasion = '') {
      const question = `${path} ${occasion}`;
      if (question === asked) return;
      asked = question;
      waiting = true;
      inquire(path).then((answered) => {
        if (asked !== question) return;
        result = answered;
        waiting = false;
        draw();
      }, () => {
        // The next poll reports a lost server or key, and asks again.
        asked = undefined;
      });
    },
    answer: () => result?.answer,
    isWaiting: () => waiting,
    /** The last answer stays on the page until the next has come. */
    doubt() {
      asked = undefined;
    },
    forget() {
      asked = undefined;
      result = undefined;
    },
    view(shown) {
      if (!result) return empty('Asking the database…');
      return result.answer ? shown(result.answer) : problem(result.refusal);
    },
  };
}
