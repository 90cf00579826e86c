import assert from "node:assert/strict";
import { assertShare } from "./rig.mjs";

const TRACK_HEIGHT = 20;
const NAMES_WIDTH = 200;

export function filterTests(test, rig) {
  async function trackPoint(across, row) {
    const { x, y, width } = await rig.page.$eval(
      "#tracks",
      (tracks, top) => {
        tracks.scrollTop = top;
        return tracks.firstChild.getBoundingClientRect().toJSON();
      },
      row * TRACK_HEIGHT,
    );
    return [x + NAMES_WIDTH + across * (width - NAMES_WIDTH), y + (row + 0.5) * TRACK_HEIGHT];
  }

  function rangeInUrl() {
    const range = new URLSearchParams(new URL(rig.page.url()).hash.slice(1)).get("range");
    return range.split(".").map((microseconds) => Number(microseconds) / 1e6);
  }

  test("a search gives the share of the stacks that match, and marks their boxes", async () => {
    await rig.open("app.dwell");
    const before = await rig.pixelAt(0.1, 2);
    await rig.page.keyboard.press("/");
    await rig.page.keyboard.type("eval|hash$");
    const summary = await rig.page.textContent("#matches");
    assert.match(summary, /^2 functions/);
    assertShare(summary, rig.report("app.dwell", "--focus", "eval|hash$").total, rig.report("app.dwell").total);
    assert.deepEqual((await rig.allFunctions()).map(({ name }) => name).sort(), ["App.eval", "App.hash"]);
    const match = await rig.pixelAt(0.1, 2);
    assert.notDeepEqual(match, before);
    assert.notDeepEqual(match, await rig.pixelAt(0.1, 1));
    await rig.page.keyboard.press("Escape");
    assert.deepEqual(await rig.pixelAt(0.1, 2), before);
  });

  test("a name that is no regular expression is searched for as text", async () => {
    await rig.open("app.dwell");
    await rig.page.fill("#search", "App.(+|");
    assert.deepEqual(
      (await rig.allFunctions()).map(({ name }) => name),
      ["App.(+|)"],
    );
  });

  test("dragging over the timeline filters as --from and --to do", async () => {
    await rig.open("app.dwell");
    await rig.page.mouse.move(...(await trackPoint(0.75, 0)));
    await rig.page.mouse.down();
    await rig.page.mouse.move(...(await trackPoint(0.25, 0)), { steps: 3 });
    await rig.page.mouse.up();
    await rig.page.waitForURL(/range=/);
    const [from, to] = rangeInUrl();
    assert.ok(Math.abs(from - 1) < 0.02 && Math.abs(to - 3) < 0.02, `${from} to ${to}`);
    const report = rig.report("app.dwell", "--from", String(from), "--to", String(to));
    await rig.assertTableIs(report);
    const main = report.functions.find(({ name }) => name === "App.main");
    assert.ok((await rig.boxAt(0.5, 1)).Total.startsWith(`${(main.total / 1e9).toFixed(2)} s`));
    await rig.page.locator(".chip").click();
    await rig.assertTableIs(rig.report("app.dwell"));
  });

  test("a name in the timeline filters as --process and --thread do", async () => {
    await rig.open("app.dwell");
    for (const row of [1, 2, 3, 4]) {
      await rig.page.mouse.click(...(await trackPoint(-0.1, row)));
      const id = /\((\d+)\)$/.exec(await rig.page.textContent(".chip"))[1];
      await rig.assertTableIs(rig.report("app.dwell", row === 1 ? "--process" : "--thread", id));
    }
  });

  test("the keyboard chooses a range and a thread", async () => {
    await rig.open("app.dwell");
    await rig.page.focus("#tracks");
    for (const key of ["+", "ArrowRight", "ArrowDown"]) await rig.page.keyboard.press(key);
    assert.deepEqual(await rig.page.locator(".chip").allTextContents(), ["app (100)", "1.50 s to 3.50 s"]);
  });

  test("focus, hide and folding the runtime filter as their options do, and together", async () => {
    await rig.open("app.dwell");
    await rig.select("App.eval");
    await rig.page.getByRole("button", { name: "Focus", exact: true }).click();
    await rig.assertTableIs(rig.report("app.dwell", "--focus", "App.eval"));
    await rig.select("App.apply");
    await rig.page.getByRole("button", { name: "Hide", exact: true }).click();
    await rig.assertTableIs(rig.report("app.dwell", "--focus", "App.eval", "--hide", "App.apply"));
    await rig.page.getByRole("button", { name: "Fold runtime" }).click();
    const folded = rig.report("app.dwell", "--focus", "App.eval", "--hide", "App.apply", "--fold-runtime");
    assert.ok(!folded.functions.some(({ name }) => name.startsWith("caml_")));
    await rig.assertTableIs(folded);
  });
}
