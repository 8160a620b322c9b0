// How does the address of the site's own results page hold a search? Its other parameters are the site's.
import { options } from "./basics.js";

const queryParameter = options.param || "q";
const OWN_PREFIX = "scova-"; // WordPress, for one, has its own `page` and `year`

/** `others` are parameters of the API. */
export function pageAddress(base, q, { page, typing, ...others }) {
  const url = new URL(base, location.href);
  const { searchParams } = url;
  for (const name of [...searchParams.keys()]) if (name.startsWith(OWN_PREFIX)) searchParams.delete(name);
  searchParams.set(queryParameter, q);
  for (const [name, value] of Object.entries({ ...others, typing, page: page > 1 && page })) {
    if (value) searchParams.set(OWN_PREFIX + name, value);
  }
  return url.href;
}

export function addressedSearch() {
  const parameters = new URLSearchParams(location.search);
  const own = [...parameters].filter(([name]) => name.startsWith(OWN_PREFIX));
  const { page, exact, typing, ...chosen } = Object.fromEntries(own.map(([name, it]) => [name.slice(OWN_PREFIX.length), it]));
  const matching = { ...(exact && { exact: true }), ...(typing && { typing: true }) };
  return { q: parameters.get(queryParameter) ?? "", page: Math.max(parseInt(page) || 1, 1), matching, chosen };
}
