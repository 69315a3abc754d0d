// The page's state, and what changes it.

const page = {
  findValue: byId("find-value", HTMLInputElement),
  search: byId("search", HTMLInputElement),
  onlyChanges: byId("only-changes", HTMLInputElement),
  onlyRisks: byId("only-risks", HTMLInputElement),
  showPossible: byId("show-possible", HTMLInputElement),
  summary: byId("summary", HTMLElement),
  notices: byId("notices", HTMLElement),
  grids: byId("grids", HTMLElement),
  details: byId("details", HTMLElement),
  yaml: byId("yaml", HTMLElement),
  copied: byId("copied", HTMLElement),
};

const state = {
  configuration: report.start,
  /** What the last configuration that rendered grants. */
  held: granted(report.start),
  /** @type {Cells} */
  cells: new Map(),
  /** @type {number | undefined} */
  selected: undefined,
};

const controls = addControls(byId("controls", HTMLElement), (dimension, choice) =>
  configure(state.configuration.with(dimension, choice)),
);

/** @param {Configuration} configuration */
function configure(configuration) {
  state.configuration = configuration;
  if (failureAt(configuration)) {
    state.cells = new Map();
    page.summary.replaceChildren(element("b", { class: "loss" }, "Does not render"));
  } else {
    const before = state.held;
    state.held = granted(configuration);
    state.cells = compared(before, state.held);
    const risky = [...state.held.values()].filter((cell) =>
      markedRisk(tables.actions[cell.action]),
    );
    const count = element("b", {}, counted(state.held.size, "permission"));
    const total = element("span", {}, count, `, ${risky.length} risky`);
    page.summary.replaceChildren(total, ...changeLines([...state.cells.values()]));
  }
  showConfiguration(controls, configuration);
  page.notices.replaceChildren(...notices(configuration));
  page.yaml.textContent = valuesFile(configuration);
  page.copied.textContent = "";
  showGrids();
}

function showGrids() {
  const matches = matcher(page.search);
  const shown = [...state.cells.values()].filter(
    (cell) =>
      (page.showPossible.checked || cell.state !== "possible") &&
      (!page.onlyChanges.checked || hasChanged(cell)) &&
      (!page.onlyRisks.checked || markedRisk(tables.actions[cell.action])) &&
      matches(() => searchText(cell)),
  );
  page.grids.replaceChildren(...grids(shown));
  if (shown.length === 0 && !failureAt(state.configuration)) {
    const text =
      state.held.size > 0 ? "No permission passes the filters." : "These values grant nothing.";
    page.grids.append(element("p", { class: "empty" }, text));
  }
  select(state.selected);
}

/** @param {number | undefined} key */
function select(key) {
  const cell = key === undefined ? undefined : state.cells.get(key);
  state.selected = cell && key;
  page.grids.querySelector("[aria-current]")?.removeAttribute("aria-current");
  page.details.hidden = !cell;
  if (!cell) return;
  page.grids.querySelector(`[data-key="${key}"]`)?.setAttribute("aria-current", "true");
  const close = element("button", { type: "button", "aria-keyshortcuts": "Escape" }, "Close");
  close.onclick = closeDetails;
  page.details.replaceChildren(...explanation(cell), close);
}

function closeDetails() {
  const chosen = page.grids.querySelector("[aria-current]");
  if (chosen instanceof HTMLElement && page.details.contains(document.activeElement))
    focusMark(chosen);
  select(undefined);
}

/** @param {HTMLElement} chosen */
function explain(chosen) {
  select(Number(chosen.dataset.key));
  focusMark(chosen);
  chosen.scrollIntoView({ block: "nearest" });
}

page.grids.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) explain(target);
});

page.grids.addEventListener("keydown", (event) => {
  const next = event.target instanceof HTMLButtonElement && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  (state.selected === undefined ? focusMark : explain)(next);
});

document.onkeydown = (event) => {
  if (event.key === "Escape") closeDetails();
  const isTyping = event.target instanceof Element && event.target.matches("[type=search], select");
  const box = { "/": page.search, v: page.findValue }[event.key];
  if (!box || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  box.focus();
};

byId("copy", HTMLElement).onclick = async () => {
  try {
    await navigator.clipboard.writeText(valuesFile(state.configuration));
    page.copied.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(page.yaml);
    page.copied.textContent = "Selected; press Ctrl+C";
  }
};

byId("reset", HTMLElement).onclick = () => configure(report.start);
page.findValue.oninput = () => filterControls(controls, page.findValue);
for (const filter of [page.search, page.onlyChanges, page.onlyRisks, page.showPossible]) {
  filter.oninput = showGrids;
}
configure(report.start);
