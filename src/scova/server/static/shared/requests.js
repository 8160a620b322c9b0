// How do the search page and the widget ask the server, and what do they make of a request that fails?
export const SETTLE_MS = 1500; // a query that has stood this long is finished
const PATIENCE_MS = 1000;
const MARGIN_SECONDS = 5; // past the server's own limit, so that its explanation comes first

/** Only the newest request counts, so a slow reply never replaces a later one. */
export class Requests {
  #newest;

  /** `onWait` is called when a reply is slow to come. */
  constructor(querySeconds, onWait = () => {}) {
    Object.assign(this, { limitMs: (querySeconds + MARGIN_SECONDS) * 1000, onWait });
  }

  cancel() {
    this.#newest?.abort();
    this.#newest = null;
  }

  /**
   * `read` takes the reply, and gives nothing if that is not from Scova. The outcome is null if it was cancelled,
   * `{ answer }`, or a failure: `{ cause: "silent" | "slow" }` or `{ cause: "status", status }`.
   */
  async send(url, read) {
    this.cancel();
    const request = (this.#newest = new AbortController());
    const { signal } = request;
    const timers = [
      setTimeout(() => signal.aborted || this.onWait(), PATIENCE_MS),
      setTimeout(() => request.abort(), this.limitMs),
    ];
    let outcome;
    try {
      const reply = await fetch(url, { signal });
      const answer = await read(reply);
      outcome = answer ? { answer } : reply.ok ? { cause: "silent" } : { cause: "status", status: reply.status };
    } catch {
      outcome = { cause: signal.aborted ? "slow" : "silent" };
    }
    timers.forEach(clearTimeout);
    return request === this.#newest ? outcome : null;
  }
}

/** For `send`: the API's answer with this key, or its error. A gateway's own JSON is neither. */
export function answerWith(key) {
  return async (reply) => {
    const answer = reply.headers.get("Content-Type")?.includes("json") ? await reply.json() : {};
    const isOurError = typeof answer.error === "string" && ![502, 504].includes(reply.status);
    return (answer[key] || isOurError) && answer;
  };
}

/** A finished query counts once in the statistics, unlike each keystroke. `url` is its search in the API. */
export function countSearch(url) {
  url.searchParams.set("limit", 1);
  url.searchParams.set("count", 1);
  fetch(url, { keepalive: true }).catch(() => {});
}

/**
 * A followed hit counts once for its query, with nothing about who followed it. `describe` takes the link, and gives
 * the hit's element, `q` and `rank`, or nothing for what is no hit. `server` is any address beside the search page.
 */
export function countClicks(list, server, describe) {
  const counted = new WeakSet();
  function count({ target, button }) {
    const link = button < 2 && target.closest("a, [data-copy]");
    const { hit, ...click } = (link && describe(link)) || {};
    if (!hit || counted.has(hit)) return;
    counted.add(hit);
    navigator.sendBeacon(new URL("api/click", server), new URLSearchParams({ ...click, url: link.href ?? link.dataset.copy }));
  }
  for (const type of ["click", "auxclick"]) list.addEventListener(type, count);
}
