// Chromium, and speedscope in it, for the tests and the benchmark.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const SPEEDSCOPE = new URL("../node_modules/speedscope/dist/release/index.html", import.meta.url);

export function launchBrowser() {
  const onPath = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("needs chromium on PATH, or its path in CHROMIUM");
  const offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  // speedscope draws with WebGL, which without a GPU has to be asked for.
  return chromium.launch({ executablePath, args: [...offline, "--enable-unsafe-swiftshader"] });
}

/** speedscope's own page, ready for a file. Its one remote resource, a font, is refused. */
export async function openSpeedscope(page) {
  await page.route(/^https?:/, (route) => route.abort());
  await page.goto(SPEEDSCOPE.href);
  await page.locator("input[type=file]").waitFor({ state: "attached" });
}

export async function loadInSpeedscope(page, path) {
  const options = { timeout: 15 * 60_000 };
  const crashed = new Promise((_, reject) => page.on("crash", () => reject(new Error("speedscope's tab crashed"))));
  const load = async () => {
    await page.locator("input[type=file]").setInputFiles(path, options);
    await page.waitForFunction(() => document.title.endsWith(" - speedscope"), null, options);
  };
  await Promise.race([crashed, load()]);
}
