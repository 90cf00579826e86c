import assert from "node:assert/strict";
import { assertShare, ROW_HEIGHT } from "./rig.mjs";

/** The report's stacks, root first. */
function stacksOf(rig, ...args) {
  const { tree, total } = rig.report("app.dwell", "--view", "tree", ...args);
  const paths = new Map([[0, []]]);
  for (const { id, parent, name } of tree) paths.set(id, [...paths.get(parent), name]);
  return { stacks: tree.map(({ id, self }) => ({ path: paths.get(id), weight: self })), total };
}

/** Where the boxes of the first rows that take over 3% of the width must be, with the widest first. */
function expectedBoxes(stacks, whole, row = 1, left = 0) {
  const groups = new Map();
  for (const stack of stacks.filter(({ path }) => path.length >= row)) {
    const name = stack.path[row - 1];
    if (!groups.has(name)) groups.set(name, { name, weight: 0, members: [] });
    groups.get(name).weight += stack.weight;
    groups.get(name).members.push(stack);
  }
  const boxes = [];
  for (const { name, weight, members } of [...groups.values()].sort((a, b) => b.weight - a.weight)) {
    if (weight < 0.03 * whole || row > 4) break;
    boxes.push({ name, weight, row, across: (left + weight / 2) / whole });
    boxes.push(...expectedBoxes(members, whole, row + 1, left));
    left += weight;
  }
  return boxes;
}

export function flameTests(test, rig) {
  async function assertBoxesAre(stacks, total, figure) {
    const boxes = expectedBoxes(stacks, total);
    assert.ok(boxes.length >= 4);
    for (const { name, weight, row, across } of boxes) {
      const shown = await rig.boxAt(across, row);
      assert.equal(shown?.name, name);
      assertShare(shown[figure], weight, total);
    }
  }

  test("top-down and bottom-up boxes have the places and costs of the report's stacks", async () => {
    await rig.open("app.dwell");
    const { stacks, total } = stacksOf(rig, "--keep-recursion");
    await assertBoxesAre(stacks, total, "Total");
    await rig.page.getByRole("button", { name: "Bottom-up" }).click();
    for (const { path } of stacks) path.reverse();
    await assertBoxesAre(stacks, total, "This path");
  });

  test("folding recursion gives the report's tree, and changes no function's cost", async () => {
    await rig.open("app.dwell");
    await rig.page.keyboard.press("r");
    const { stacks, total } = stacksOf(rig);
    await assertBoxesAre(stacks, total, "Total");
    await rig.assertTableIs(rig.report("app.dwell"));
  });

  test("a focused function is the root, above its callees or its callers", async () => {
    await rig.open("app.dwell");
    await rig.select("App.apply");
    await rig.page.keyboard.press("f");
    const { stacks, total } = stacksOf(rig, "--keep-recursion", "--focus", "App.apply");
    const part = (take) => stacks.map(({ path, weight }) => ({ path: take(path, path.indexOf("App.apply")), weight }));
    assert.equal((await rig.boxAt(0.5, 0)).name, "App.apply");
    await assertBoxesAre(
      part((path, at) => path.slice(at + 1)),
      total,
      "Total",
    );
    await rig.page.keyboard.press("b");
    assert.equal((await rig.boxAt(0.99, 1)).name, "App.eval");
    assertShare((await rig.boxAt(0.99, 2))["This path"], total, total);
  });

  test("a tooltip has self, total, margin and place", async () => {
    await rig.open("app.dwell");
    const { functions, total } = rig.report("app.dwell");
    const main = functions.find(({ name }) => name === "App.main");
    const shown = await rig.boxAt(0.5, 1);
    assert.match(shown.origin, /\/app\.ml:1 · app$/);
    assertShare(shown.Self, main.self, total);
    assert.ok(shown.Total.endsWith(`± ${((100 * main.total_margin) / total).toFixed(1)}`));
    assertShare(shown.Waiting, rig.report("app.dwell").waiting, main.total);
  });

  test("a click zooms, and breadcrumbs, Back and a reload follow", async () => {
    await rig.open("app.dwell");
    await rig.page.mouse.click(...(await rig.flamePoint(0.1, 3)));
    assert.deepEqual(await rig.crumbs(), ["All", "App.main", "App.eval", "App.apply"]);
    assert.equal((await rig.boxAt(0.99, 0)).name, "App.apply");
    assert.equal(await rig.page.textContent("#selected-name"), "App.apply");
    await rig.page.locator(".crumb").getByText("App.main").click();
    assert.equal((await rig.boxAt(0.99, 0)).name, "App.main");
    await rig.page.goBack();
    assert.equal((await rig.boxAt(0.98, 0)).name, "App.apply");
    await rig.page.reload();
    await rig.page.locator("#app").waitFor();
    assert.equal((await rig.crumbs()).at(-1), "App.apply");
    await rig.page.goBack();
    assert.deepEqual(await rig.crumbs(), ["All"]);
  });

  test("the keyboard walks and zooms", async () => {
    await rig.open("app.dwell");
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft", "ArrowDown", "ArrowUp"]) {
      await rig.page.keyboard.press(key);
    }
    assert.equal((await rig.tooltip()).name, "App.eval");
    await rig.page.keyboard.press("Enter");
    assert.deepEqual(await rig.crumbs(), ["All", "App.main", "App.eval"]);
    await rig.page.keyboard.press("Backspace");
    assert.deepEqual(await rig.crumbs(), ["All", "App.main"]);
    await rig.page.keyboard.press("Escape");
    assert.deepEqual(await rig.crumbs(), ["All"]);
  });

  test("a large graph is drawn in steps to the end, and the calls pane follows", async () => {
    const trunk = Array.from({ length: 30 }, (_, depth) => `f${depth}`).join(";");
    rig.write("wide.txt", Array.from({ length: 20_000 }, (_, index) => `root${index};${trunk} 1\n`).join(""));
    await rig.open("wide.txt");
    await rig.page.keyboard.press("b");
    await rig.page.locator("#flame[aria-busy=false]").waitFor();
    assert.equal((await rig.pixelAt(0.9, 15))[3], 255);
    await rig.page.mouse.click(...(await rig.flamePoint(0.9, 15)));
    await rig.page.locator(".callers").getByText("f14").waitFor();
    assert.deepEqual((await rig.rows(".callers"))[0].values, [20_000, 1, null]);
  });

  test("a stack 20,000 deep draws to its end, both ways up", async () => {
    const frames = Array.from({ length: 20_000 }, (_, depth) => `f${depth}`);
    rig.write("deep.txt", `${frames.join(";")} 5\n`);
    await rig.open("deep.txt");
    assert.match(await rig.page.innerText("#rows-above"), /19,9\d\d more/);
    await rig.page.click("#rows-above");
    await rig.page.locator("#rows-above").waitFor({ state: "hidden" });
    assert.equal((await rig.boxAt(0.3, 1)).name, "f0");
    for (const last of ["f19999", "f0"]) {
      const height = await rig.page.$eval("#flame", (flame) => {
        flame.scrollTop = flame.scrollHeight;
        flame.dispatchEvent(new Event("scroll"));
        return flame.clientHeight;
      });
      const row = height / ROW_HEIGHT - 1;
      assert.equal((await rig.boxAt(0.5, row)).name, last);
      assert.equal((await rig.pixelAt(0.5, row + 0.2))[3], 255);
      await rig.page.mouse.click(...(await rig.flamePoint(0.5, row)));
      assert.equal((await rig.crumbs()).at(-1), last);
      await rig.page.keyboard.press("b");
    }
  });
}
