// What do keys mean in the search page and the widget?
const TYPING_PAUSE_MS = 70;
// Android's keyboards compose every word, in any language, and keep pinyin out of the box.
const COMPOSES_ALL_WORDS = /Android/.test(navigator.userAgent);

/** Safari ends the composition before it sends the key. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** 1 for Down, -1 for Up, and nothing if the key belongs to the browser or an input method. */
export function arrowStep(event) {
  return !(event.altKey || event.metaKey || isComposing(event)) && { ArrowDown: 1, ArrowUp: -1 }[event.key];
}

/** The stop so many steps from `current`, going round at the ends. */
export const stopAfter = (stops, current, step) => stops.at((stops.indexOf(current) + step) % stops.length);

export const hasUnfinishedWord = (input) => /\S$/.test(input.value);

/** Call `search` when the typing pauses. The result forgets what was typed since the last call. */
export function onTypingPause(input, search) {
  let timer;
  const forget = () => clearTimeout(timer);
  for (const type of ["input", "compositionend"]) {
    input.addEventListener(type, (event) => {
      forget();
      // An input method's letters are not the query yet.
      if (!event.isComposing || COMPOSES_ALL_WORDS) timer = setTimeout(search, TYPING_PAUSE_MS);
    });
  }
  return forget;
}

/** If `change` removes the element that has the focus, that goes to the first hit, or else to the box. */
export function keepingFocus(input, firstHit, change) {
  const focused = input.getRootNode().activeElement;
  change();
  if (focused && !focused.isConnected) (firstHit() ?? input).focus({ preventScroll: true });
}

/**
 * Whether the key is `shortcut`, such as "ctrl+k" or "/". Command counts as Ctrl. A letter is found by its place on a
 * keyboard with no Latin letters. An editor keeps all its keys, and any field keeps those that type.
 */
export function isShortcut(event, shortcut) {
  const held = shortcut.toLowerCase().split("+");
  const wanted = held.pop();
  const [target] = event.composedPath();
  const hasControl = event.ctrlKey || event.metaKey;
  const typed = event.key?.toLowerCase();
  const isLetter = /^[a-z]$/.test(wanted);
  const isAtItsPlace = !/^[ -~]$/.test(typed) && event.code === `Key${wanted.toUpperCase()}`;
  const fields = hasControl || event.altKey ? "textarea, [role=textbox]" : "textarea, [role=textbox], input, select";
  return (
    (typed === wanted || isAtItsPlace) &&
    hasControl === held.includes("ctrl") &&
    event.altKey === held.includes("alt") &&
    (!isLetter || event.shiftKey === held.includes("shift")) &&
    !(target.isContentEditable || target.matches?.(fields))
  );
}
