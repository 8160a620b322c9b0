// What does the console do beyond plain forms? Live progress, a question before removing, and Ctrl-Enter to run.
const POLL_MS = 1000;

/** Redraw the elements marked data-live, one by one, leaving alone any that holds the keyboard focus. */
async function refresh() {
  try {
    if (document.hidden) return;
    const reply = await fetch(document.body.dataset.poll);
    if (reply.redirected) return location.reload(); // the session ended
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const shown of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(shown.id);
      const isInUse = shown.contains(document.activeElement) || shown.querySelector("details[open]");
      if (next && !isInUse && next.innerHTML !== shown.innerHTML) shown.replaceChildren(...next.childNodes);
    }
  } catch {
    // The server may be restarting; the next poll will tell.
  } finally {
    pollSoon();
  }
}

function pollSoon() {
  setTimeout(refresh, document.querySelector(".job") ? POLL_MS : 10 * POLL_MS);
}

if (document.body.dataset.poll) pollSoon();
document.querySelector("header [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
