// What the grids cannot tell.

/** @param {Omit<Caveat, "when">} caveat */
function caveatLine({ text, place }) {
  const words = element("code", {}, text.replace(/\s+/g, " "));
  return element("li", {}, words, place && element("span", { class: "faint" }, ` ${place}`));
}

/** @param {string} text */
function message(text) {
  const lines = text.replaceAll("\t", "    ").trim().split(/\r?\n/);
  return element(
    "div",
    { class: "reason" },
    ...lines.map((line) => element("div", {}, line || " ")),
  );
}

/**
 * @param {Failure} failure
 * @param {Configuration} configuration
 */
function reason({ parts, places, isExample }, configuration) {
  const present = parts.filter(({ when }) => holds(when, configuration));
  const caller = places.length > 1 ? `, included from ${places.at(-1)}` : "";
  return [
    message(present.map(({ text }) => text).join("")),
    places.length > 0 && element("p", { class: "faint" }, places[0] + caller),
    isExample &&
      element("p", {}, "This message depends on the values, and Helm's may differ for these."),
  ];
}

/**
 * @param {Failure} failure
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function failureNotice(failure, { configuration, before }, apply) {
  const mended = nearest(configuration, { keepsChoices: true });
  const ways = [];
  if (Array.isArray(mended)) {
    const chosen = differences(report.start, configuration);
    const undone = chosen.filter((at) => mended[at] !== configuration[at]);
    if (undone.length > 0) {
      const rest = chosen.length > undone.length ? " together with your other choices" : "";
      const words = [...settings(configuration, undone), `${rest}, whatever else is set here.`];
      ways.push(element("p", { class: "never" }, "It never renders with ", ...words));
    }
    if (differences(mended, before).length > 0)
      ways.push(proposal("Make it render", configuration, mended, apply));
  }
  if (!failureAt(before)) ways.push(proposal("Go back", configuration, before, apply));
  const title =
    mended === "impossible"
      ? "The chart never renders, whichever of this page's values are set"
      : "The chart does not render with these values";
  return element(
    "div",
    { class: "notice failure" },
    element("h2", {}, title),
    ...reason(failure, configuration),
    ...ways,
  );
}

/**
 * @param {Report["outsideRoles"][number]} binding
 * @param {HTMLElement[]} more
 */
function outsideLine({ role, holder, place }, ...more) {
  const where = element("span", { class: "faint" }, `${place} `);
  return element(
    "li",
    {},
    element("code", {}, role),
    ` for ${holderTitle(holder)} `,
    where,
    ...more,
  );
}

/**
 * The grids stay, since the other values may avert it.
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function failedRenderNotices({ configuration, before }, apply) {
  const failed = failedRenderAt(configuration);
  if (!failed) return [];
  const changed = differences(report.start, configuration);
  const causes = changed.filter(
    (at) => !holds(failed.when, configuration.with(at, report.start[at])),
  );
  const words =
    causes.length > 0
      ? ["This was the error of a render with ", ...settings(configuration, causes)]
      : ["This was the error at the page's starting values, so the chart may never render."];
  const hasWayBack = !failureAt(before) && !failedRenderAt(before);
  const avoided = report.failedRenders.map(({ when }) => when);
  const way = hasWayBack ? before : search(configuration, { avoided, keepsChoices: true });
  return [
    element(
      "div",
      { class: "notice failure" },
      element("h2", {}, "The chart probably does not render with these values"),
      message(failed.text),
      element("p", {}, ...words),
      Array.isArray(way) &&
        proposal(hasWayBack ? "Go back" : "Avoid it", configuration, way, apply),
    ),
  ];
}

/** @param {Configuration} configuration */
function startNotices(configuration) {
  const defaults = report.start.map(() => 0);
  const assumed = settings(report.start, differences(defaults, report.start));
  if (assumed.length === 0 || differences(report.start, configuration).length > 0) return [];
  const words = "The chart does not render at its defaults, so this page starts from ";
  return [element("p", { class: "notice start" }, words, ...assumed)];
}

/**
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function outsideNotice({ configuration, showPossible, view }, apply) {
  const lines = [...grouped(report.outsideRoles, ({ place }) => place).values()];
  const items = lines.flatMap((names) => {
    const boundIn = (/** @type {Configuration} */ values) =>
      names.filter(({ when }) => holds(when, values));
    const bound = boundIn(configuration);
    if (bound.length > 0 || !showPossible) return bound.map((it) => outsideLine(it));
    const conditions = names.map(({ when }) => when);
    const on = nearestOf(configuration, conditions);
    const tag = element("span", { class: "tag" }, "with other values");
    if (!Array.isArray(on)) return [outsideLine(names[0], tag)];
    return [outsideLine(boundIn(on)[0], tag, proposal("Turn on", configuration, on, apply))];
  });
  const lack = view === "paths" ? "no path uses" : "the grids lack";
  const meaning = `bound here but defined elsewhere, so ${lack} those rules`;
  return listNotice("outside", "outside role", meaning, items);
}

/**
 * @param {string} kind
 * @param {string} noun
 * @param {string} meaning
 * @param {HTMLElement[]} items
 */
function listNotice(kind, noun, meaning, items) {
  if (items.length === 0) return [];
  const count = element("b", {}, counted(items.length, noun));
  const summary = element("summary", {}, count, `: ${meaning}`);
  const notice = element(
    "details",
    { class: `notice ${kind}` },
    summary,
    element("ul", {}, ...items),
  );
  notice.open = kind === "outside" || kind === "stale";
  return [notice];
}

/**
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function permissionNotices(state, apply) {
  const andPaths = state.view === "paths" ? ", and paths with them" : "";
  return [
    ...listNotice(
      "undecided",
      "undecided line",
      `permissions may be missing, or not granted after all${andPaths}`,
      undecidedAt(state.configuration).map(caveatLine),
    ),
    ...listNotice(
      "open",
      "open input",
      "users can add any permission there",
      report.openInputs.map(caveatLine),
    ),
    ...outsideNotice(state, apply),
  ];
}

/** What was not read may hold workloads as well as roles. */
function unreadNotice() {
  const meaning = "workloads in there are missing";
  return listNotice("undecided", "unread part", meaning, report.unread.map(caveatLine));
}

function podNotices() {
  const { undecided = [], openInputs = [] } = report.pods ?? {};
  const lines = undecided.map((it) => {
    const line = caveatLine(it);
    if (it.whenText !== "always")
      line.append(
        element(
          "details",
          {},
          element("summary", {}, "Only with some values"),
          element("code", {}, it.whenText),
        ),
      );
    return line;
  });
  return [
    ...listNotice(
      "undecided",
      "undecided line",
      "workloads or their privileges may be missing, or not there after all",
      lines,
    ),
    ...listNotice(
      "open",
      "open input",
      "users can give pods more privileges there",
      openInputs.map(caveatLine),
    ),
  ];
}

function cutShortNotice() {
  const lines = report.escalation.cutShort.map(({ subject, target }) =>
    element("li", {}, `${subject} to ${target}`),
  );
  const meaning = "further chains are left out, and may be open where those shown are closed";
  return listNotice("undecided", "shortened list", meaning, lines);
}

/**
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 * @returns {HTMLElement[]}
 */
function notices(state, apply) {
  const stale = listNotice(
    "stale",
    "ignored setting",
    "the address has values that this page does not offer",
    state.unknown.map((text) => caveatLine({ text, place: null })),
  );
  const failure = failureAt(state.configuration);
  if (failure) return [...stale, failureNotice(failure, state, apply)];
  return [
    ...stale,
    ...failedRenderNotices(state, apply),
    ...startNotices(state.configuration),
    ...(state.view === "paths" ? cutShortNotice() : []),
    ...(state.view === "workloads" ? unreadNotice() : permissionNotices(state, apply)),
    ...(state.view === "permissions" ? [] : podNotices()),
  ];
}
