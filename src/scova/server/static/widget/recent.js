// What did this visitor search for lately? Only their browser knows, and it may refuse to keep anything.
import { options } from "./basics.js";

const RECENT_KEY = "scova-recent";
const mostRecent = Number(options.recent ?? 5) || 0;

/** `use` takes the storage with this name. */
export function withStorage(name, use) {
  try {
    return use(window[name]);
  } catch {}
}

export function recentQueries() {
  const read = (storage) => JSON.parse(storage.getItem(RECENT_KEY)).map(String).slice(0, mostRecent);
  return (mostRecent && withStorage("localStorage", read)) || [];
}

export function remember(q) {
  const queries = [q, ...recentQueries().filter((it) => it.toLowerCase() !== q.toLowerCase())].slice(0, mostRecent);
  if (mostRecent) withStorage("localStorage", (storage) => storage.setItem(RECENT_KEY, JSON.stringify(queries)));
}

export const forgetRecent = () => withStorage("localStorage", (storage) => storage.removeItem(RECENT_KEY));
