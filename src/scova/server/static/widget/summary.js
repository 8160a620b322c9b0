// What does the widget say above its hits?
import { make } from "./basics.js";
import { plural, say } from "./phrases.js";

export function explanation({ answer, cause, status }) {
  if (answer) return answer.error;
  if (cause === "slow") return say("The search is taking too long. Try again in a moment.");
  if (status) return say("The search server answered with error {status}. Try again in a moment.", { status });
  return say("The search did not answer. Try again in a moment.");
}

/** `searchButton` takes a label, a query and how its words are taken. */
export function summaryOf({ total, relaxed, corrected, suggestion }, { q, matching }, searchButton) {
  const parts = [
    [total ? plural("{count} result", "{count} results", total) : say("No results")],
    corrected && [`${say("Showing results for")} `, make("strong", { dir: "auto" }, corrected)],
    corrected && [`${say("Search instead for")} `, searchButton(q, q, { exact: true })],
    suggestion && [`${say("Did you mean:")} `, searchButton(suggestion, suggestion, {})],
    relaxed && !matching.typing && [say("These results are the closest to your words.")],
  ];
  return parts.filter(Boolean).flatMap((part) => [" · ", ...part]).slice(1);
}

/** Nothing if it would leave no hit, or is known to leave them all. */
export function exactnessButton({ total, hits, relaxed, prefix, corrected }, { q, matching }, searchButton) {
  const { exact, ...loosely } = matching;
  if (exact) return searchButton(say("Include close matches"), q, loosely);
  const mayNarrow = !relaxed && !prefix && (total > hits.length || hits.some((hit) => !hit.exact));
  return mayNarrow ? searchButton(say("Exact matches only"), corrected ?? q, { ...matching, exact: true }) : "";
}
