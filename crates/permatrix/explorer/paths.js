// The escalation paths, as a graph and in words.

/** @type {Record<PathTarget, string>} */
const TARGETS = {
  "cluster-admin": "It may do anything, which includes the nodes and all secrets.",
  node: "It is root on a node, or has a node's credentials.",
  "all-secrets": "It reads every secret of the cluster.",
};

/**
 * @param {EscalationPath} path
 * @returns {PathFinding}
 */
function pathFinding(path) {
  const { subject, target, condition } = path;
  const steps = path.steps.map((at) => report.escalation.steps[at]);
  // A path may start from a pod that runs as the subject.
  const own = steps.slice(0, 1).filter(({ from }) => from !== subject);
  const start = own.map(({ from }) => ({
    from: subject,
    to: from,
    by: "is the account of",
    text: `${subject} is the account of ${from}`,
    lines: [],
  }));
  const isCutShort = report.escalation.cutShort.some(
    (it) => it.subject === subject && it.target === target,
  );
  const remarks = [
    TARGETS[target],
    !path.isConfirmed && "No trial render showed this path, so it rests on the analysis alone.",
    isCutShort &&
      "Further chains lead there and are left out, so turning it off may not be enough.",
  ];
  return {
    name: `${subject} reaches ${target}: ${steps.map(({ by, to }) => `${by} → ${to}`).join(", ")}`,
    title: `Reaches ${target}`,
    owner: subject,
    keywords: [...path.also, ...steps.map(({ text }) => text)].join(" "),
    remarks: remarks.filter((it) => it !== false),
    severity: "critical",
    condition,
    path,
    steps: [...start, ...steps],
    // The target is not out of reach while another chain leads there, or to more.
    alike: () =>
      report.escalation.paths.filter(
        (it) => it.subject === subject && [target, "cluster-admin"].includes(it.target),
      ),
    figures: (at) =>
      steps.map(({ text, lines }, index) =>
        linesFigure(`${index + 1}. ${text}`, isOn(path, at), lines),
      ),
  };
}

const paths = report.escalation.paths.map(pathFinding);
// Two chains may differ only in their template lines, and the address must tell them apart.
for (const same of grouped(paths, ({ name }) => name).values())
  same.slice(1).forEach((it, index) => (it.name += ` (${index + 2})`));

/** @param {Configuration} configuration */
function openPaths(configuration) {
  return paths.filter((it) => isOn(it, configuration));
}

/**
 * @param {PathFinding} finding
 * @param {State} state
 */
function pathRow(finding, state) {
  const { also, isConfirmed } = finding.path;
  const standing = standingOf(finding, state);
  const word = standing.exact ? "open" : "possibly open";
  const heading = element(
    "p",
    {},
    element("b", {}, finding.title),
    also.length > 0 && element("span", { class: "faint" }, `and so ${also.join(" and ")}`),
    isHeld(standing)
      ? element("span", { class: "risk critical" }, word)
      : element("span", { class: "tag" }, "closed"),
    !isConfirmed && element("span", { class: "tag" }, "no render showed it"),
  );
  const steps = finding.steps.map(({ text, lines }) =>
    element("li", {}, `${text} `, places(lines)),
  );
  return findingRow(finding, state, heading, element("ol", {}, ...steps));
}

/** @param {State} state */
function pathCards(state) {
  const isOpen = (/** @type {PathFinding} */ it) => isOn(it, state.configuration);
  const shown = paths.filter((it) => passes(it, state) && (isOpen(it) || !state.onlyRisks));
  if (shown.length === 0) return [];
  const openFirst = sortedBy(shown, (it) => `${+!isOpen(it)}`);
  const cards = [...grouped(openFirst, ({ owner }) => owner)].map(([subject, own]) => {
    const { kind, name } = actorParts(subject);
    const heading = element(
      "h2",
      {},
      element("span", { class: "kind" }, kind),
      element("span", {}, name),
      element("small", {}, counted(own.filter(isOpen).length, "open path")),
    );
    const rows = element("ul", {}, ...own.map((it) => pathRow(it, state)));
    return element("section", { "aria-label": subject }, heading, rows);
  });
  return [pathGraph(shown, state), ...cards];
}

/** @param {State} state */
function pathSummary(state) {
  const open = openPaths(state.configuration);
  const count = element("b", {}, counted(open.length, "open path"));
  const filtered = report.isFiltered && " within the page's filter";
  const closed = `, ${paths.length - open.length} closed`;
  return [element("span", {}, count, filtered, closed), ...findingChanges(paths, state)];
}
