import assert from "node:assert/strict";
import { loadInSpeedscope, openSpeedscope } from "./browser.mjs";

const NANOSECONDS = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };

export function speedscopeTests(test, rig) {
  test("speedscope shows the report's costs for an export", async () => {
    const filters = ["--thread", "200", "--ignore", "rule_|script"];
    rig.dwell("export", "app.dwell", ...filters, "--format", "speedscope", "-o", "app.speedscope.json");
    const { functions } = rig.report("app.dwell", ...filters);
    const page = await rig.browser.newPage();
    page.setDefaultTimeout(120_000);
    await openSpeedscope(page);
    await loadInSpeedscope(page, rig.path("app.speedscope.json"));
    await page.getByText("Sandwich").click();
    await page.locator("td").first().waitFor();
    const rows = await page.$$eval("tr:has(td)", (all) => all.map((row) => [...row.cells].map((td) => td.textContent)));
    await page.close();

    assert.deepEqual(rows.map((row) => row[2]).sort(), functions.map(({ name }) => name).sort());
    for (const [total, self, name] of rows) {
      const expected = functions.find((func) => func.name === name);
      for (const [text, value] of [
        [total, expected.total],
        [self, expected.self],
      ]) {
        const [, number, unit] = /^([\d.]+)(\S+) /.exec(text);
        assert.equal(number, (value / NANOSECONDS[unit]).toFixed(2), name);
      }
    }
  });
}
