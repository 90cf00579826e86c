import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { commandTests } from "./command.mjs";
import { comparisonTests } from "./comparison.mjs";
import { filterTests } from "./filters.mjs";
import { flameTests } from "./flame.mjs";
import { pageTests } from "./page.mjs";
import { Rig } from "./rig.mjs";
import { speedscopeTests } from "./speedscope.mjs";
import { tableTests } from "./tables.mjs";

describe("dwell view", () => {
  const rig = new Rig();
  before(() => rig.start());
  after(() => rig.stop());
  const test = (name, body) =>
    it(name, async () => {
      await body();
      assert.deepEqual(rig.mishaps, []);
    });
  const suites = [commandTests, pageTests, tableTests, flameTests, filterTests, comparisonTests, speedscopeTests];
  for (const addTests of suites) addTests(test, rig);
});
