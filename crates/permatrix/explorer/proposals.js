// A button that changes the values, beside what it would change.

/**
 * @param {Configuration} configuration
 * @param {number[]} dimensions
 */
function settings(configuration, dimensions) {
  return sortedBy(dimensions, (at) => report.dimensions[at].name).map((at) => {
    const { name, choices } = report.dimensions[at];
    return element("code", { class: "setting" }, `${name}: ${choices[configuration[at]].label}`);
  });
}

/**
 * @param {string} label
 * @param {(() => void) | undefined} act Without it the button is disabled.
 * @param {(Node | string | false)[]} words
 */
function offer(label, act, ...words) {
  const button = element("button", { type: "button", ...(!act && { disabled: "" }) }, label);
  button.onclick = act ?? null;
  return element("div", { class: "offer" }, button, element("div", {}, ...words));
}

/**
 * @param {string} label
 * @param {Configuration} from
 * @param {Configuration} to
 * @param {(configuration: Configuration) => void} apply
 */
function proposal(label, from, to, apply) {
  const changed = differences(from, to);
  const renders = !failureAt(from);
  // A condition is worded for a chart that renders, so it does not name these.
  const needed = changed.filter((at) => renders && failureAt(to.with(at, from[at])));
  const chief = changed.filter((at) => !needed.includes(at));
  const [first, also] = chief.length > 0 ? [chief, needed] : [needed, []];
  return offer(
    label,
    () => apply(to),
    element(
      "p",
      {},
      ...settings(to, first),
      renders && element("span", { class: "preview" }, ...effectOf(tallyAt(from), to)),
    ),
    Boolean(failedRenderAt(to)) &&
      element("p", { class: "loss" }, "The chart probably does not render with this."),
    also.length > 0 &&
      element(
        "p",
        { class: "also" },
        "Also needed, or it does not render: ",
        ...settings(to, also),
      ),
  );
}
