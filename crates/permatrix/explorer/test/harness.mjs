// Runs the binary, and opens what it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} path From the top of the repository. */
export function inRepository(path) {
  return fileURLToPath(new URL(`../../../../${path}`, import.meta.url));
}

/** @param {string} name Of a chart that was written for these tests. */
export function testChart(name) {
  return inRepository(`crates/permatrix/explorer/test/${name}`);
}

const binary = process.env.PERMATRIX ?? inRepository("target/debug/permatrix");
const helm = process.env.HELM4 ?? inRepository("target/helm4/bin/helm");
const folder = mkdtempSync(join(tmpdir(), "explorer-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/**
 * @param {string[]} args
 * @param {string} [input]
 */
export function permatrix(args, input) {
  const stdin = input === undefined ? "ignore" : "pipe";
  return spawnSync(binary, args, {
    input,
    stdio: [stdin, "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
}

/**
 * Runs `use` on the page for a chart, which must load nothing and report no error.
 * @param {string[]} args
 * @param {(page: Page) => Promise<void>} use
 * @param {string} [input]
 */
export async function withPage(args, use, input) {
  const { status, stdout, stderr } = permatrix(["analyze", "--format", "html", ...args], input);
  assert.equal(status, 0, stderr);
  const file = join(mkdtempSync(join(folder, "page-")), "page.html");
  writeFileSync(file, stdout);
  const page = await browser.newPage({ permissions: ["clipboard-read", "clipboard-write"] });
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("pageerror", (error) => events.push(error.message));
  page.on("console", (message) => events.push(message.text()));
  page.setDefaultTimeout(15_000);
  await page.goto(pathToFileURL(file).href);
  await use(page);
  await page.close();
  assert.deepEqual([...new Set(events)], [pathToFileURL(file).href]);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function text(page, selector) {
  return (await page.locator(selector).allTextContents()).join("\n");
}

/**
 * @param {Page | import("playwright-core").Locator} within
 * @param {string} name
 */
export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

/**
 * The permissions that the page draws as held, read from the grids' headings and columns.
 * @param {Page} page
 */
export function shown(page) {
  return page.locator("#grids :is(.held, .appeared)").evaluateAll((marks) =>
    marks
      .map((mark) => {
        const [table, row] = [mark.closest("table"), mark.closest("tr")];
        const verb = table?.rows[0].cells[mark.closest("td")?.cellIndex ?? 0].textContent;
        const parts = [".resource", ".group", ".object"].map((it) => row?.querySelector(it));
        const words = [verb?.replace("\u00ad", ""), ...parts.map((it) => it?.textContent ?? "")];
        return `${table?.ariaLabel}: ${words.join(" ").trim()}`;
      })
      .sort(),
  );
}

/**
 * What `list` gives for the values and flags that the page offers, or null if that fails.
 * @param {Page} page
 * @param {string[]} args
 */
export async function listed(page, args) {
  const values = (await page.locator("#yaml").textContent()) ?? "";
  const flags = values.match(/^# Pass to Helm: (.*)/m)?.[1].split(" ") ?? [];
  // `list` reads a chart's crds/ without being told to.
  const own = flags.filter((flag) => flag !== "--include-crds");
  return permissionLines([...args, ...own, "-f", "-"], values);
}

/**
 * Pastes the page's command into a shell with the real Helm, which must print what the page shows.
 * @param {Page} page
 */
export async function assertHelmAgrees(page) {
  const { command, namespace, stdout } = await rendered(page);
  assert.deepEqual(permissionLines(["-", "-n", namespace], stdout), await shown(page), command);
}

/**
 * What the real Helm prints for the page's command.
 * @param {Page} page
 */
export async function rendered(page) {
  await button(page, "Command").click();
  await page.click("#copy");
  await page.getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const env = { ...process.env, PATH: dirname(helm) + delimiter + process.env.PATH };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], {
    env,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.equal(status, 0, command + stderr);
  const namespace = command.match(/--namespace (\S+)/)?.[1] ?? "";
  return { command, namespace, stdout };
}

/**
 * @param {string[]} args
 * @param {string} input
 */
function permissionLines(args, input) {
  const list = permatrix(["list", "--format", "json", ...args], input);
  if (list.status !== 0) return null;
  /** @type {(Record<string, string | null> & {subject: Holder})[]} */
  const permissions = JSON.parse(list.stdout).permissions;
  const lines = permissions.map(({ subject, namespace, ...it }) => {
    const name = [subject.namespace, subject.name].filter(Boolean).join("/");
    const scope = namespace ? `in namespace ${namespace}` : "cluster-wide";
    const object = it.resourceName === "" ? '""' : it.resourceName;
    const words = [it.verb, it.resource ?? it.nonResourceURL, it.apiGroup, object];
    const holder = `${subject.kind} ${name}, ${subject.kind.endsWith("Role") ? "not bound" : scope}`;
    return `${holder}: ${words.join(" ").trim()}`;
  });
  return lines.sort();
}
