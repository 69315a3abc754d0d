import assert from "node:assert/strict";
import { test } from "node:test";

import { button, inRepository, rendered, testChart, text, withPage } from "./harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

const AGENT = inRepository("charts-testdata/node-agent");
const DOUBTFUL = testChart("doubtful");
const STEPS = 5;

/**
 * @param {string[]} args
 * @param {View} view
 * @param {(page: Page) => Promise<void>} use
 */
function withView(args, view, use) {
  return withPage(args, async (page) => {
    await page.click(`#view-${view}`);
    await use(page);
  });
}

/**
 * @param {Page} page
 * @param {string} name
 */
function card(page, name) {
  return page.locator(`#findings section[aria-label$="/${name}"]`);
}

/**
 * @param {Page} page
 * @param {string} name
 */
function flip(page, name) {
  return page.getByRole("switch", { name, exact: true }).click();
}

/**
 * Without names, since the page keeps the usual ones.
 * @param {Page} page
 */
async function levelsAndTargets(page) {
  await page.click("#view-workloads");
  const levels = await page.locator(".workload .level").allTextContents();
  const breaches = await page.locator(".workload .finding.on b").allTextContents();
  await page.click("#view-paths");
  const reached = await page.locator("#findings .finding.on b").allTextContents();
  const isAdmin = reached.includes("Reaches cluster-admin");
  return {
    levels: levels.sort(),
    breaches: [...new Set(breaches)].sort(),
    reached: isAdmin ? "cluster-admin" : [...new Set(reached)].sort(),
  };
}

for (const chart of process.env.CHARTS?.split(" ") ?? [AGENT]) {
  test(`the workloads and paths of ${chart} are those of what Helm prints`, () =>
    withView([chart], "paths", async (page) => {
      let seed = 11;
      const random = (/** @type {number} */ below) => (seed = (seed * 48271) % 2147483647) % below;
      for (let step = 0; step < STEPS; step++) {
        const switches = await page
          .locator("#controls label:visible", { hasText: /privilege|workload|path/ })
          .filter({ has: page.locator(".gain, .loss") })
          .all();
        await switches[random(switches.length)].click();
        const { command, namespace, stdout } = await rendered(page);
        const expected = await levelsAndTargets(page);
        const compare = async (/** @type {Page} */ plain) =>
          assert.deepEqual(await levelsAndTargets(plain), expected, command);
        await withPage(["-", "-n", namespace], compare, stdout);
      }
    }));
}

test("a workload's level and breaches follow the values", () =>
  withView([AGENT], "workloads", async (page) => {
    const agent = card(page, "agent");
    assert.equal(await agent.locator(".level").textContent(), "restricted");
    assert.equal(await agent.locator(".finding").count(), 0);
    assert.equal(await text(page, 'label[title="agent.tracing"] .preview'), "+1 privilege+1 path");

    await flip(page, "agent.tracing");
    assert.match(await agent.locator("h2").innerText(), /privileged\s+was restricted/);
    const row = await agent.locator(".finding:visible").innerText();
    assert.match(row, /privileged container\s.*\s+templates\/agent.yaml:23\s+when agent.tracing/);
    assert.match(await text(page, "#view-workloads"), /1 privileged/);
    await agent.getByText("Breaks 4 controls of the restricted standard").click();
    await flip(page, "agent.logs.enabled");
    assert.equal(await agent.locator(".finding:visible").count(), 7);
    assert.match(await text(page, ".finding:has(.appeared)"), /path of the node\/var\/log/);
  }));

test("a privilege that is off can be found, turned on and linked to", () =>
  withView([AGENT], "workloads", async (page) => {
    await page.getByLabel("Add what other values grant").check();
    await page.getByLabel(/\(\/var\/log\).*with other values/).press("Enter");
    assert.match(await text(page, "#details figure"), /path: {{ .Values.agent.logs.path/);
    await button(page, "Turn on").click();
    assert.match(await text(page, "#yaml"), /\nagent:\n {2}logs:\n {4}enabled: true\n$/);

    const before = await text(page, "main");
    await page.reload();
    assert.equal(await text(page, "main"), before);
    await button(page, "Turn off").click();
    assert.equal(await card(page, "agent").locator(".level").textContent(), "restricted");
    await page.keyboard.press("Escape");
    assert.match((await page.locator(":focus").getAttribute("aria-label")) ?? "", /just vanished/);
  }));

test("a borrowed account has its reason, and the pods' open inputs are named", () =>
  withView([AGENT], "workloads", async (page) => {
    const row = await card(page, "register").locator(".finding:visible").innerText();
    assert.match(row, /not created by the chart\s+ServiceAccount default\/installer/);
    assert.match(await text(page, ".notice.open"), /agent.extraVolumes templates\/agent.yaml/);
  }));

test("paths open and close with the values, in the graph and in words", () =>
  withView([AGENT], "paths", async (page) => {
    const toAdmin = card(page, "scheduler").locator(".finding", {
      hasText: "Reaches cluster-admin",
    });
    assert.match(await toAdmin.innerText(), /closed.*when .*upgrader.enabled/s);
    assert.equal(await text(page, ".goal.live text:last-child"), "node");

    await flip(page, "upgrader.enabled");
    assert.match(
      await toAdmin.innerText(),
      /open.*runs a pod as ServiceAccount default\/upgrader/s,
    );
    assert.match(await text(page, ".goal.live"), /cluster-admin/);
    assert.match((await page.locator("svg").getAttribute("aria-label")) ?? "", /3 open/);
    assert.equal(await card(page, "upgrader").locator(".finding").count(), 1);
    assert.match(await card(page, "upgrader").innerText(), /and so node and all-secrets/);

    await page.locator(".arrow.live text", { hasText: "create pods" }).first().click();
    await button(page, "Turn off").click();
    assert.equal(await toAdmin.locator(".vanished").count(), 1);
  }));

test("the values of pods have groups of their own, which open with their view", () =>
  withPage([AGENT], async (page) => {
    const tracing = page.getByLabel("agent.tracing");
    assert.ok(await tracing.isHidden());
    await page.click("#view-workloads");
    assert.ok(await tracing.isVisible());
    assert.match(await text(page, "#controls details[open] summary"), /^Pods\d\nPods: agent\d$/);
  }));

test("--subject narrows workloads and paths, and --verb leaves them out", async () => {
  await withView([AGENT, "--subject", "agent"], "workloads", async (page) => {
    assert.equal(await text(page, ".workload .kind"), "DaemonSet");
    await page.click("#view-paths");
    assert.doesNotMatch(await page.content(), /scheduler may/);
    assert.equal(await card(page, "agent").count(), 1);
  });
  await withPage([AGENT, "--verb", "create"], async (page) => {
    await page.evaluate(() => (location.hash = "view=paths"));
    await page.reload();
    assert.ok(await page.locator("#views").isHidden());
    assert.equal(await text(page, "#grids .resource"), "pods");
  });
});

test("what is undecided about pods is told, and what rests on it is marked", () =>
  withView([DOUBTFUL], "workloads", async (page) => {
    assert.match(await text(page, "#view-workloads"), /undecided/);
    assert.match(await text(page, ".notice.undecided"), /templates\/pod.yaml:10/);
    await page.getByLabel("lookup finds").click();
    assert.match(await text(page, ".finding:has(.inexact)"), /Runs a privileged container/);
    await page.click("#view-paths");
    assert.match(await text(page, ".notice.undecided"), /templates\/pod.yaml:10/);
  }));

test("values of pods that break the chart show as a failure", () =>
  withView([DOUBTFUL], "workloads", async (page) => {
    assert.equal(await text(page, 'label[title="data.enabled"] .preview'), "fails");
    await flip(page, "data.enabled");
    assert.match(await text(page, ".failure"), /does not render/);
    assert.equal(await page.locator("#findings section").count(), 0);
    await button(page, "Make it render").click();
    assert.match(await text(page, ".finding:has(.appeared)"), /path of the node<data.folder>/);
  }));

test("a chart's text stays text in workloads and in the graph", () =>
  withView([DOUBTFUL], "workloads", async (page) => {
    assert.match(await text(page, ".detail"), /\/<\/script><img src=x>/);
    await page.click("#view-paths");
    assert.match(await text(page, "svg title"), /<\/script><img src=x>/);
    assert.equal(await page.locator("img").count(), 0);
  }));
