// Usage: node first_paint.mjs DWELL FOLDER SAMPLES

import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchBrowser, loadInSpeedscope, openSpeedscope } from "../tests/browser.mjs";
import { writeLargeProfile } from "./large_profile.mjs";

const [dwell, folder, samples] = process.argv.slice(2);
const [profile, html] = [join(folder, "large.json"), join(folder, "large.html")];
const VIEWPORT = { width: 1440, height: 900 };

async function milliseconds(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Waits until the browser has drawn a frame. */
function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
}

/** Runs in the page. Times each action with the layout that it causes. */
async function interact() {
  const timed = async (action) => {
    await new Promise((done) => setTimeout(done, 100));
    const [start, before] = [performance.now(), location.hash];
    action();
    document.body.getBoundingClientRect();
    return location.hash === before ? [] : [performance.now() - start];
  };
  const [zoom, search] = [[], []];
  const flame = document.getElementById("flame");
  for (let i = 0; i < 20; i++) {
    const { x, y, width } = flame.getBoundingClientRect();
    const point = { clientX: x + (width * i) / 20 + 5, clientY: y + 50 + 20 * (i % 8) };
    zoom.push(...(await timed(() => flame.dispatchEvent(new MouseEvent("click", point)))));
    await timed(() => document.querySelector(".crumb").click());
  }
  const box = document.getElementById("search");
  for (const query of ["m", "mo", "module1", "module1\\d\\.", "function_7", "_7$", "_(1|2)\\d\\d$", "absent"]) {
    search.push(...(await timed(() => Object.assign(box, { value: query }).dispatchEvent(new Event("input")))));
  }
  return { zoom, search };
}

function print(label, time, more = "") {
  console.log(`${label.padEnd(28)}${time.toFixed(0).padStart(7)} ms  ${more}`.trimEnd());
}

const megabytes = (path) => `${(statSync(path).size / 1e6).toFixed(1)} MB`;

writeLargeProfile(profile, Number(samples));
const writing = await milliseconds(() => execFileSync(dwell, ["view", profile, "-o", html], { stdio: "pipe" }));
const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const ours = await milliseconds(async () => {
    await page.goto(pathToFileURL(html).href);
    await page.waitForFunction(() => !document.getElementById("app").hidden);
    await painted(page);
  });
  const actions = await page.evaluate(interact);
  const { sizes } = JSON.parse(await page.textContent("#profile-data"));
  await page.close();
  console.log(`${sizes.samples} samples, ${sizes.nodes} distinct call paths`);
  print("dwell view, writing the page", writing, megabytes(html));
  print("dwell, first paint", ours);
  for (const [name, times] of Object.entries(actions)) {
    times.sort((a, b) => a - b);
    print(
      `dwell, ${name} (median)`,
      times[times.length >> 1],
      `slowest of ${times.length}: ${times.at(-1).toFixed(0)} ms`,
    );
  }

  const peer = await browser.newPage({ viewport: VIEWPORT });
  await openSpeedscope(peer);
  const theirs = await milliseconds(async () => {
    await loadInSpeedscope(peer, profile);
    await painted(peer);
  });
  print("speedscope, first paint", theirs, megabytes(profile));
  console.log(`first paint: dwell is ${(theirs / ours).toFixed(1)}x sooner than speedscope`);
} finally {
  await browser.close();
}
