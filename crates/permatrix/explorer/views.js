// The three answers that the page gives, of which it shows one at a time.

const FINDING_VIEWS = {
  workloads: {
    findings: workloads.flatMap(({ runs, privileges }) => [runs, ...privileges]),
    cards: workloadCards,
    summary: workloadSummary,
    placeholder: "Filter by workload, control or detail",
  },
  paths: {
    findings: paths,
    cards: pathCards,
    summary: pathSummary,
    placeholder: "Filter by subject, step or target",
  },
};

/**
 * What each tab says, so that a change in another view does not go unseen.
 * @param {Configuration} configuration
 * @returns {Record<View, (HTMLElement | false)[]>}
 */
function tabCounts(configuration) {
  if (failureAt(configuration)) return { permissions: [], workloads: [], paths: [] };
  const levels = levelsAt(configuration);
  const privileged = levels.filter(({ level }) => level === "privileged").length;
  const open = openPaths(configuration).length;
  /** @type {(kind: string, text: string) => HTMLElement} */
  const tag = (kind, text) => element("span", { class: kind }, text);
  const doubt = (/** @type {boolean} */ is) => is && tag("risk high", "undecided");
  const ofRules = undecidedAt(configuration).length > 0;
  const ofPods = Boolean(report.pods?.undecided.length) || report.unread.length > 0;
  return {
    permissions: [tag("tag", `${granted(configuration).size}`), doubt(ofRules)],
    workloads: [
      tag("tag", `${levels.length}`),
      privileged > 0 && tag("risk critical", `${privileged} privileged`),
      doubt(ofPods),
    ],
    paths: [tag(open > 0 ? "risk critical" : "tag", `${open} open`), doubt(ofRules || ofPods)],
  };
}

/**
 * Why a view of findings has nothing to show.
 * @param {State} state
 */
function nothingFound({ view, search, onlyChanges, onlyRisks, configuration }) {
  const noun = view === "paths" ? "path" : "workload";
  if (report.isFiltered || search || onlyChanges || onlyRisks)
    return `No ${noun} passes the filters.`;
  if (report.pods?.undecided.length || undecidedAt(configuration).length > 0)
    return `No ${noun} was found, but what is undecided may hide some.`;
  return view === "paths"
    ? "No path to cluster-admin, a node or all secrets was found, with any of this page's values."
    : "These values run no workload.";
}
