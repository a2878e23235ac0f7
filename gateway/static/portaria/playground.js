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

// Neither a double click nor a reload may send a write twice.
const form = document.getElementById("call");
if (form) {
  history.replaceState(null, "", location.href);
  addEventListener("pageshow", () => (form.ariaBusy = null));
  form.addEventListener("submit", (event) => {
    if (form.ariaBusy) event.preventDefault();
    form.ariaBusy = "true";
  });
}
