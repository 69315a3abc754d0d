// The page's state as the part of its address after `#`.
//
// It goes by names and values rather than by positions, so a link still works on a later page of the chart.

/** What each dimension is called there. A value may have the name of something else, such as `upgrade`. */
const addressNames = report.dimensions.map(({ name }, index) => {
  const earlier = report.dimensions.slice(0, index).filter((it) => it.name === name).length;
  return earlier === 0 ? name : `${name}~${earlier}`;
});
const TEXTS = /** @type {const} */ (["search", "findValue", "selected"]);
const VIEWS = /** @type {const} */ (["permissions", "workloads", "paths"]);
const CHECKBOXES = /** @type {const} */ (["onlyChanges", "onlyRisks", "showPossible"]);
const FLAGS = /** @type {const} */ ([...CHECKBOXES, "asCommand", "onValues"]);

/**
 * The default is empty, since it may be a value that was passed.
 * @param {number} dimension
 * @param {number} choice
 */
function spelling(dimension, choice) {
  return choice === 0 ? "" : flow(report.dimensions[dimension].choices[choice].value ?? null);
}

/** @param {State} state */
function addressOf(state) {
  const address = new URLSearchParams();
  /** @type {(prefix: string, from: Configuration, to: Configuration) => void} */
  const add = (prefix, from, to) => {
    for (const at of differences(from, to))
      address.set(prefix + addressNames[at], spelling(at, to[at]));
  };
  add("set.", report.start, state.configuration);
  add("was.", state.configuration, state.before);
  if (state.view !== "permissions") address.set("view", state.view);
  for (const name of TEXTS) if (state[name]) address.set(name, state[name]);
  for (const name of FLAGS) if (state[name]) address.set(name, "1");
  return `#${address}`;
}

/**
 * @param {string} hash
 * @returns {State}
 */
function stateAt(hash) {
  const address = new URLSearchParams(hash.slice(1));
  /** @type {string[]} */
  const unknown = [];
  /** @type {(prefix: string, from: Configuration) => Configuration} */
  const read = (prefix, from) => {
    const configuration = [...from];
    for (const [key, value] of [...address].filter(([key]) => key.startsWith(prefix))) {
      const at = addressNames.indexOf(key.slice(prefix.length));
      const choices = report.dimensions[at]?.choices ?? [];
      const choice = choices.findIndex((_, it) => spelling(at, it) === value);
      if (choice >= 0) configuration[at] = choice;
      else if (prefix === "set.") unknown.push(`${key.slice(prefix.length)}: ${value}`);
    }
    return configuration;
  };
  const configuration = read("set.", report.start);
  return /** @type {State} */ ({
    configuration,
    before: read("was.", configuration),
    unknown,
    view: VIEWS.find((it) => report.pods && it === address.get("view")) ?? "permissions",
    ...Object.fromEntries(TEXTS.map((name) => [name, address.get(name) ?? ""])),
    ...Object.fromEntries(FLAGS.map((name) => [name, address.has(name)])),
  });
}
