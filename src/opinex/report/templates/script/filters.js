// The filters' controls, and the chips that say which are on.

const FILTERS = ["search", "topic", "subtopic", "sentiment", "group", "period", "rated"];
const controls = Object.fromEntries(FILTERS.map((name) => [name, byId(name)]).filter(([, control]) => control));
const [chips, clear] = ["chips", "clear"].map(byId);
const KINDS = Object.entries({ negative: "Complaints", positive: "Praise", request: "Requests", neutral: "Neutral" })
  .map(([key, label]) => ({ key, label }));

function filtersOf(parameters) {
  return Object.fromEntries(FILTERS.map((name) => [name, parameters.get(name) ?? ""]));
}

function withFilters(parameters, filters) {
  const changed = new URLSearchParams(parameters);
  for (const [name, value] of Object.entries(filters)) {
    if (value) changed.set(name, value);
    else changed.delete(name);
  }
  return changed;
}

// A link may name a group or a stretch of time that the menu does not list.
function choiceNamed(name, key) {
  const [from, to] = key.split("..");
  const period = from && to ? `${from} to ${to}` : from ? `from ${from}` : `up to ${to}`;
  return { key, label: name === "period" ? period : key };
}

function fillMenu(name, choices, chosen) {
  const unlisted = chosen && !choices.some(({ key }) => key === chosen) ? [choiceNamed(name, chosen)] : [];
  const all = [{ key: "", label: "All" }, ...unlisted, ...choices];
  const menu = controls[name], options = [...menu.options];
  // Refilling an open menu would close it.
  if (options.length !== all.length || options.some((option, index) => option.value !== all[index].key)) {
    menu.replaceChildren(...all.map(({ key, label }) => new Option(label, key)));
  }
  menu.value = chosen;
  menu.parentElement.hidden = all.length === 1;
}

function chip(name, value) {
  const control = controls[name];
  const label = control?.selectedOptions?.[0].text ?? value;
  const words = name === "rated" ? ["With a rating"] : [`${control.dataset.name}: `, element("bdi", {}, label)];
  const made = element("button", { type: "button", className: "chip", title: "Remove this filter" }, ...words);
  made.dataset.filter = name;
  return made;
}

function showFilters(filters) {
  const subtopics = DATA.topics.find(({ key }) => key === filters.topic)?.subtopics ?? [];
  const menus = { topic: DATA.topics, subtopic: subtopics, sentiment: KINDS, group: DATA.groups, period: DATA.periods };
  for (const [name, choices] of Object.entries(menus)) fillMenu(name, choices, filters[name]);
  if (controls.search.value !== filters.search) controls.search.value = filters.search;
  const active = FILTERS.filter((name) => filters[name].trim());
  chips.replaceChildren(...active.map((name) => chip(name, filters[name])));
  clear.hidden = !active.length;
}
