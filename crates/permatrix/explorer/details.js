// Why one permission is granted, and what the grids cannot tell.

/** The last change names this many resources in each direction. */
const MOST_NAMED = 8;

/** @param {Line[]} lines Of one file. */
function excerpt(lines) {
  const numbers = [...grouped(lines, ({ line }) => line)].sort(([left], [right]) => left - right);
  const rows = numbers.map(([number, same]) =>
    element(
      "div",
      { class: same.every((it) => it.isGuard) ? "guard" : "" },
      element("span", {}, String(number)),
      same[0].text.replaceAll("\t", "    "),
    ),
  );
  return element("figure", {}, element("figcaption", {}, lines[0].file), ...rows);
}

/** @param {Cell} cell */
function explanation(cell) {
  const [holder, action] = [tables.holders[cell.holder], tables.actions[cell.action]];
  const grants = cell.grants.map((index) => tables.grants[index]);
  const conditions = new Set(grants.map((grant) => tables.conditions[grant.condition]));
  const lines = grants.flatMap((grant) => grant.lines).map((index) => tables.lines[index]);
  const when = [...conditions].map(({ whenText, byDefault }) =>
    element(
      "p",
      {},
      element("code", {}, whenText),
      byDefault && element("span", { class: "tag" }, "on by default"),
    ),
  );
  const risks = action.risks.map(([id, severity]) => {
    const { title, why } = report.risks[id];
    return element(
      "p",
      {},
      element("span", { class: `risk ${severity}` }, severity),
      ` ${title}. ${why}`,
    );
  });
  const facts = element(
    "div",
    {},
    element("h2", {}, describe(action), element("span", { class: "tag" }, STATES[cell.state])),
    element("p", { class: "faint" }, `${holder.kind} ${fullName(holder)}, ${reach(holder)}`),
    element("h3", {}, "When"),
    ...when,
    !cell.exact &&
      element("p", {}, "Inexact: this rests on an undecided line, and may not be granted."),
    risks.length > 0 && element("h3", {}, "Risks"),
    ...risks,
  );
  const files = [...grouped(lines, ({ file }) => file).values()];
  return [facts, element("div", { class: "sources" }, ...files.map(excerpt))];
}

/** @param {Omit<Caveat, "when">} caveat */
function caveatLine({ text, place }) {
  const words = element("code", {}, text.replace(/\s+/g, " "));
  return element("li", {}, words, place && element("span", { class: "faint" }, ` ${place}`));
}

/**
 * @param {Configuration} configuration
 * @returns {HTMLElement[]}
 */
function notices(configuration) {
  const failure = failureAt(configuration);
  if (failure) {
    const title = element("h2", {}, "The chart does not render with these values");
    return [
      element("div", { class: "notice failure" }, title, element("ul", {}, caveatLine(failure))),
    ];
  }
  const undecided = report.undecided.filter(({ when }) => holds(when, configuration));
  /** @type {[Omit<Caveat, "when">[], string, string, string][]} */
  const kinds = [
    [
      undecided,
      "undecided",
      "undecided line",
      "permissions may be missing, or not granted after all",
    ],
    [report.openInputs, "open", "open input", "users can add any permission there"],
  ];
  return kinds.flatMap(([caveats, kind, noun, meaning]) => {
    if (caveats.length === 0) return [];
    const summary = element(
      "summary",
      {},
      element("b", {}, counted(caveats.length, noun)),
      `: ${meaning}`,
    );
    return [
      element(
        "details",
        { class: `notice ${kind}` },
        summary,
        element("ul", {}, ...caveats.map(caveatLine)),
      ),
    ];
  });
}

/**
 * What the last change did, since the marks may be far down the page.
 * @param {Cell[]} cells
 */
function changeLines(cells) {
  const directions = [
    ["appeared", "gain", "+"],
    ["vanished", "loss", "−"],
  ];
  return directions.flatMap(([state, tone, sign]) => {
    const changed = cells.filter((cell) => cell.state === state);
    if (changed.length === 0) return [];
    const targets = [...new Set(changed.map((cell) => tables.actions[cell.action].target))].sort();
    const more = targets.splice(MOST_NAMED).length;
    const named = ` ${targets.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
    return [
      element(
        "span",
        { class: "change" },
        element("b", { class: tone }, `${sign}${changed.length}`),
        named,
      ),
    ];
  });
}
