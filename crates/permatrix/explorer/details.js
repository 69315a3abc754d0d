// Why one permission is granted, how to turn it on and off, and what the last change did.

/** The last change names this many resources in each direction. */
const MOST_NAMED = 8;

/** @param {Line[]} lines Of one file. */
function excerpt(lines) {
  const numbers = [...grouped(lines, ({ line }) => line)].sort(([left], [right]) => left - right);
  const rows = numbers.map(([number, same]) =>
    element(
      "div",
      { class: same.some(({ part }) => part === "rule") ? "" : "guard" },
      element("span", { class: "number" }, String(number)),
      same[0].text.replaceAll("\t", "    "),
      same.some(({ part }) => part === "else") &&
        element("span", { class: "tag else" }, "must be false: the rule is in its else"),
    ),
  );
  return [element("p", { class: "file" }, lines[0].file), ...rows];
}

/**
 * One figure for each rule, with those that grant it now first.
 * @param {Cell} cell
 * @param {Configuration} configuration
 */
function sources(cell, configuration) {
  const rules = cell.grants.flatMap((at) => tables.grants[at].rules).map((at) => tables.rules[at]);
  const figures = [...grouped(rules, ({ lines }) => lines.join()).values()].map((same) => {
    const isActive = isHeld(cell) && same.some(({ when }) => holds(when, configuration));
    const lines = same[0].lines.map((index) => tables.lines[index]);
    const active = cell.exact ? "Grants it with these values" : "May grant it with these values";
    return element(
      "figure",
      { class: isActive ? "active" : "idle" },
      element("figcaption", {}, isActive ? active : "Grants it with other values"),
      ...[...grouped(lines, ({ file }) => file).values()].flatMap(excerpt),
    );
  });
  return element("div", { class: "sources" }, ...sortedBy(figures, (it) => it.className));
}

/**
 * Such as two names that are the same, where the menus have only different ones.
 * @param {Cell} cell
 */
function needsOtherValues(cell) {
  const conditions = cell.grants.map((grant) => tables.conditions[tables.grants[grant].condition]);
  return conditions.every(({ when }) => report.nodes[when] === false);
}

/**
 * @param {Cell} cell
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function turnButtons(cell, state, apply) {
  const { configuration } = state;
  const outcomes = { on: turnedOn(cell, state), off: turnedOff(cell, configuration) };
  return turnOffers(outcomes, needsOtherValues(cell), configuration, apply);
}

/**
 * @param {{on: Outcome, off: Outcome}} outcomes
 * @param {boolean} isOutOfReach Whether it takes values that the page does not offer.
 * @param {Configuration} configuration
 * @param {(configuration: Configuration) => void} apply
 */
function turnOffers(outcomes, isOutOfReach, configuration, apply) {
  return Object.entries(outcomes).map(([way, outcome]) => {
    const label = `Turn ${way}`;
    if (Array.isArray(outcome) && differences(configuration, outcome).length > 0)
      return proposal(label, configuration, outcome, apply);
    let words = `It is ${way}.`;
    if (outcome === "gave up") words = "The search for such values took too long.";
    if (outcome === "impossible")
      words = `None of the values on this page turns it ${way} in a chart that renders.`;
    if (way === "on" && isOutOfReach)
      words = "It takes values that this page does not offer. Its condition says which.";
    return offer(label, undefined, element("p", { class: "faint" }, words));
  });
}

/**
 * @param {Cell} cell
 * @param {State} state
 * @param {(configuration: Configuration) => void} apply
 */
function explanation(cell, state, apply) {
  const [holder, action] = [tables.holders[cell.holder], tables.actions[cell.action]];
  const grants = cell.grants.map((index) => tables.grants[index]);
  const conditions = new Set(grants.map((grant) => tables.conditions[grant.condition]));
  const when = [...conditions].map(({ whenText, byDefault, isWordedExactly }) =>
    element(
      "p",
      {},
      element("code", {}, whenText),
      byDefault && element("span", { class: "tag" }, "on by default"),
      !isWordedExactly && element("span", { class: "tag" }, "approximate wording"),
    ),
  );
  const held = [...granted(state.configuration).values()];
  const wider = held.filter((it) => keyOf(it) !== keyOf(cell) && covers(it, cell));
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
    element("p", { class: "faint" }, holderTitle(holder)),
    ...turnButtons(cell, state, apply),
    element("h3", {}, report.failures.length > 0 ? "When, if the chart renders" : "When"),
    ...when,
    !cell.exact &&
      element("p", {}, "Inexact: this rests on an undecided line, and may not be granted."),
    wider.length > 0 && element("h3", {}, "Also allowed now by"),
    ...wider.map((it) => element("p", {}, cellName(it))),
    risks.length > 0 && element("h3", {}, "Risks"),
    ...risks,
  );
  return [facts, sources(cell, state.configuration)];
}

/**
 * @param {Cell[]} cells
 * @param {Configuration} configuration
 */
function summary(cells, configuration) {
  const held = cells.filter(isHeld);
  const risky = held.filter((cell) => markedRisk(tables.actions[cell.action]));
  const count = element("b", {}, counted(held.length, "permission"));
  const filtered = report.isFiltered && " within the page's filter";
  const outside = bindsOutsideRole(configuration) && ", besides outside roles";
  const total = element("span", {}, count, filtered, `, ${risky.length} risky`, outside);
  const labelled = cells
    .filter(hasChanged)
    .map((it) => ({ ...it, label: tables.actions[it.action].target }));
  return [total, ...changeLines(labelled)];
}

/**
 * What the last change did, since the marks may be far down the page.
 * @param {(Standing & {label: string})[]} cells
 */
function changeLines(cells) {
  const directions = [
    ["appeared", "gain", "+"],
    ["vanished", "loss", "−"],
  ];
  return directions.flatMap(([state, tone, sign]) => {
    const changed = cells.filter((cell) => cell.state === state);
    if (changed.length === 0) return [];
    const targets = [...new Set(changed.map(({ label }) => label))].sort();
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
