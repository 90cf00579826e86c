import assert from "node:assert/strict";

export function comparisonTests(test, rig) {
  test("a comparison has the costs, margins and verdicts of dwell diff", async () => {
    await rig.open("app.dwell", "later.dwell");
    const { functions } = JSON.parse(rig.dwell("diff", "app.dwell", "later.dwell", "--json"));
    const rows = await rig.allFunctions();
    assert.equal(rows.length, functions.length);
    for (const { name, values } of rows) {
      const { self, total } = functions.find((func) => func.name === name);
      const [change, margin, old, current, totalChange] = values;
      assert.deepEqual([change, old, current, totalChange], [self.change, self.old, self.new, total.change]);
      assert.ok(Math.abs(margin - self.margin) < 2, name);
    }
    const marked = await rig.page.locator("#functions tr:has(td:first-child:is(.more, .less)) .name").allTextContents();
    assert.deepEqual(marked.sort(), ["App.hash", "App.log"]);
    assert.deepEqual(
      functions
        .filter(({ self }) => self.beyond_noise)
        .map(({ name }) => name)
        .sort(),
      marked,
    );
  });

  test("growth is red, and the old widths show in blue what has gone", async () => {
    await rig.open("app.dwell", "later.dwell");
    const colourOf = async (name) => {
      for (let across = 0.05; across < 1; across += 0.1) {
        if ((await rig.boxAt(across, 2))?.name !== name) continue;
        const [red, , blue] = await rig.pixelAt(across, 2.1);
        return red > blue + 40 ? "red" : blue > red + 40 ? "blue" : "grey";
      }
      return "absent";
    };
    assert.equal(await colourOf("App.eval"), "grey");
    assert.equal(await colourOf("App.hash"), "red");
    assert.equal(await colourOf("App.log"), "absent");
    await rig.page.locator("#old-widths").click();
    assert.equal(await colourOf("App.log"), "blue");
  });
}
