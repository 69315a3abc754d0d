// What workloads and paths share: each is a finding that is on or off, with a row and details.

const FINDING_STATES = {
  held: "with these values",
  appeared: "just appeared",
  vanished: "just vanished",
  possible: "with other values",
};
/** A row names this many template lines, and the details show all. */
const MOST_PLACES = 3;

/** @param {{condition: number}} finding */
function conditionOf({ condition }) {
  return report.grounds.conditions[condition];
}

/**
 * @param {{condition: number}} finding
 * @param {Configuration} configuration
 */
function isOn(finding, configuration) {
  return holds(conditionOf(finding).when, configuration);
}

/**
 * The values before the last change, or the present ones if those did not render.
 * @param {State} state
 */
function earlier({ configuration, before }) {
  return failureAt(before) ? configuration : before;
}

/**
 * @param {{condition: number}} finding
 * @param {State} state
 * @returns {Standing}
 */
function standingOf(finding, state) {
  const { surely, exact } = conditionOf(finding);
  const [was, is] = [earlier(state), state.configuration].map((it) => isOn(finding, it));
  if (is) return { state: was ? "held" : "appeared", exact: holds(surely, state.configuration) };
  return { state: was ? "vanished" : "possible", exact };
}

/**
 * Whether the search box and "Just changed" let a finding through.
 * @param {Finding} finding
 * @param {State} state
 */
function passes(finding, state) {
  const text = `${finding.name} ${finding.keywords}`.toLowerCase();
  return (
    wordsOf(state.search).every((word) => text.includes(word)) &&
    (!state.onlyChanges || hasChanged(standingOf(finding, state)))
  );
}

/**
 * @param {Finding} finding
 * @param {Standing} standing
 */
function findingMark({ name, severity }, { state, exact }) {
  const risk = (severity === "high" || severity === "critical") && severity;
  const notes = [FINDING_STATES[state], risk && `${risk} risk`, !exact && "inexact"];
  return element("button", {
    type: "button",
    class: ["mark", state, risk, !exact && "inexact"].filter(Boolean).join(" "),
    "data-finding": name,
    "aria-label": `${name}: ${notes.filter(Boolean).join(", ")}`,
  });
}

/** @param {number[]} lines */
function places(lines) {
  const named = [...new Set(lines)].map((at) => report.grounds.lines[at]);
  named.sort((left, right) => left.file.localeCompare(right.file) || left.line - right.line);
  const more = named.splice(MOST_PLACES).length;
  const texts = named.map(({ file, line }, index) => {
    if (line === 0) return file;
    return file === named[index - 1]?.file ? `${line}` : `${file}:${line}`;
  });
  const text = texts.join(", ") + (more > 0 ? ` and ${more} more` : "");
  return element("span", { class: "places" }, text);
}

/** @param {{condition: number}} finding */
function conditionLine(finding) {
  const { whenText, isWordedExactly } = conditionOf(finding);
  return element(
    "p",
    { class: "when" },
    !isWordedExactly && element("span", { class: "tag" }, "approximate wording"),
    whenText !== "always" && "when ",
    element("code", {}, whenText),
  );
}

/**
 * @param {Finding} finding
 * @param {State} state
 * @param {(Node | string | false)[]} content
 */
function findingRow(finding, state, ...content) {
  const standing = standingOf(finding, state);
  return element(
    "li",
    { class: `finding ${isHeld(standing) ? "on" : "off"}` },
    findingMark(finding, standing),
    element("div", {}, ...content, conditionLine(finding)),
  );
}

/**
 * @param {string} caption
 * @param {boolean} isActive
 * @param {number[]} lines
 */
function linesFigure(caption, isActive, lines) {
  const files = grouped(
    lines.map((at) => report.grounds.lines[at]),
    ({ file }) => file,
  );
  return element(
    "figure",
    { class: isActive ? "active" : "idle" },
    element("figcaption", {}, caption),
    ...[...files.values()].flatMap(excerpt),
  );
}

/**
 * @param {Finding} finding
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function findingExplanation(finding, state, apply) {
  const { configuration } = state;
  const [standing, { when, surely }] = [standingOf(finding, state), conditionOf(finding)];
  const avoided = finding.alike(configuration).map((it) => conditionOf(it).when);
  const outcomes = {
    on: isHeld(standing) ? configuration : nearestOf(configuration, [surely, when]),
    off: isHeld(standing) ? nearest(configuration, { avoided }) : configuration,
  };
  const tag = element("span", { class: "tag" }, FINDING_STATES[standing.state]);
  const facts = element(
    "div",
    {},
    element("h2", {}, finding.title, tag),
    element("p", { class: "faint" }, finding.owner),
    ...finding.remarks.map((text) => element("p", {}, text)),
    ...turnOffers(outcomes, report.nodes[when] === false, configuration, apply),
    element("h3", {}, report.failures.length > 0 ? "Condition, if the chart renders" : "Condition"),
    conditionLine(finding),
    !standing.exact &&
      element("p", {}, "Inexact: this rests on an undecided line, and may not be so."),
  );
  return [facts, element("div", { class: "sources" }, ...finding.figures(configuration))];
}

/**
 * @param {Finding[]} findings
 * @param {State} state
 */
function findingChanges(findings, state) {
  return changeLines(findings.map((it) => ({ ...standingOf(it, state), label: it.title })));
}
