import assert from "node:assert/strict";

const CALLGRIND = `events: Ir
fn=main
1 20
cfn=cheap
calls=9 1
2 10
cfn=dear
calls=1 1
3 900
fn=cheap
1 1
cfn=shared
calls=9 1
2 9
fn=dear
1 9
cfn=shared
calls=1 1
2 891
fn=shared
1 900
`;

export function tableTests(test, rig) {
  test("the table has the report's costs, shares, margins and calls", async () => {
    await rig.open("app.dwell");
    const report = rig.report("app.dwell");
    assert.equal((await rig.rows("#functions"))[0].name, report.functions[0].name);
    await rig.assertTableIs(report);
    for (const { name, values } of await rig.allFunctions()) {
      const expected = report.functions.find((func) => func.name === name);
      assert.equal(values[1], expected.self / report.total);
      if (expected.self > 0) assert.ok(Math.abs(values[2] * report.total - expected.self_margin) < 2, name);
      assert.equal(values[5], expected.calls ?? null);
    }
  });

  test("a heading sorts, and sorts the other way", async () => {
    await rig.open("app.dwell");
    const totals = rig.report("app.dwell").functions.map(({ total }) => total);
    const shownAfterClick = async () => {
      await rig.page.getByRole("button", { name: "Total" }).click();
      return (await rig.allFunctions()).map(({ values }) => values[3]);
    };
    assert.deepEqual(
      await shownAfterClick(),
      totals.sort((a, b) => b - a),
    );
    assert.deepEqual(await shownAfterClick(), totals.reverse());
  });

  async function assertNeighboursAre(edges, name) {
    for (const [role, other] of [
      ["caller", "callee"],
      ["callee", "caller"],
    ]) {
      const expected = edges.filter((edge) => edge[other] === name && edge[role]);
      const shown = await rig.rows(`.${role}s`);
      assert.deepEqual(
        Object.fromEntries(shown.map(({ name, values }) => [name, [values[0], values[2] ?? undefined]])),
        Object.fromEntries(expected.map((edge) => [edge[role], [edge.total, edge.calls]])),
      );
    }
  }

  test("callers and callees are the report's, through recursion", async () => {
    await rig.open("app.dwell");
    const { edges } = rig.report("app.dwell", "--view", "graph");
    await rig.select("App.eval");
    await assertNeighboursAre(edges, "App.eval");
    await rig.page.locator(".callees").getByText("App.hash").click();
    await assertNeighboursAre(edges, "App.hash");
    await rig.page.locator(".callers").getByText("App.parse").click();
    await rig.page.getByText("Show all").click();
    await assertNeighboursAre(edges, "App.parse");
  });

  test("source lines have their own text and the report's costs, with recursion folded too", async () => {
    await rig.open("app.dwell");
    await rig.select("App.eval");
    await rig.page.getByRole("button", { name: "Source" }).click();
    await rig.page.getByRole("button", { name: "Fold recursion" }).click();
    const rows = await rig.rows(".source");
    for (const { text } of rows) assert.ok(text[3].startsWith(`let line_${text[2]} =`));
    const lines = rig.report("app.dwell", "--view", "lines").lines.filter(({ name }) => name === "App.eval");
    assert.deepEqual(
      rows.filter(({ values }) => values[1]).map(({ text, values }) => [Number(text[2]), values[0], values[1]]),
      lines.map(({ line, self, total }) => [line, self, total]).sort((a, b) => a[0] - b[0]),
    );
    assert.equal(lines.length, 4);
  });

  test("the metric switches to bytes and to calls", async () => {
    await rig.open("app.dwell");
    await rig.page.selectOption("#metric", "bytes");
    await rig.assertTableIs(rig.report("app.dwell", "--metric", "bytes"));
    await rig.page.selectOption("#metric", "calls");
    const shown = (await rig.rows("#functions")).map(({ name, values }) => [name, values[0], values[3]]);
    assert.deepEqual(shown, [
      ["App.hash", 1234, 1234],
      ["App.parse", 0, 1000],
      ["App.eval", 0, 234],
    ]);
  });

  test("a profile without stacks has its call graph's totals", async () => {
    rig.write("callgrind.out", CALLGRIND);
    await rig.open("callgrind.out");
    const shown = (await rig.rows("#functions")).map(({ name, values }) => [name, values[0], values[2], values[4]]);
    assert.deepEqual(shown, [
      ["shared", 900, 900, 10],
      ["main", 20, 930, null],
      ["dear", 9, 900, 1],
      ["cheap", 1, 10, 9],
    ]);
    await assertNeighboursAre(rig.report("callgrind.out", "--view", "graph").edges, "shared");
    assert.match(await rig.page.innerText("#notes"), /estimated/);
  });

  test("j and k move through the table", async () => {
    await rig.open("app.dwell");
    for (const key of "jjjk") await rig.page.keyboard.press(key);
    assert.equal(await rig.page.textContent("#selected-name"), rig.report("app.dwell").functions[2].name);
  });
}
