// A view is a section with the filters and the tables' orders. Its address is #section?topic=…&sort-groups=…

// A notebook's frame has no address of its own, and must not add steps to the notebook's history.
const HAS_ADDRESS = location.protocol !== "about:";
const TYPING_PAUSE = 150;
const back = byId("back");
let view = viewOf(location.hash);
let opener = null, typing = false, typingTimer;

function viewOf(hash) {
  const [, section, query] = hash.match(/^#?([^?]*)\??(.*)/s);
  return { section, parameters: new URLSearchParams(query) };
}

function showView() {
  const filters = filtersOf(view.parameters);
  showFilters(filters);
  listReviews(filters);
  for (const table of tables) sortTable(table, Number(view.parameters.get(table.name)));
  byId("reviews").classList.toggle("opened", view.section === "reviews" || !clear.hidden);
}

function goTo(section, parameters, { replace = false } = {}) {
  clearTimeout(typingTimer);
  typing = false;
  view = { section, parameters };
  const hash = `#${section}${String(parameters) && "?"}${parameters}`;
  if (HAS_ADDRESS && hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  showView();
}

function changeFilters(changes, options) {
  const filters = { search: controls.search.value, ...changes };
  if ("topic" in changes) filters.subtopic = "";
  goTo("reviews", withFilters(view.parameters, filters), options);
}

function focusSection() {
  const heading = byId(view.section)?.querySelector("h2");
  if (!heading) return;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  heading.scrollIntoView();
}

// Links are followed here because, in a notebook's frame, the browser would load the notebook's own address.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || (HAS_ADDRESS && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  event.preventDefault();
  const { section, parameters } = viewOf(link.getAttribute("href"));
  const isFigure = link.getAttribute("href").includes("?");
  if (isFigure) {
    opener = { link, address: location.hash };
    back.hidden = false;
  }
  goTo(section, isFigure ? withFilters(view.parameters, filtersOf(parameters)) : view.parameters);
  focusSection();
});

addEventListener("popstate", () => {
  clearTimeout(typingTimer);
  typing = false;
  view = viewOf(location.hash);
  showView();
  if (opener?.address === location.hash) opener.link.focus({ preventScroll: true });
  else if (view.section === "reviews") focusSection();
});

// A search is one step in the history, however many letters it has.
controls.search.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => {
    changeFilters({}, { replace: typing });
    typing = true;
  }, TYPING_PAUSE);
});
for (const menu of document.querySelectorAll(".filters select")) {
  menu.addEventListener("change", () => changeFilters({ [menu.id]: menu.value }));
}
chips.addEventListener("click", (event) => {
  const name = event.target.closest(".chip")?.dataset.filter;
  if (!name) return;
  changeFilters({ [name]: "" });
  if (chips.firstChild) chips.firstChild.focus();
  else focusSection();
});
clear.addEventListener("click", () => {
  changeFilters(filtersOf(new URLSearchParams()));
  focusSection();
});
back.addEventListener("click", () => opener.link.focus());
for (const table of tables) {
  table.heads.forEach((head, index) => head.querySelector("button")?.addEventListener("click", () => {
    const parameters = withFilters(view.parameters, { [table.name]: nextOrder(table, index + 1) });
    goTo(view.section, parameters, { replace: true });
  }));
}

showView();
if (view.section) focusSection();
