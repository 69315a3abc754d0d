// A switch or a menu for each dimension.

/** A top-level key with more values than this is split by the next key. */
const LARGEST_GROUP = 14;
const GENERAL = "General";
const CLUSTER = "Cluster and release";
const OF_PODS = "Pods";
const SET_ASIDE = {
  paths: "Paths",
  names: "Names and namespaces",
  other: "Open inputs and other values",
};
/** @type {Record<View, Dimension["effect"][]>} */
const OPEN_GROUPS = {
  permissions: ["grants"],
  workloads: ["pods"],
  paths: ["grants", "pods", "paths"],
};

/**
 * @typedef {object} Control
 * @property {number} index
 * @property {HTMLElement} row
 * @property {HTMLInputElement | HTMLSelectElement} input
 * @property {HTMLElement} preview
 */

/** @param {Dimension} dimension */
function groupTitle(dimension) {
  const { path, effect } = dimension;
  if (effect === "grants") return path === null ? CLUSTER : sectionOf(dimension, path);
  if (effect !== "pods") return SET_ASIDE[effect];
  const section = path === null ? GENERAL : sectionOf(dimension, path);
  return section === GENERAL ? OF_PODS : `${OF_PODS}: ${section}`;
}

/**
 * The keys that it shares with other values of the same effect.
 * @param {Dimension} dimension
 * @param {string[]} path
 */
function sectionOf({ effect, member }, path) {
  if (member) return path.join(".");
  const siblings = report.dimensions.filter(
    (it) => it.effect === effect && it.path?.[0] === path[0],
  );
  if (siblings.length === 1 || path.length === 1) return GENERAL;
  const cousins = siblings.filter((it) => it.path?.[1] === path[1]);
  return path.slice(0, siblings.length > LARGEST_GROUP && cousins.length > 1 ? 2 : 1).join(".");
}

/**
 * @param {number} index
 * @param {string} title
 * @param {(dimension: number, choice: number) => void} choose
 * @returns {Control}
 */
function control(index, title, choose) {
  const { name, path, choices, member, effect } = report.dimensions[index];
  const attributes = { "aria-label": name, autocomplete: "off" };
  let input;
  if (choices.length === 2 && choices.every(({ value }) => typeof value === "boolean")) {
    const box = (input = element("input", { ...attributes, type: "checkbox", role: "switch" }));
    box.onchange = () => choose(index, Number(box.checked !== choices[0].value));
  } else {
    const options = choices.map(({ label }, at) =>
      element("option", {}, at ? label : `${label} (default)`),
    );
    const menu = (input = element("select", attributes, ...options));
    menu.onchange = () => choose(index, menu.selectedIndex);
  }
  const section = effect === "pods" ? title.replace(`${OF_PODS}: `, "") : title;
  let label = name.startsWith(`${section}.`) ? name.slice(section.length + 1) : name;
  if (member && section === path?.join(".")) label = flow(member.item);
  const parts = label.split(/(?<=\.)/).flatMap((part) => [part, element("wbr", {})]);
  const preview = element("span", { class: "preview" });
  const text = element("span", { class: "name" }, ...parts);
  return { index, input, preview, row: element("label", { title: name }, text, preview, input) };
}

/**
 * @param {HTMLElement} parent
 * @param {(dimension: number, choice: number) => void} choose
 */
function addControls(parent, choose) {
  const indices = sortedBy(report.dimensions.keys(), (index) => report.dimensions[index].name);
  const groups = grouped(indices, (index) => groupTitle(report.dimensions[index]));
  const last = [CLUSTER, OF_PODS, ...Object.values(SET_ASIDE)];
  const order = (/** @type {string} */ title) =>
    title === GENERAL ? "" : `${last.indexOf(title.split(": ")[0]) + 1}${title}`;
  if (indices.length === 0)
    parent.append(element("p", { class: "empty" }, "No value changes what this page shows."));
  return sortedBy(groups, ([title]) => order(title)).flatMap(([title, members]) => {
    const controls = members.map((index) => control(index, title, choose));
    const summary = element("summary", {}, title, element("small", {}, String(members.length)));
    const group = element("details", {}, summary, ...controls.map(({ row }) => row));
    parent.append(group);
    return controls;
  });
}

/**
 * @param {Control[]} controls
 * @param {Configuration} configuration
 */
function showConfiguration(controls, configuration) {
  const now = failureAt(configuration) ? undefined : tallyAt(configuration);
  for (const { index, row, input, preview } of controls) {
    const choice = configuration[index];
    row.classList.toggle("changed", choice > 0);
    // A change must not be out of sight.
    if (choice > 0) row.closest("details")?.toggleAttribute("open", true);
    if (input instanceof HTMLSelectElement) {
      input.selectedIndex = choice;
    } else {
      input.checked = report.dimensions[index].choices[choice].value === true;
      const flipped = configuration.with(index, 1 - choice);
      const mayFail =
        !failureAt(flipped) && failedRenderAt(flipped) && !failedRenderAt(configuration);
      preview.replaceChildren(...(mayFail ? ["may fail"] : effectOf(now, flipped)));
    }
  }
}

/**
 * @param {Control[]} controls
 * @param {State} state
 */
function filterControls(controls, { findValue: typed, view }) {
  const words = wordsOf(typed);
  for (const [group, members] of grouped(controls, ({ row }) => row.closest("details"))) {
    if (!group) continue;
    for (const { row, index } of members)
      row.hidden = !words.every((it) => report.dimensions[index].name.toLowerCase().includes(it));
    group.hidden = members.every(({ row }) => row.hidden);
    const hasChange = members.some(({ row }) => row.classList.contains("changed"));
    const { effect } = report.dimensions[members[0].index];
    group.open = typed !== "" || hasChange || OPEN_GROUPS[view].includes(effect);
  }
}
