// The page's state, and what changes it. All that is on the screen follows from the state.

const page = {
  findValue: byId("find-value", HTMLInputElement),
  search: byId("search", HTMLInputElement),
  onlyChanges: byId("only-changes", HTMLInputElement),
  onlyRisks: byId("only-risks", HTMLInputElement),
  showPossible: byId("show-possible", HTMLInputElement),
  summary: byId("summary", HTMLElement),
  notices: byId("notices", HTMLElement),
  grids: byId("grids", HTMLElement),
  findings: byId("findings", HTMLElement),
  details: byId("details", HTMLElement),
  yaml: byId("yaml", HTMLElement),
  copied: byId("copied", HTMLElement),
};

/** @type {[id: string, flag: "asCommand" | "onValues", value: boolean][]} */
const TABS = [
  ["as-values", "asCommand", false],
  ["as-command", "asCommand", true],
  ["on-permissions", "onValues", false],
  ["on-values", "onValues", true],
];

const PERMISSIONS_PLACEHOLDER = page.search.placeholder;

let state = stateAt(location.hash);
/** @type {Cells} */
let cells = new Map();

const controls = addControls(byId("controls", HTMLElement), (dimension, choice) =>
  configure(state.configuration.with(dimension, choice)),
);

/**
 * Each configuration is a step in the browser's history.
 * @param {Configuration} configuration
 * @param {string} selected
 */
function configure(configuration, selected = state.selected) {
  const before = failureAt(state.configuration) ? state.before : state.configuration;
  state = { ...state, configuration, before, selected, unknown: [] };
  showAll();
  if (addressOf(state) !== (location.hash || "#")) history.pushState(null, "", addressOf(state));
}

/**
 * Filters and the selection are no steps of their own.
 * @param {Partial<State>} changes
 * @param {() => void} show
 */
function adjust(changes, show) {
  state = { ...state, ...changes };
  show();
  history.replaceState(null, "", addressOf(state));
}

function showAll() {
  const { configuration } = state;
  if (failureAt(configuration)) {
    cells = new Map();
    page.summary.replaceChildren(element("b", { class: "loss" }, "Does not render"));
  } else {
    cells = compared(granted(earlier(state)), granted(configuration));
    page.summary.replaceChildren(
      ...(findingView()?.summary(state) ?? summary([...cells.values()], configuration)),
    );
  }
  showViews();
  showConfiguration(controls, configuration);
  showPanes();
  showResults();
}

/** Undefined while the page shows permissions. */
function findingView() {
  return state.view === "permissions" ? undefined : FINDING_VIEWS[state.view];
}

function showViews() {
  byId("views", HTMLElement).hidden = !report.pods;
  const counts = tabCounts(state.configuration);
  for (const view of VIEWS) {
    const tab = byId(`view-${view}`, HTMLElement);
    tab.ariaPressed = String(state.view === view);
    tab.lastElementChild?.replaceWith(element("span", {}, ...counts[view]));
  }
  page.search.placeholder = findingView()?.placeholder ?? PERMISSIONS_PLACEHOLDER;
  byId("held-word", HTMLElement).textContent = findingView() ? "with these values" : "granted";
  // Every path is a risk, and closed ones show unless they are filtered out.
  byId("risky-word", HTMLElement).textContent = state.view === "paths" ? "Open" : "Risky";
  page.showPossible.parentElement?.toggleAttribute("hidden", state.view === "paths");
}

/** @param {View} view */
function changeView(view) {
  page.search.value = "";
  adjust({ view, search: "", selected: "" }, showAll);
  filterControls(controls, state);
  revealControls();
  byId("results", HTMLElement).scrollTop = 0;
}

/** On a big chart the groups of pods are far down. */
function revealControls() {
  const list = byId("controls", HTMLElement);
  const top = list.querySelector("details[open]:not([hidden])")?.getBoundingClientRect().top;
  if (top !== undefined) list.scrollBy(0, top - list.getBoundingClientRect().top);
}

function showPanes() {
  for (const [id, flag, value] of TABS)
    byId(id, HTMLElement).ariaPressed = String(state[flag] === value);
  document.body.classList.toggle("on-values", state.onValues);
  const { command } = report;
  byId("export", HTMLElement).hidden = !command;
  page.yaml.textContent = command && exported(state, command);
  page.copied.textContent = "";
}

function showResults() {
  page.notices.replaceChildren(...notices(state, configure));
  showView();
}

function showView() {
  const view = findingView();
  (view ? page.grids : page.findings).replaceChildren();
  if (!view) return showGrids();
  const renders = !failureAt(state.configuration);
  const cards = renders ? view.cards(state) : [];
  if (renders && cards.length === 0)
    cards.push(element("p", { class: "empty" }, nothingFound(state)));
  page.findings.replaceChildren(...cards);
  showFinding();
}

function showFinding() {
  const finding = findingView()?.findings.find(({ name }) => name === state.selected);
  page.details.hidden = !finding || Boolean(failureAt(state.configuration));
  if (!finding || page.details.hidden) return;
  markOf(finding.name)?.setAttribute("aria-current", "true");
  const apply = (/** @type {Configuration} */ to) => {
    configure(to);
    focusOffer();
  };
  page.details.replaceChildren(...findingExplanation(finding, state, apply), closeButton());
}

/** @param {string} name */
function markOf(name) {
  const marks = [...page.findings.querySelectorAll("button")];
  return marks.find((it) => it.dataset.finding === visible(name));
}

function showGrids() {
  const matches = cellMatcher(state.search);
  const shown = [...cells.values()].filter(
    (cell) =>
      (state.showPossible || cell.state !== "possible") &&
      (!state.onlyChanges || hasChanged(cell)) &&
      (!state.onlyRisks || markedRisk(tables.actions[cell.action])) &&
      matches(cell),
  );
  page.grids.replaceChildren(...grids(shown));
  if (shown.length === 0 && !failureAt(state.configuration)) page.grids.append(emptiness());
  showDetails();
}

function emptiness() {
  const all = [...cells.values()];
  let text = "These values grant nothing.";
  if (bindsOutsideRole(state.configuration))
    text = "These values grant nothing but what the outside roles allow.";
  if (undecidedAt(state.configuration).length > 0)
    text = "No permission was found, but what is undecided may grant some.";
  if (report.isFiltered || all.some(isHeld)) text = "No permission passes the filters.";
  const hasMore = !state.showPossible && all.some((cell) => cell.state === "possible");
  const more = element("button", { type: "button" }, "Show what other values grant");
  more.onclick = () => page.showPossible.click();
  return element("div", { class: "empty" }, element("p", {}, text), hasMore && more);
}

function showDetails() {
  const cell = state.selected && [...cells.values()].find((it) => cellName(it) === state.selected);
  page.grids.querySelector("[aria-current]")?.removeAttribute("aria-current");
  page.details.hidden = !cell;
  if (!cell) return;
  page.grids.querySelector(`[data-key="${keyOf(cell)}"]`)?.setAttribute("aria-current", "true");
  page.details.replaceChildren(...explanation(cell, state, (to) => turn(cell, to)), closeButton());
}

function closeButton() {
  const close = element("button", { type: "button", "aria-keyshortcuts": "Escape" }, "Close");
  close.onclick = closeDetails;
  return close;
}

/**
 * The permission stays selected, also if the new values call it something else.
 * @param {Cell} cell
 * @param {Configuration} configuration
 */
function turn(cell, configuration) {
  const now = granted(configuration);
  const renamed = [...now.values()].find((it) => it.grants.some((at) => cell.grants.includes(at)));
  configure(configuration, cellName(now.get(keyOf(cell)) ?? renamed ?? cell));
  focusOffer();
  revealSelection();
}

function focusOffer() {
  [...page.details.querySelectorAll("button")]
    .find((it) => !it.disabled)
    ?.focus({ preventScroll: true });
}

function revealSelection() {
  document.querySelector("#results [aria-current]")?.scrollIntoView({ block: "nearest" });
}

function closeDetails() {
  if (findingView()) {
    const { selected } = state;
    const hadFocus = document.activeElement?.closest("#details, #findings");
    adjust({ selected: "" }, showView);
    if (hadFocus) markOf(selected)?.focus({ preventScroll: true });
    return;
  }
  const chosen = page.grids.querySelector("[aria-current]");
  if (chosen instanceof HTMLElement && page.details.contains(document.activeElement))
    focusMark(chosen);
  adjust({ selected: "" }, showDetails);
}

/** @param {HTMLElement} chosen */
function explain(chosen) {
  const cell = cells.get(Number(chosen.dataset.key));
  if (!cell) return;
  adjust({ selected: cellName(cell) }, showDetails);
  focusMark(chosen);
  revealSelection();
}

function followAddress() {
  state = stateAt(location.hash);
  [page.search.value, page.findValue.value] = [state.search, state.findValue];
  for (const name of CHECKBOXES) page[name].checked = state[name];
  showAll();
  filterControls(controls, state);
  revealSelection();
}

page.grids.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement) explain(target);
});

page.findings.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  // A click anywhere on a row chooses it, unless it ends a selection of text.
  const row = getSelection()?.isCollapsed ? target.closest(".finding, h2") : null;
  const chosen = target.closest("[data-finding]") ?? row?.querySelector("[data-finding]");
  const name = chosen?.getAttribute("data-finding");
  const finding = findingView()?.findings.find((it) => visible(it.name) === name);
  if (!finding) return;
  adjust({ selected: finding.name }, showView);
  if (target.closest("svg")) return;
  markOf(finding.name)?.focus({ preventScroll: true });
  revealSelection();
});

page.grids.addEventListener("keydown", (event) => {
  const next = event.target instanceof HTMLButtonElement && neighbour(event.target, event.key);
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  (page.details.hidden ? focusMark : explain)(next);
});

document.onkeydown = (event) => {
  if (event.key === "Escape") closeDetails();
  const isTyping = event.target instanceof Element && event.target.matches("[type=search], select");
  const box = { "/": page.search, v: page.findValue }[event.key];
  if (!box || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!box.checkVisibility()) adjust({ onValues: box === page.findValue }, showPanes);
  box.focus();
};

byId("copy", HTMLElement).onclick = async () => {
  try {
    await navigator.clipboard.writeText(page.yaml.textContent ?? "");
    page.copied.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(page.yaml);
    page.copied.textContent = "Press Ctrl+C";
  }
};

byId("reset", HTMLElement).onclick = () => configure(report.start);
page.search.oninput = () => adjust({ search: page.search.value }, showView);
page.findValue.oninput = () =>
  adjust({ findValue: page.findValue.value }, () => filterControls(controls, state));
for (const name of CHECKBOXES)
  page[name].oninput = () => adjust({ [name]: page[name].checked }, showResults);
for (const [id, flag, value] of TABS)
  byId(id, HTMLElement).onclick = () => adjust({ [flag]: value }, showPanes);
for (const view of VIEWS) byId(`view-${view}`, HTMLElement).onclick = () => changeView(view);
window.onpopstate = followAddress;
followAddress();
revealControls();
