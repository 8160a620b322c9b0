// How does a link open its page at the match? By a text fragment, made here since only the browser knows where it ends a word.
// Words of context before and after. Context must lie in one block, and a snippet does not show where those end,
// so several are given. The browser scrolls to the first that it finds, or else to the link's own anchor.
const CONTEXTS = [[4, 4], [4, 1], [1, 4], [1, 1]];
const NEAR_CHARACTERS = 60;

const encoded = (text) => encodeURIComponent(text.trim()).replaceAll("-", "%2D");
const marksIn = (element) => [...(element?.querySelectorAll("mark") ?? [])];

function wordsOf(text) {
  const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].filter((it) => it.isWordLike);
  return words.map(({ index, segment }) => [index, index + segment.length]);
}

function directive(before, match, after) {
  const [prefix, suffix] = [before.split("…").pop(), after.split("…")[0]].map(encoded);
  return `text=${prefix && `${prefix}-,`}${encoded(match)}${suffix && `,-${suffix}`}`;
}

/** The mark that the most different marks follow closely, together with those that touch it. */
function bestMatch(snippet, text) {
  let end = 0;
  const marks = [...snippet.childNodes].map((node) => ({ node, start: end, end: (end += node.textContent.length) }))
    .filter(({ node }) => node.localName === "mark");
  const near = ({ start }) => marks.filter((it) => it.start >= start && it.start < start + NEAR_CHARACTERS);
  const variety = (mark) => new Set(near(mark).map(({ node }) => node.textContent.toLowerCase())).size;
  const best = marks.reduce((best, mark) => (variety(mark) > variety(best) ? mark : best));
  return [best.start, near(best).reduce((end, it) => (it.start < end + 2 && text[end] !== "…" ? it.end : end), best.end)];
}

function directives(snippet, heading) {
  const text = snippet.textContent;
  const words = wordsOf(text);
  if (heading && (marksIn(heading).length || !marksIn(snippet).length)) {
    // What follows a heading tells it from its copy in a table of contents.
    return words.length ? [directive("", heading.textContent, text.slice(0, words[0][1]))] : [];
  }
  if (!marksIn(snippet).length) return [];
  const [start, end] = bestMatch(snippet, text);
  const [first, last] = [words.findIndex((it) => it[1] > start), words.findLastIndex((it) => it[0] < end)];
  const [from, to] = [Math.min(start, words[first]?.[0] ?? start), Math.max(end, words[last]?.[1] ?? end)];
  return CONTEXTS.map(([before, after]) => {
    const prefix = text.slice(words[Math.max(first - before, 0)]?.[0] ?? from, from);
    return directive(prefix, text.slice(from, to), text.slice(to, (words[last + after] ?? words.at(-1))?.[1]));
  });
}

/** `snippet` and `heading` are elements whose matches are marked. The heading is that of the link's section. */
export function pointAtMatch(link, snippet, heading) {
  const found = document.fragmentDirective && !link.href.includes(":~:") ? directives(snippet, heading) : [];
  if (found.length) link.href += `${link.href.includes("#") ? "" : "#"}:~:${[...new Set(found)].join("&")}`;
}

/** Then the page as a whole was asked for, and it opens at its top. */
export function isAllInTitle(title, ...elements) {
  return elements.flatMap(marksIn).every((mark) => title.toLowerCase().includes(mark.textContent.toLowerCase()));
}
