const rows = document.getElementById("arguments");
const add = document.getElementById("add-argument");
const total = document.getElementById("id_argument-TOTAL_FORMS");

add.addEventListener("click", () => {
  const blank = document.getElementById("new-argument").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll("__prefix__", total.value++));
  rows.lastElementChild.querySelector("input").focus();
});

// The server takes a missing row for an empty one, so the others keep their numbers.
rows.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-remove]")) return;
  target.closest(".argument-row").remove();
  add.focus();
});
