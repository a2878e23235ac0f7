"use strict";

// Narrows a rule's list of tools to those that have every word typed. Ticked ones stay in sight.
document.querySelectorAll("[data-filters-tools]").forEach((search) => {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = plain(search.value).split(/\s+/);
    for (const label of search.parentElement.querySelectorAll("label")) {
      const text = plain(label.textContent);
      label.parentElement.hidden = !label.control.checked && !words.every((word) => text.includes(word));
    }
  });
});
