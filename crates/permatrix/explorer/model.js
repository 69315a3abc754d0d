// What a configuration grants. The page's scripts are joined into one, and so share their names.

/** @type {Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const { tables } = report;

/**
 * @param {number} when
 * @param {Configuration} configuration
 */
function holds(when, configuration) {
  let node = report.nodes[when];
  while (typeof node !== "boolean") node = report.nodes[node.next[configuration[node.dimension]]];
  return node;
}

/**
 * @param {Configuration} from
 * @param {Configuration} to
 */
function differences(from, to) {
  return [...to.keys()].filter((dimension) => from[dimension] !== to[dimension]);
}

/** @param {Configuration} configuration */
function failureAt(configuration) {
  return report.failures.find((failure) => holds(failure.when, configuration));
}

/** @param {Configuration} configuration */
function failedRenderAt(configuration) {
  return report.failedRenders.find(({ when }) => holds(when, configuration));
}

/** @param {Configuration} configuration */
function bindsOutsideRole(configuration) {
  return report.outsideRoles.some(({ when }) => holds(when, configuration));
}

/** @param {Configuration} configuration */
function undecidedAt(configuration) {
  return [...report.undecided.filter(({ when }) => holds(when, configuration)), ...report.unread];
}

/** @param {Permission} permission */
function keyOf({ holder, action }) {
  return holder * tables.actions.length + action;
}

/**
 * @param {Configuration} configuration
 * @returns {Cells}
 */
function granted(configuration) {
  /** @type {Cells} */
  const cells = new Map();
  for (const bundle of tables.bundles.filter(({ when }) => holds(when, configuration))) {
    const [holder, exact] = [bundle.holder, holds(bundle.surely, configuration)];
    for (const [action, grant] of bundle.cells.map((index) => tables.cells[index])) {
      const key = keyOf({ holder, action });
      const cell = cells.get(key) ?? { holder, action, grants: [], exact, state: "held" };
      cell.grants.push(grant);
      cell.exact ||= exact;
      cells.set(key, cell);
    }
  }
  return cells;
}

/**
 * What is granted whatever things are called, as indices of grants.
 * @param {Configuration} configuration
 */
function grantsAt(configuration) {
  /** @type {Set<number>} */
  const grants = new Set();
  for (const bundle of tables.bundles) {
    if (!holds(bundle.when, configuration)) continue;
    for (const cell of bundle.cells) grants.add(tables.cells[cell][1]);
  }
  return grants;
}

/**
 * All that there is to show: what is held, what was held before, and what could be.
 * @param {Cells} before
 * @param {Cells} now
 * @returns {Cells}
 */
function compared(before, now) {
  /** @type {Cells} */
  const cells = new Map();
  const shown = new Set([...before.values(), ...now.values()].flatMap((cell) => cell.grants));
  tables.grants.forEach(({ holder, action, condition }, grant) => {
    if (shown.has(grant)) return;
    const { exact } = tables.conditions[condition];
    cells.set(keyOf({ holder, action }), {
      holder,
      action,
      grants: [grant],
      exact,
      state: "possible",
    });
  });
  before.forEach((cell, key) => cells.set(key, { ...cell, state: "vanished" }));
  now.forEach((cell, key) =>
    cells.set(key, { ...cell, state: before.has(key) ? "held" : "appeared" }),
  );
  return cells;
}

/** @param {Standing} cell */
function isHeld(cell) {
  return cell.state === "held" || cell.state === "appeared";
}

/** @param {Standing} cell */
function hasChanged(cell) {
  return cell.state === "appeared" || cell.state === "vanished";
}

/**
 * The worst risk, if it is worth a mark.
 * @param {Action} action
 */
function markedRisk(action) {
  return action.risks.find(([, severity]) => severity === "high" || severity === "critical");
}

/** @param {Holder} holder */
function isUnbound(holder) {
  return holder.kind === "Role" || holder.kind === "ClusterRole";
}

/** @param {{namespace: string | null, name: string}} holder */
function fullName({ namespace, name }) {
  return namespace === null ? name : `${namespace}/${name}`;
}

/** @param {Holder} holder */
function reach(holder) {
  if (isUnbound(holder)) return "not bound";
  return holder.scope === null ? "cluster-wide" : `in namespace ${holder.scope}`;
}

/** @param {Holder} holder */
function holderTitle(holder) {
  return `${holder.kind} ${fullName(holder)}, ${reach(holder)}`;
}

/**
 * As kubectl spells it: `deployments.apps/scale`.
 * @param {Target} target
 */
function qualified({ group, target }) {
  return group ? target.replace(/(?=\/)|$/, () => `.${group}`) : target;
}

/** @param {Action} action */
function describe(action) {
  const named = action.name === null ? "" : ` named ${action.name || '""'}`;
  return `${action.verb} ${qualified(action)}${named}`;
}

/**
 * What the address calls a permission.
 * @param {Permission} permission
 */
function cellName({ holder, action }) {
  const { via } = tables.actions[action];
  const words = [describe(tables.actions[action]), via && `via ${via}`];
  return [...words, "for", holderTitle(tables.holders[holder])].filter(Boolean).join(" ");
}
