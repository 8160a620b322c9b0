// What does the console do beyond plain forms? Live progress, a question before removing, copying, and Ctrl-Enter to run.
import { copyText } from "./shared/clipboard.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 15_000;
const COPIED_MS = 1500;

/** Change only what differs, so that a control keeps the focus, and what was typed or opened, while figures move. */
function update(shown, fresh) {
  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  after.forEach((next, place) => {
    const old = before[place];
    if (!old) return shown.append(next);
    if (old.nodeName === "DETAILS" && next.nodeName === "DETAILS") next.open = old.open;
    if (old.isEqualNode(next)) return;
    if (old.hasChildNodes() && old.cloneNode().isEqualNode(next.cloneNode())) update(old, next);
    else old.replaceWith(next);
  });
  for (const old of before.slice(after.length)) old.remove();
}

async function refresh() {
  const notice = document.getElementById("silent");
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  try {
    if (document.hidden) return;
    const reply = await fetch(document.body.dataset.poll, { signal: request.signal });
    if (reply.redirected) return location.replace(reply.url); // The session ended, and signing in leads back here.
    notice.hidden = reply.ok;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(shown.id);
      if (next) update(shown, next);
    }
  } catch {
    notice.hidden = false;
  } finally {
    clearTimeout(timer);
    pollSoon();
  }
}

function pollSoon() {
  setTimeout(refresh, document.querySelector(".job") ? POLL_MS : 10 * POLL_MS);
}

/** Advice links to a field, which may be in a closed section. */
function showLinkedField() {
  const field = location.hash.startsWith("#setting-") && document.getElementById(location.hash.slice(1));
  if (!field) return;
  field.closest("details")?.setAttribute("open", "");
  field.focus();
}

async function copy(button) {
  await copyText(button.dataset.copy, button);
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.copied;
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MS);
}

if (document.body.dataset.poll) pollSoon();
showLinkedField();
addEventListener("hashchange", showLinkedField);
document.addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(target));
// Not scrollIntoView, which would also move the page, and the place from which Tab starts.
const current = document.querySelector("header nav [aria-current]");
current?.closest("nav").scrollBy(current.getBoundingClientRect().left - (innerWidth - current.offsetWidth) / 2, 0);
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
