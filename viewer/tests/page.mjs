import assert from "node:assert/strict";

export function pageTests(test, rig) {
  test("states the losses that the report does", async () => {
    await rig.open("app.dwell");
    const notes = await rig.page.locator("#notes li").allTextContents();
    assert.deepEqual(notes, rig.report("app.dwell").notes);
    assert.match(notes.join(), /7 samples.*Incomplete/);
  });

  test("an empty profile says why", async () => {
    await rig.open("empty.dwell");
    assert.match(await rig.page.locator("#nothing").innerText(), /empty: no sample was taken in 4\.00 s/);
    for (const key of "jfhsbrgm") await rig.page.keyboard.press(key);
  });

  test("names, the command and source lines stay text", async () => {
    await rig.open("app.dwell");
    const { name } = rig.report("app.dwell").functions.find((func) => func.name.startsWith("</script>"));
    await rig.page.fill("#search", "onerror");
    await rig.page.keyboard.press("Enter");
    await rig.page.keyboard.press("f");
    await rig.page.keyboard.press("s");
    assert.equal((await rig.boxAt(0.5, 0)).name, name);
    assert.equal(await rig.page.textContent("#selected-name"), name);
    assert.match(await rig.page.textContent(".code"), /^let line_\d+ = "<\/script><b>é<\/b>"$/);
    assert.equal(await rig.page.title(), "./app '<b>' · dwell");
    assert.equal(await rig.page.locator("img, b, i").count(), 0);
  });

  test("the policy refuses fetching and foreign scripts", async () => {
    await rig.open("app.dwell");
    const outcome = await rig.page.evaluate(async () => {
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
      return { fetched: await fetch("data:,x").then(Boolean, () => false), ran: "ran" in window };
    });
    assert.deepEqual(outcome, { fetched: false, ran: false });
    await rig.page.goto("about:blank");
    rig.mishaps = [];
  });

  test("a fragment that makes no sense is passed over", async () => {
    await rig.page.goto(`${rig.url("app.dwell")}#zoom=99999.x.-1&track=77&metric=9&range=5.2&focus=1e9&sort=%00`);
    await rig.page.locator("#app").waitFor();
    await rig.assertTableIs(rig.report("app.dwell"));
  });

  test("has help, and follows the system's theme until told otherwise", async () => {
    await rig.open("app.dwell");
    await rig.page.keyboard.press("?");
    assert.match(await rig.page.locator("#help").innerText(), /Fold recursion/);
    await rig.page.keyboard.press("Escape");
    assert.equal(await rig.page.locator("#help").isVisible(), false);
    const [light] = await rig.pixelAt(0.5, 1);
    await rig.page.emulateMedia({ colorScheme: "dark" });
    await rig.page.locator("html[data-theme=dark]").waitFor();
    assert.ok((await rig.pixelAt(0.5, 1))[0] < light - 60);
    await rig.page.keyboard.press("d");
    assert.equal((await rig.pixelAt(0.5, 1))[0], light);
    await rig.page.emulateMedia({ colorScheme: "light" });
  });

  test("fits 1,024 pixels, and draws at the screen's density", async () => {
    const page = await rig.browser.newPage({ viewport: { width: 1024, height: 640 }, deviceScaleFactor: 2 });
    for (const url of [rig.url("app.dwell", "later.dwell"), `${rig.url("app.dwell")}#query=App&hidden=3`]) {
      await page.goto(url);
      await page.locator("#app").waitFor();
      const size = await page.$eval("html", (html) => [html.scrollWidth, html.scrollHeight]);
      assert.deepEqual(size, [1024, 640]);
      assert.equal(await page.$eval("#flame canvas", (canvas) => canvas.width / canvas.clientWidth), 2);
    }
    await page.close();
  });
}
