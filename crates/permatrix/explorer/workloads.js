// For each workload, its Pod Security level, the controls that it breaks and the accounts that it borrows.

const LEVELS = {
  privileged:
    "It breaks the baseline standard, so only a namespace that allows anything admits it.",
  baseline: "It meets the baseline standard, but not the restricted one.",
  restricted: "It meets the restricted standard.",
};

/** @param {Workload} workload */
function workloadTitle(workload) {
  return `${workload.kind} ${fullName(workload)}`;
}

/**
 * @param {Workload} workload
 * @returns {Finding}
 */
function runFinding(workload) {
  const title = workloadTitle(workload);
  return {
    name: title,
    title,
    owner: "A workload, under its usual name",
    keywords: "",
    remarks: [],
    severity: null,
    condition: workload.condition,
    alike: () => [workload],
    figures: (at) => [linesFigure("Its pods", isOn(workload, at), workload.lines)],
  };
}

/**
 * @param {Workload} workload
 * @param {Breach} breach
 * @param {PodControl} control
 * @returns {Privilege}
 */
function breachFinding(workload, breach, { title, why, level, severity }) {
  const { condition, details } = breach;
  const owner = workloadTitle(workload);
  const texts = level === "baseline" ? ` (${details.map(({ text }) => text).join(", ")})` : "";
  const siblings = workload.breaches.filter((it) => it.control === breach.control);
  return {
    name: `${title}${texts} in ${owner}`,
    title,
    owner,
    keywords: [breach.control, level, severity, ...details.map(({ text }) => text)].join(" "),
    remarks: [`${why} This breaks the control ${breach.control} of the ${level} standard.`],
    severity,
    condition,
    details,
    isGrave: level === "baseline",
    // A host path is not off if another takes its place.
    alike: (at) => siblings.filter((it) => it === breach || !isOn(it, at)),
    figures: (at) => details.map((it) => linesFigure(it.text, holds(it.when, at), it.lines)),
  };
}

/**
 * @param {Workload} workload
 * @param {Loan} loan
 * @returns {Privilege}
 */
function loanFinding(workload, loan) {
  const { account, reason, hasOtherNames, condition, lines } = loan;
  const [title, owner] = [`Borrows an account: ${reason}`, workloadTitle(workload)];
  const text = account + (hasOtherNames ? ", or as the values name it" : "");
  return {
    name: `${title} (${account}) in ${owner}`,
    title,
    owner,
    keywords: "borrowed",
    remarks: ["The account may have permissions that no role of this chart shows."],
    severity: null,
    condition,
    details: [{ text, when: conditionOf(loan).when, lines }],
    isGrave: true,
    alike: () => [loan],
    figures: (at) => [linesFigure(text, isOn(loan, at), lines)],
  };
}

const workloads = (report.pods?.workloads ?? []).map((workload) => ({
  workload,
  runs: runFinding(workload),
  privileges: [
    ...workload.breaches.flatMap((breach) => {
      const control = report.pods?.controls[breach.control];
      return control ? [breachFinding(workload, breach, control)] : [];
    }),
    ...workload.borrowed.map((loan) => loanFinding(workload, loan)),
  ],
}));

/**
 * What may be privileged counts as that.
 * @param {Workload} workload
 * @param {Configuration} configuration
 * @returns {{level: keyof LEVELS, exact: boolean}}
 */
function levelAt({ privileged, unrestricted }, configuration) {
  if (holds(privileged.when, configuration))
    return { level: "privileged", exact: holds(privileged.surely, configuration) };
  if (holds(unrestricted.when, configuration))
    return { level: "baseline", exact: holds(unrestricted.surely, configuration) };
  return { level: "restricted", exact: true };
}

/** @param {Configuration} configuration */
function levelsAt(configuration) {
  const running = workloads.filter(({ runs }) => isOn(runs, configuration));
  return running.map(({ workload }) => levelAt(workload, configuration));
}

/**
 * @param {Workload} workload
 * @param {State} state
 */
function levelTags(workload, state) {
  if (!isOn(workload, state.configuration))
    return [element("span", { class: "tag" }, "runs with other values")];
  const { level, exact } = levelAt(workload, state.configuration);
  const was = isOn(workload, earlier(state)) ? levelAt(workload, earlier(state)).level : level;
  const attributes = { class: `level ${level}${exact ? "" : " inexact"}`, title: LEVELS[level] };
  return [
    element("span", attributes, exact ? level : `possibly ${level}`),
    was !== level && element("span", { class: "tag" }, `was ${was}`),
  ];
}

/**
 * @param {Privilege} privilege
 * @param {State} state
 */
function privilegeRow(privilege, state) {
  const present = privilege.details.filter(({ when }) => holds(when, state.configuration));
  const details = present.length > 0 ? present : privilege.details;
  const heading = element(
    "p",
    {},
    element("b", {}, privilege.title),
    ...details.map(({ text }) => text && element("code", { class: "detail" }, text)),
    places(details.flatMap(({ lines }) => lines)),
  );
  return findingRow(privilege, state, heading);
}

/** The workloads whose restricted controls the reader has unfolded. */
const unfolded = new Set();

/**
 * @param {Workload} workload
 * @param {Privilege[]} privileges
 * @param {State} state
 */
function restrictedList(workload, privileges, state) {
  const broken = privileges.filter((it) => isOn(it, state.configuration)).length;
  const others = privileges.length - broken;
  const words = `Breaks ${counted(broken, "control")} of the restricted standard`;
  const summary = element("summary", {}, words, others > 0 && `, and ${others} with other values`);
  const rows = privileges.map((it) => privilegeRow(it, state));
  const list = element("details", {}, summary, element("ul", {}, ...rows));
  list.open =
    unfolded.has(workload) ||
    state.onlyChanges ||
    privileges.some(({ name }) => name === state.selected);
  summary.onclick = () => unfolded[list.open ? "delete" : "add"](workload);
  return list;
}

/**
 * The gravest level at the starting values comes first, so that a change moves nothing.
 * @param {State} state
 */
function workloadCards(state) {
  const isShown = (/** @type {Finding} */ it) =>
    passes(it, state) && (state.showPossible || standingOf(it, state).state !== "possible");
  const order = (/** @type {Workload} */ it) =>
    isOn(it, report.start) ? Object.keys(LEVELS).indexOf(levelAt(it, report.start).level) : 3;
  return sortedBy(workloads, (it) => `${order(it.workload)}`).flatMap((entry) => {
    const { workload, runs } = entry;
    const shown = entry.privileges.filter((it) => isShown(it) && (it.isGrave || !state.onlyRisks));
    if (shown.length === 0 && (state.onlyRisks || !isShown(runs))) return [];
    const [grave, lesser] = [true, false].map((is) => shown.filter((it) => it.isGrave === is));
    const heading = element(
      "h2",
      {},
      findingMark(runs, standingOf(runs, state)),
      element("span", { class: "kind" }, workload.kind),
      element("span", {}, fullName(workload)),
      ...levelTags(workload, state),
    );
    return element(
      "section",
      { class: "workload", "aria-label": runs.name },
      heading,
      conditionOf(runs).whenText !== "always" && conditionLine(runs),
      grave.length > 0 && element("ul", {}, ...grave.map((it) => privilegeRow(it, state))),
      lesser.length > 0 && restrictedList(workload, lesser, state),
    );
  });
}

/** @param {State} state */
function workloadSummary(state) {
  const levels = levelsAt(state.configuration);
  const parts = Object.keys(LEVELS).flatMap((level) => {
    const count = levels.filter((it) => it.level === level).length;
    return count > 0 ? [`, ${count} ${level}`] : [];
  });
  const count = element("b", {}, counted(levels.length, "workload"));
  const filtered = report.isFiltered && " within the page's filter";
  const all = workloads.flatMap(({ runs, privileges }) => [runs, ...privileges]);
  return [element("span", {}, count, filtered, ...parts), ...findingChanges(all, state)];
}
