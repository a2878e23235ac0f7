"use strict";

document.querySelector("select[data-submit]")?.addEventListener("change", ({ target }) => target.form.requestSubmit());

// The approve button says whether it sends now or later, even once the start's field is folded away.
const start = document.querySelector("#starts_at");

function nameTheStart() {
  for (const words of document.querySelectorAll("[data-now], [data-later]")) {
    words.hidden = "later" in words.dataset !== Boolean(start.value);
  }
}

if (start) {
  start.addEventListener("input", nameTheStart);
  addEventListener("pageshow", nameTheStart); // the browser may have restored its value
  // Enter would press the form's first button, which approves.
  start.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  document.querySelector("[data-start]").addEventListener("click", ({ target }) => {
    start.value = target.dataset.start;
    nameTheStart();
  });
}
