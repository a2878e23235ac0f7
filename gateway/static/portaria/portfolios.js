// Narrows a list of stores to those that match the search. A hidden store stays ticked.

import { fold, matcher } from "./matching.js";

for (const search of document.querySelectorAll("[data-find-stores]")) {
  const list = search.closest(".store-choice");
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const matches = matcher(search.value);
    for (const store of list.querySelectorAll(".store-names li")) store.hidden = !matches(fold(store.textContent));
    for (const all of list.querySelectorAll("[data-check-all]")) all.checked = false;
  });
}
