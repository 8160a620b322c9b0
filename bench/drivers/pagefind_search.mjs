// How long does Pagefind take for each query? Usage: node pagefind_search.mjs BUNDLE PASSES < queries.json
// Its requests are answered from the disk, so no network time is counted.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const [bundle, passes] = process.argv.slice(2);
globalThis.fetch = async (url) => new Response(readFileSync(join(bundle, String(url).split("?")[0])));
const source = readFileSync(join(bundle, "pagefind.js")).toString("base64");
const pagefind = await import(`data:text/javascript;base64,${source}`);
await pagefind.options({ basePath: "/", baseUrl: "/" });
await pagefind.init();

const queries = JSON.parse(readFileSync(0, "utf8"));
const timings = [];
for (let pass = 0; pass < Number(passes); pass++) {
  timings.push([]);
  for (const query of queries) {
    const started = performance.now();
    const found = await pagefind.search(query);
    await Promise.all(found.results.slice(0, 10).map((result) => result.data()));
    timings[pass].push({ total: found.results.length, seconds: (performance.now() - started) / 1000 });
  }
}
console.log(JSON.stringify(timings));
