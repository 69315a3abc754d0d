// What going over to other values would do.

/** @typedef {ReturnType<typeof tallyAt>} Tally */

/** @param {Configuration} configuration */
function tallyAt(configuration) {
  const running = workloads.filter(({ runs }) => isOn(runs, configuration));
  const held = running.flatMap((it) => it.privileges).filter((it) => isOn(it, configuration));
  return {
    grants: grantsAt(configuration),
    running: new Set(running),
    grave: new Set(held.filter(({ isGrave }) => isGrave)),
    lesser: new Set(held.filter(({ isGrave }) => !isGrave)),
    // One chain in place of another is no change.
    reached: new Set(openPaths(configuration).map(({ owner, title }) => owner + title)),
  };
}

/**
 * @param {Set<unknown>} now
 * @param {Set<unknown>} then
 * @param {string} [noun]
 */
function gainAndLoss(now, then, noun) {
  const gained = [...then].filter((it) => !now.has(it)).length;
  const lost = now.size + gained - then.size;
  const amount = (/** @type {number} */ count) => (noun ? counted(count, noun) : count);
  return [
    ...(gained > 0 ? [element("span", { class: "gain" }, `+${amount(gained)}`)] : []),
    ...(lost > 0 ? [element("span", { class: "loss" }, `−${amount(lost)}`)] : []),
  ];
}

/**
 * There is little room, so of the pods only the gravest change is told.
 * @param {Tally | undefined} now Undefined if the chart does not render.
 * @param {Configuration} flipped
 */
function effectOf(now, flipped) {
  if (failureAt(flipped)) return now ? [element("span", {}, "fails")] : [];
  if (!now) return [element("span", { class: "gain" }, "renders")];
  const then = tallyAt(flipped);
  const ofPods = [
    gainAndLoss(now.grave, then.grave, "privilege"),
    gainAndLoss(now.running, then.running, "workload"),
    gainAndLoss(now.lesser, then.lesser, "broken control"),
  ];
  const others = [
    ...(ofPods.find((it) => it.length > 0) ?? []),
    ...gainAndLoss(now.reached, then.reached, "path"),
  ];
  // A bare number is clear only while it stands alone.
  const noun = others.length > 0 ? "permission" : undefined;
  return [...gainAndLoss(now.grants, then.grants, noun), ...others];
}
