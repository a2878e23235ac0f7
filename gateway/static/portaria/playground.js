import { fold, matcher } from "./matching.js";

const areas = [...document.querySelectorAll("#choices section")].map((section) => ({
  section,
  rows: [...section.querySelectorAll("li")].map((row) => [row, fold(`${section.firstChild.textContent} ${row.textContent}`)]),
}));

document.getElementById("find")?.addEventListener("input", ({ target }) => {
  const hasWords = matcher(target.value);
  for (const { section, rows } of areas) {
    for (const [row, text] of rows) row.hidden = !hasWords(text);
    section.hidden = rows.every(([row]) => row.hidden);
  }
  document.getElementById("no-match").hidden = areas.some(({ section }) => !section.hidden);
});

// A reload must not send a write again.
if (document.getElementById("call")) history.replaceState(null, "", location.href);
