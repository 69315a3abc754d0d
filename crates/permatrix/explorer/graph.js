// The paths as a drawing. An actor stands as many columns from the right as it has steps to go,
// so each arrow joins neighbouring columns and none passes behind a box.

const BOX = { width: 270, goalWidth: 124, head: 38, row: 19, foot: 5, gap: 14, between: 64 };
/** How many characters fit on a line of a box. */
const BOX_LETTERS = { kind: 40, name: 32, row: 40 };

/**
 * @typedef {object} Box
 * @property {string} actor
 * @property {number} distance Steps to the target.
 * @property {Map<Box, {finding: PathFinding, by: string}[]>} arrows
 * @property {PathFinding[]} findings
 * @property {number} x
 * @property {number} y
 */

/**
 * `ServiceAccount apps/web` has a kind, and `an admin of namespace apps` has none.
 * @param {string} actor
 */
function actorParts(actor) {
  const [, kind = "", name = actor] = actor.match(/^([A-Z]\w*) (.*)$/s) ?? [];
  return { kind, name };
}

/**
 * Names differ at their ends, so the middle goes.
 * @param {string} text
 * @param {number} most
 */
function shortened(text, most) {
  const letters = [...visible(text)];
  if (letters.length > most) letters.splice(most >> 1, letters.length - most + 1, "…");
  return letters.join("");
}

/**
 * A label has no room for Kubernetes' own API groups.
 * @param {string} text
 */
function withoutGroups(text) {
  return text.replace(/(?<!named \S*)\.[a-z.]+\.k8s\.io\b/g, "");
}

/** @param {PathFinding[]} findings */
function boxesOf(findings) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** @type {(actor: string, distance: number) => Box} */
  const boxFor = (actor, distance) => {
    const key = `${distance} ${actor}`;
    const empty = { arrows: new Map(), findings: [], x: 0, y: 0 };
    const box = boxes.get(key) ?? { actor, distance, ...empty };
    boxes.set(key, box);
    return box;
  };
  for (const finding of findings) {
    finding.steps.forEach(({ from, to, by }, index, { length }) => {
      const [tail, head] = [boxFor(from, length - index), boxFor(to, length - index - 1)];
      tail.arrows.set(head, [...(tail.arrows.get(head) ?? []), { finding, by }]);
      for (const box of [tail, head]) box.findings.push(finding);
    });
  }
  return [...boxes.values()];
}

/** @param {Box} box */
function boxSize({ distance, arrows }) {
  if (distance === 0) return { width: BOX.goalWidth, height: BOX.head };
  return { width: BOX.width, height: BOX.head + arrows.size * BOX.row + BOX.foot };
}

/**
 * From right to left, each box near those that it leads to, which keeps crossings few.
 * @param {Box[]} boxes
 */
function arrange(boxes) {
  const columns = [...grouped(boxes, ({ distance }) => distance)].sort(([a], [b]) => a - b);
  const mean = (/** @type {number[]} */ all) => all.reduce((sum, it) => sum + it, 0) / all.length;
  const wanted = (/** @type {Box} */ box) =>
    box.distance === 0
      ? Object.keys(TARGETS).indexOf(box.actor) * 3 * BOX.head
      : mean([...box.arrows.keys()].map(({ y }) => y));
  let height = 0;
  for (const [distance, column] of columns) {
    let y = 1;
    for (const box of column.sort((left, right) => wanted(left) - wanted(right))) {
      [box.x, box.y] = [1 + (columns.length - 1 - distance) * (BOX.width + BOX.between), y];
      y += boxSize(box).height + (distance === 0 ? 3 : 1) * BOX.gap;
      height = Math.max(height, box.y + boxSize(box).height + 1);
    }
  }
  return { width: (columns.length - 1) * (BOX.width + BOX.between) + BOX.goalWidth + 2, height };
}

/**
 * @param {PathFinding[]} findings
 * @param {State} state
 */
function openness(findings, state) {
  const open = findings.map((it) => standingOf(it, state)).filter(isHeld);
  if (open.length === 0) return "shut";
  return open.some(({ exact }) => exact) ? "live" : "live unsure";
}

/**
 * Each has a row of its own in the box, so that no labels overlap.
 * @param {Box} box
 * @param {State} state
 */
function drawnArrows(box, state) {
  const arrows = [...box.arrows].sort(([left], [right]) => left.y - right.y);
  return arrows.map(([head, all], index) => {
    const open = all.filter(({ finding }) => isOn(finding, state.configuration));
    const uses = open.length > 0 ? open : all;
    const findings = all.map(({ finding }) => finding);
    const others = new Set(uses.map(({ by }) => by)).size - 1;
    const more = others > 0 ? ` +${others}` : "";
    const [x, y] = [box.x + BOX.width, box.y + BOX.head + (index + 0.5) * BOX.row];
    const [endX, endY, bend] = [head.x - 7, head.y + BOX.head / 2, x + BOX.between / 2];
    const notes = uses.map(({ finding, by }) => {
      const word = open.length > 0 ? "open" : "closed";
      return `${by} (${word}, condition: ${conditionOf(finding).whenText})`;
    });
    const arrow = shape(
      "g",
      { class: `arrow ${openness(findings, state)}`, "data-finding": uses[0].finding.name },
      shape("title", {}, [...new Set(notes)].join("; ")),
      shape("path", { d: `M${x} ${y}C${bend} ${y} ${bend} ${endY} ${endX} ${endY}` }),
      shape("polygon", { points: `${endX},${endY - 4} ${head.x},${endY} ${endX},${endY + 4}` }),
      shape("circle", { cx: x, cy: y, r: 2.5 }),
      shape(
        "text",
        { x: x - 9, y: y + 4 },
        shortened(withoutGroups(uses[0].by), BOX_LETTERS.row - more.length) + more,
      ),
    );
    arrow.classList.toggle(
      "chosen",
      findings.some(({ name }) => name === state.selected),
    );
    return arrow;
  });
}

/**
 * @param {Box} box
 * @param {State} state
 */
function drawnBox(box, state) {
  const { x, y, distance } = box;
  const parts = actorParts(box.actor);
  const [, namespace, name = parts.name] = parts.name.match(/^([^/]+)\/(.+)$/s) ?? [];
  const kind = namespace ? `${parts.kind} in ${namespace}` : parts.kind;
  const role = distance === 0 ? "goal" : "";
  return shape(
    "g",
    { class: `box ${role} ${openness(box.findings, state)}` },
    shape("title", {}, box.actor),
    shape("rect", { x, y, ...boxSize(box), rx: distance === 0 ? BOX.head / 2 : 6 }),
    shape("text", { class: "kind", x: x + 10, y: y + 15 }, shortened(kind, BOX_LETTERS.kind)),
    shape(
      "text",
      { x: x + (distance === 0 ? BOX.goalWidth / 2 : 10), y: y + (kind ? 31 : 24) },
      shortened(name, BOX_LETTERS.name),
    ),
  );
}

/**
 * @param {PathFinding[]} findings
 * @param {State} state
 */
function pathGraph(findings, state) {
  const boxes = boxesOf(findings);
  const { width, height } = arrange(boxes);
  const open = findings.filter((it) => isOn(it, state.configuration)).length;
  const label = `A graph of ${counted(findings.length, "path")}, ${open} open. The steps follow as text.`;
  const arrows = boxes.flatMap((box) => drawnArrows(box, state));
  const drawing = shape(
    "svg",
    { role: "img", "aria-label": label, viewBox: `0 0 ${width} ${height}`, width },
    ...boxes.map((box) => drawnBox(box, state)),
    // What is drawn last lies on top.
    ...sortedBy(arrows, (it) => `${+it.classList.contains("live")}`),
  );
  // Below this it scrolls, since the text would be too small.
  drawing.style.minWidth = `${Math.round(width * 0.7)}px`;
  const key =
    "Bold arrows are open with these values, dashed ones possibly open, and faint ones closed. " +
    "Click a step for its path.";
  return element(
    "section",
    { class: "graph" },
    element("div", { tabindex: "0", role: "group", "aria-label": "The graph" }, drawing),
    element("p", { class: "faint" }, key),
  );
}
