// The cells that the tables share. Each number's exact value is in its data-value.

import type { Cost } from "../model/cost";
import { isBeyondNoise } from "../model/margins";
import type { Scene } from "../model/scene";
import { element, titled } from "./dom";
import { amount, baseName, definition, grouped, percent, signedAmount } from "./format";
import { swatch } from "./palette";

export function numberCell(value: number, text: string, className = ""): HTMLElement {
  const cell = element("td", `number ${value === 0 ? "dim" : className}`, text);
  cell.dataset.value = String(value);
  return cell;
}

export function amountCell(scene: Scene, value: number): HTMLElement {
  return numberCell(value, amount(scene, value));
}

export function shareCell(value: number, whole: number): HTMLElement {
  const share = whole === 0 ? 0 : value / whole;
  const cell = numberCell(share, value === 0 ? "" : percent(share), "bar");
  cell.style.setProperty("--share", `${100 * share}%`);
  return cell;
}

export function changeCell(scene: Scene, cost: Cost): HTMLElement {
  const tone = cost.change > 0 ? "more" : "less";
  return numberCell(cost.change, signedAmount(scene, cost.change), isBeyondNoise(scene, cost) ? tone : "dim");
}

export function callsCell(calls: number | undefined): HTMLElement {
  return calls === undefined ? element("td") : numberCell(calls, grouped(calls));
}

export function functionCell(scene: Scene, id: number): HTMLElement {
  const { name, kind, group } = scene.profile.functions[id];
  const where = definition(scene, id);
  const origin = element("span", "dim", baseName(where) || group);
  const cell = element("td", "function", swatch(kind), element("span", "name", name), origin);
  return titled([name, where, group].filter(Boolean).join("\n"), cell);
}
