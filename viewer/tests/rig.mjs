// A scratch folder with the made-up profiles, the dwell under test, and one browser tab.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchBrowser } from "./browser.mjs";

const built = (path) => fileURLToPath(new URL(`../../build/${path}`, import.meta.url));
const DWELL = process.env.DWELL ?? built("bin/dwell");
const MAKE_PROFILES = process.env.DWELL_PAGE_PROFILES ?? built("tests/page/page_profiles");

export const ROW_HEIGHT = 18;

export class Rig {
  /** Errors, refusals by the content security policy, and requests, since the last page was opened. */
  mishaps = [];
  #pages = new Map();

  async start() {
    this.folder = realpathSync(mkdtempSync(join(tmpdir(), "dwell-page-")));
    execFileSync(MAKE_PROFILES, { cwd: this.folder });
    this.browser = await launchBrowser();
    this.page = await this.browser.newPage({ viewport: { width: 1024, height: 768 } });
    this.page.setDefaultTimeout(120_000);
    this.page.on("pageerror", (error) => this.mishaps.push(String(error)));
    this.page.on("console", (message) => message.type() === "error" && this.mishaps.push(message.text()));
    this.page.on("request", (request) => request.isNavigationRequest() || this.mishaps.push(request.url()));
  }

  async stop() {
    await this.browser?.close();
    rmSync(this.folder, { recursive: true });
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, text, mode) {
    writeFileSync(this.path(name), text, { mode });
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  run(args, env = {}) {
    const options = { cwd: this.folder, encoding: "utf8", maxBuffer: 1 << 28, env: { ...process.env, ...env } };
    return spawnSync(DWELL, args, options);
  }

  dwell(...args) {
    const { status, stdout, stderr } = this.run(args);
    assert.equal(status, 0, stderr);
    return stdout;
  }

  report(...args) {
    return JSON.parse(this.dwell("report", "--json", ...args));
  }

  /** The address of the page that `dwell view ARGS` writes. */
  url(...args) {
    const key = args.join(" ");
    if (!this.#pages.has(key)) {
      this.#pages.set(key, `page-${this.#pages.size}.html`);
      this.dwell("view", ...args, "-o", this.#pages.get(key));
    }
    return pathToFileURL(this.path(this.#pages.get(key))).href;
  }

  async open(...args) {
    this.mishaps = [];
    await this.page.goto(this.url(...args));
    await this.page.locator("#app").waitFor();
  }

  /** The rows of a table as { name, text, values }, with each cell's exact number or null. */
  rows(selector) {
    return this.page.$$eval(`${selector} tbody tr`, (rows) =>
      rows.map((row) => ({
        name: row.querySelector(".name")?.textContent,
        text: [...row.cells].map((cell) => cell.textContent),
        values: [...row.cells].map((cell) => (cell.dataset.value ? Number(cell.dataset.value) : null)),
      })),
    );
  }

  /** Scrolls the table of functions until it has no more rows to add. */
  async allFunctions() {
    await this.page.$eval("#functions", (table) => {
      for (let height = 0; height !== table.scrollHeight; table.dispatchEvent(new Event("scroll"))) {
        height = table.scrollHeight;
        table.scrollTop = height;
      }
    });
    return this.rows("#functions");
  }

  async assertTableIs(report) {
    const rows = await this.allFunctions();
    const shown = Object.fromEntries(rows.map(({ name, values }) => [name, [values[0], values[3]]]));
    assert.ok(report.functions.length > 0);
    assert.deepEqual(shown, Object.fromEntries(report.functions.map(({ name, self, total }) => [name, [self, total]])));
  }

  select(name) {
    return this.page.locator("#functions .name").getByText(name, { exact: true }).click();
  }

  /** The point that is `across` the flame graph's width, from 0 to 1, in the middle of a row on screen. */
  async flamePoint(across, row) {
    const { x, y, width } = await this.page.locator("#flame canvas").boundingBox();
    return [x + across * width, y + (row + 0.5) * ROW_HEIGHT];
  }

  /** What the tooltip says of the box there, or null if there is no box. */
  async boxAt(across, row) {
    await this.page.mouse.move(...(await this.flamePoint(across, row)));
    return this.tooltip();
  }

  tooltip() {
    return this.page.$eval("#tooltip", (tooltip) => {
      if (tooltip.hidden) return null;
      const figures = [...tooltip.querySelectorAll("dt")].map((dt) => [dt.textContent, dt.nextSibling.textContent]);
      const [name, origin] = [...tooltip.children].map((child) => child.textContent);
      return { name, origin, ...Object.fromEntries(figures) };
    });
  }

  pixelAt(across, row) {
    return this.page.$eval(
      "#flame canvas",
      (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x * canvas.width, y, 1, 1).data],
      [across, row * ROW_HEIGHT + 1],
    );
  }

  crumbs() {
    return this.page.locator(".crumb").allTextContents();
  }
}

/** Checks that `text` gives this share, as the page rounds it. */
export function assertShare(text, part, whole) {
  assert.match(text, new RegExp(`, ${((100 * part) / whole).toFixed(1)}%`));
}
