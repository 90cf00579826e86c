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

/** The time until `load` is done and the browser has drawn a frame, and the CPU time that the tab took for it. */
async function firstPaint(page, load) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const cpuSoFar = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ProcessTime").value;
  };
  const before = await cpuSoFar();
  const wall = await milliseconds(async () => {
    await load();
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  });
  return { wall, cpu: (await cpuSoFar()) - before };
}

/** Runs in the page. Times each action until the graph and the table are drawn and laid out. */
async function interact() {
  const timed = async (action) => {
    await new Promise((done) => setTimeout(done, 250));
    const [start, before] = [performance.now(), location.hash];
    action();
    while (document.getElementById("flame").ariaBusy === "true") await new Promise(requestAnimationFrame);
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
  const ours = await firstPaint(page, async () => {
    await page.goto(pathToFileURL(html).href, { timeout: 0 });
    await page.waitForFunction(() => document.getElementById("flame").ariaBusy === "false", null, { timeout: 0 });
  });
  const actions = await page.evaluate(interact);
  const { sizes } = JSON.parse(await page.textContent("#profile-data"));
  await page.close();
  console.log(`${sizes.samples} samples, ${sizes.nodes} distinct call paths`);
  print("dwell view, writing the page", writing, megabytes(html));
  print("dwell, first paint", ours.wall, `${ours.cpu.toFixed(0)} ms of CPU`);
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
  const theirs = await firstPaint(peer, () => loadInSpeedscope(peer, profile));
  print("speedscope, first paint", theirs.wall, `${theirs.cpu.toFixed(0)} ms of CPU, ${megabytes(profile)}`);
  const [wall, cpu] = ["wall", "cpu"].map((clock) => (theirs[clock] / ours[clock]).toFixed(1));
  console.log(`first paint: dwell is ${wall}x sooner than speedscope, with ${cpu}x less CPU`);
} finally {
  await browser.close();
}
