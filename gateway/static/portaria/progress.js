"use strict";

// Follows a running import or change set, and shows its result when it ends.
const panel = document.querySelector("[data-progress]");

async function follow() {
  try {
    const reply = await fetch(panel.dataset.progress);
    if (reply.redirected) return location.reload(); // the session has ended
    const { ended, done, all, text } = await reply.json();
    if (ended) return location.reload();
    if (all) Object.assign(panel.querySelector("progress"), { max: all, value: done });
    panel.querySelector("[role=status]").textContent = text;
  } catch {
    // The server may be restarting; the next attempt tells.
  }
  setTimeout(follow, 700);
}

if (panel) follow();
