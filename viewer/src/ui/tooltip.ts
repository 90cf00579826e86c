import type { Box } from "../model/flame_tree";
import type { Scene } from "../model/scene";
import { byId, element, fill } from "./dom";
import { amount, definition, describe, percent } from "./format";

const OFFSET = 14;

export function boxName(scene: Scene, box: Box): string {
  return box.func ? scene.profile.functions[box.func].name : "All";
}

function figures(scene: Scene, box: Box): [string, string][] {
  const rows: [string, string][] = [];
  const self = scene.flame.selfCost(box);
  rows.push([self ? "Total" : "This path", describe(scene, box.cost)]);
  if (self && box.func) rows.push(["Self", describe(scene, self)]);
  const { waiting, weight } = box.cost;
  if (waiting > 0) rows.push(["Waiting", `${amount(scene, waiting)}, ${percent(waiting / weight)} of this box`]);
  const entry = scene.functions.get(box.func);
  if (entry && (!self || entry.total.weight !== weight || entry.self.weight !== self.weight)) {
    rows.push(["Total, all paths", describe(scene, entry.total)], ["Self, all paths", describe(scene, entry.self)]);
  }
  return rows;
}

export function showTooltip(scene: Scene, box: Box, { clientX, clientY }: { clientX: number; clientY: number }): void {
  const tooltip = byId("tooltip");
  const place = definition(scene, box.func).replace(/^.{20,}((\/[^/]*){2})$/, "…$1");
  const origin = [place, scene.profile.functions[box.func].group].filter(Boolean).join(" · ");
  const rows = figures(scene, box).flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
  fill(tooltip, element("strong", "", boxName(scene, box)), element("div", "dim", origin), element("dl", "", ...rows));
  tooltip.hidden = false;
  const left = Math.min(clientX + OFFSET, innerWidth - tooltip.offsetWidth - OFFSET);
  const fitsBelow = clientY + OFFSET + tooltip.offsetHeight < innerHeight;
  const top = fitsBelow ? clientY + OFFSET : clientY - OFFSET - tooltip.offsetHeight;
  tooltip.style.transform = `translate(${Math.round(Math.max(0, left))}px, ${Math.round(Math.max(0, top))}px)`;
}

export function hideTooltip(): void {
  byId("tooltip").hidden = true;
}
