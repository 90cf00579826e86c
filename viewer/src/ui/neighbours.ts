// Who calls the selected function, and what it calls.

import type { Scene } from "../model/scene";
import { type Neighbour, neighbours } from "../model/totals";
import type { App } from "./app";
import { amountCell, callsCell, changeCell, functionCell, shareCell } from "./cells";
import { button, element } from "./dom";
import { grouped } from "./format";

const ROWS_AT_FIRST = 30;

function neighbourRow(app: App, scene: Scene, { id, cost, calls }: Neighbour, showCalls: boolean): HTMLElement {
  const total = scene.functions.get(scene.selected)?.total.weight ?? 0;
  const second = scene.weighed.sums.old ? changeCell(scene, cost) : shareCell(cost.weight, total);
  const cells = [amountCell(scene, cost.weight), second, showCalls && callsCell(calls), functionCell(scene, id)];
  const row = element("tr", "choice", ...cells);
  row.tabIndex = 0;
  row.onclick = () => app.change({ selected: id });
  row.onkeydown = (event) => {
    if (event.key === "Enter") row.click();
  };
  return row;
}

export function neighbourList(app: App, role: "caller" | "callee"): HTMLElement {
  const { scene } = app;
  const found = neighbours(scene.profile, scene.weighed, scene.state.metric, scene.selected, role);
  const showCalls = found.some(({ calls }) => calls !== undefined);
  const widths = ["amount", scene.weighed.sums.old ? "change" : "share", ...(showCalls ? ["calls"] : []), ""];
  const rowOf = (neighbour: Neighbour) => neighbourRow(app, scene, neighbour, showCalls);
  const body = element("tbody", "", ...found.slice(0, ROWS_AT_FIRST).map(rowOf));
  const more = button("more-rows", `Show all ${grouped(found.length)}`, () => {
    for (const neighbour of found.slice(ROWS_AT_FIRST)) body.append(rowOf(neighbour));
    more.remove();
  });
  return element(
    "section",
    `${role}s`,
    element("h3", "", role === "caller" ? "Called by" : "Calls"),
    element("table", "", element("colgroup", "", ...widths.map((width) => element("col", width))), body),
    found.length === 0 && element("p", "dim", "Nothing in this profile."),
    found.length > ROWS_AT_FIRST && more,
  );
}
