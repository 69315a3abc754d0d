import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { inRepository, listed, permatrix, shown, testChart, text, withPage } from "./harness.mjs";

/** @typedef {import("playwright-core").Page} Page */

const WIDGET = inRepository("charts-testdata/widget-operator");
const AWKWARD = testChart("awkward");
const CHARTS =
  process.env.CHARTS?.split(" ") ??
  readdirSync(inRepository("charts-testdata")).map((it) => inRepository(`charts-testdata/${it}`));
const STEPS = 16;

/** @param {Page} page */
function focused(page) {
  return page.evaluate(() => document.activeElement?.ariaLabel);
}

for (const chart of CHARTS) {
  test(`the page for ${chart} shows what list does`, () =>
    withPage([chart], async (page) => {
      await page.locator("#controls details").evaluateAll((all) => {
        all.forEach((group) => group.toggleAttribute("open", true));
      });
      const inputs = await page
        .locator('#controls [aria-label]:not([aria-label^="lookup "])')
        .all();
      let seed = 7;
      const random = (/** @type {number} */ below) => (seed = (seed * 48271) % 2147483647) % below;
      for (let step = 0; step < STEPS; step++) {
        const fails = (await page.locator(".failure").count()) > 0;
        const values = await text(page, "#yaml");
        assert.deepEqual(fails ? null : await shown(page), await listed(page, [chart]), values);
        if (inputs.length === 0) break;
        if (fails || (await shown(page)).length === 0) await page.click("#reset");
        const input = inputs[random(inputs.length)];
        const options = await input.locator("option").count();
        await (options > 0 ? input.selectOption({ index: random(options) }) : input.click());
      }
    }));
}

test("a flip is previewed, and then marks what appeared and vanished", () =>
  withPage([WIDGET], async (page) => {
    const secret = `label[title='"secret" in sources']`;
    assert.equal(await text(page, `${secret} .preview`), "+3 permissions+1 path");
    await page.click(secret);
    assert.equal(await page.locator("#grids .appeared.critical").count(), 3);
    assert.match(await text(page, "#summary"), /\+3 secrets$/);

    await page.getByLabel('"service" in sources').click();
    await page.getByLabel("Just changed").check();
    assert.equal(await page.locator("#grids .vanished").count(), 3);
    assert.equal(await text(page, "#grids .resource"), "services");

    await page.click("#copy");
    await page.getByText("Copied").waitFor();
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(copied, /^# Pass to Helm: .*\nsources:\n {2}- secret\n$/);
  }));

test("everything works by keyboard", () =>
  withPage([WIDGET], async (page) => {
    const press = async (/** @type {string[]} */ ...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press("v", ..."secret", "Tab", "Tab", "Tab");
    assert.equal(await focused(page), '"secret" in sources');
    await press("Space", "/", ..."watch se");
    assert.match(await text(page, "#grids .resource"), /^secrets\nservices\n/);

    await press("ControlOrMeta+a", "Backspace", "Tab", "Tab", "Tab", "Tab", "Tab");
    assert.equal(await focused(page), "create events: granted");
    await press("ArrowDown", "ArrowLeft", "Enter");
    assert.equal(await focused(page), "list secrets: just appeared, critical risk");
    assert.match(await text(page, "#details code"), /"secret" in sources/);
    assert.match(await text(page, "#details figure"), /role.yaml.*34 +resources: \[secrets\]/);
    await press("ArrowRight");
    assert.match(await text(page, "#details h2"), /^watch secrets/);
    await press("Escape");
    assert.ok(await page.locator("#details").isHidden());
  }));

test("open inputs are named, names are set aside, and the filters combine", () =>
  withPage([WIDGET], async (page) => {
    assert.match(await text(page, ".open"), /rbac.extraRules templates\/role.yaml/);
    assert.ok(await page.getByLabel("serviceAccount.name").isHidden());
    await page.getByLabel("Add what other values grant").check();
    await page.getByLabel("Risky").check();
    assert.match(await text(page, "tr:has(.possible) .resource"), /secrets/);
    assert.doesNotMatch(await text(page, "#grids .resource"), /widgets/);
  }));

test("a chart's text stays text, on the page and in the values", () =>
  withPage([AWKWARD], async (page) => {
    await page.getByLabel("</script><img src").click();
    await page.getByLabel("mode", { exact: true }).selectOption("no");
    await page.getByLabel("Kubernetes", { exact: true }).selectOption({ index: 1 });
    assert.match(await text(page, "#yaml"), /^# Pass to Helm: .* --kube-version 1\.24/);
    assert.equal((await shown(page)).length, 4);
    assert.deepEqual(await shown(page), await listed(page, [AWKWARD]));

    await page.getByLabel("get </script>").click();
    assert.match(await text(page, "#details figure"), /<\/script><!--<script>/);
    await page.getByLabel("mode", { exact: true }).selectOption("refuse");
    assert.match(await text(page, ".failure"), /<\/script><b>refused<\/b>templates\/rbac.yaml:1/);
    assert.deepEqual(await shown(page), []);
    assert.equal(await page.locator("img, .failure b").count(), 0);
  }));

test("what is undecided is marked where it applies", () =>
  withPage([AWKWARD], async (page) => {
    assert.equal(await page.locator("#grids .inexact, .undecided").count(), 0);
    await page.getByLabel("lookup finds").click();
    assert.match(await text(page, ".undecided"), /templates\/rbac.yaml:21/);
    await page.getByLabel("delete configmaps: just appeared, inexact").click();
    assert.match(await text(page, "#details"), /Inexact/);
  }));

test("the items of a passed list are not in the page, unless they have a switch", () =>
  withPage(
    [WIDGET, "--set", "sources={service,not-for-the-page}", "--vary", "sources"],
    async (page) => {
      await page.getByLabel('"secret" in sources').click();
      assert.match(
        await text(page, "#yaml"),
        /other items of sources.*\nsources:\n {2}- service\n {2}- secret\n$/,
      );
      assert.doesNotMatch(await page.content(), /not-for-the-page/);
    },
  ));

test("the same input gives the same page", () => {
  const page = () => permatrix(["analyze", "--format", "html", testChart("misprinted")]).stdout;
  assert.match(page(), /annotations must be a map/);
  assert.equal(page(), page());
});

test("a passed value is not in the page, even if it varies", () =>
  withPage([AWKWARD, "--set", "password=not-for-the-page", "--vary", "password"], async (page) => {
    assert.match(await text(page, "option"), /as passed/);
    assert.doesNotMatch(await page.content(), /not-for-the-page/);
  }));
