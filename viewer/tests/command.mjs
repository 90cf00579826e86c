import assert from "node:assert/strict";
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";

export function commandTests(test, rig) {
  test("says that it embeds source, and embeds only lines near samples", () => {
    const { stderr, stdout } = rig.run(["view", "app.dwell", "-o", "-"]);
    assert.match(stderr, /holds source text from 1 file \(app\.ml\); --no-source/);
    assert.ok(stdout.includes("let line_2 ="));
    assert.ok(!stdout.includes("let line_30 ="));
  });

  test("--no-source leaves the source out", () => {
    const { stderr, stdout } = rig.run(["view", "app.dwell", "--no-source", "-o", "-"]);
    assert.equal(stderr, "");
    assert.ok(stdout.includes("App.eval") && !stdout.includes("let line_"));
  });

  test("--source-dir finds a file that has moved", () => {
    mkdirSync(rig.path("moved"));
    renameSync(rig.path("app.ml"), rig.path("moved/app.ml"));
    const [lost, found] = [[], ["--source-dir", "moved"]].map((more) =>
      rig.run(["view", "app.dwell", "-o", "-", ...more]),
    );
    renameSync(rig.path("moved/app.ml"), rig.path("app.ml"));
    assert.ok(lost.stdout.includes("app.ml is missing") && !lost.stdout.includes("let line_"));
    assert.ok(found.stdout.includes("let line_2 ="));
  });

  test("what a filter takes out is not in the file", () => {
    const page = rig.dwell("view", "app.dwell", "--ignore", "App.log", "-o", "-");
    assert.ok(page.includes("App.eval") && !page.includes("App.log"));
  });

  test("without -o, hands a private file to the browser", () => {
    rig.write("browser", '#!/bin/sh\nprintf %s "$1" > opened.new && mv opened.new opened\n', 0o755);
    const { status, stderr } = rig.run(["view", "app.dwell"], { BROWSER: rig.path("browser"), TMPDIR: rig.folder });
    assert.equal(status, 0);
    const page = /^Wrote (.*app\.html)$/m.exec(stderr)[1];
    assert.equal(statSync(dirname(page)).mode & 0o777, 0o700);
    // dwell does not wait long for the browser.
    while (!existsSync(rig.path("opened"))) rig.run(["--version"]);
    assert.equal(rig.read("opened"), page);
  });

  test("with no browser, still writes the page and says where", () => {
    const { status, stderr } = rig.run(["view", "app.dwell"], { BROWSER: "", PATH: "/none", TMPDIR: rig.folder });
    assert.equal(status, 0);
    assert.match(stderr, /No browser opened/);
    assert.ok(existsSync(/^Wrote (.*)$/m.exec(stderr)[1]));
  });

  test("refuses in one line what it cannot do, and writes nothing", () => {
    rig.write("counts.txt", "a;b 1\n");
    const before = rig.read("app.dwell");
    for (const [args, message] of [
      [["absent.dwell", "-o", "refused.html"], /absent\.dwell/],
      [["app.dwell", "counts.txt", "-o", "refused.html"], /different units/],
      [["app.dwell", "--source-dir", "absent", "-o", "refused.html"], /absent is not a folder/],
      [["app.dwell", "-o", "./app.dwell"], /is the profile itself/],
    ]) {
      const { status, stderr } = rig.run(["view", ...args]);
      assert.equal(status, 2);
      assert.match(stderr, /^dwell: .*\n$/);
      assert.match(stderr, message);
    }
    assert.ok(!existsSync(rig.path("refused.html")));
    assert.equal(rig.read("app.dwell"), before);
  });
}
