// The selected function's source, with each line's cost.

import { loadSources } from "../data/profile";
import { memo } from "../model/memo";
import type { Scene } from "../model/scene";
import { type Entry, lineTotals } from "../model/totals";
import { amountCell } from "./cells";
import { element, titled } from "./dom";
import { describe } from "./format";

const sources = memo(loadSources);

function costCell(scene: Scene, entry: Entry | undefined, part: "self" | "total", largest: number): HTMLElement {
  if (!entry || entry[part].weight === 0) return element("td");
  const cell = titled(describe(scene, entry[part]), amountCell(scene, entry[part].weight));
  cell.classList.add("bar");
  cell.style.setProperty("--share", `${(100 * entry[part].weight) / largest}%`);
  return cell;
}

function listing(scene: Scene, file: number, costs: Map<number, Entry>, largest: number): HTMLElement {
  const source = sources()?.[file];
  const lines = new Set([...costs.keys(), ...(source?.excerpts[scene.selected] ?? [])]);
  const body = element("tbody");
  for (const line of [...lines].sort((a, b) => a - b)) {
    const entry = costs.get(line);
    const row = element(
      "tr",
      body.rows.length > 0 && !lines.has(line - 1) ? "after-gap" : "",
      costCell(scene, entry, "self", largest),
      costCell(scene, entry, "total", largest),
      element("td", "number dim", line ? String(line) : ""),
      line ? element("td", "code", source?.lines[line] ?? "") : element("td", "dim", "No line known"),
    );
    row.classList.toggle("hottest", entry?.total.weight === largest);
    body.append(row);
  }
  const headings = ["Self", "Total", "Line"].map((title) => element("th", "number", title));
  const head = element("tr", "", ...headings, element("th", "path", scene.profile.files[file]));
  const why = sources() ? source?.problem : "This page was made with --no-source.";
  const problem = why ? element("p", "problem", why) : null;
  return element("section", "", problem, element("table", "source", element("thead", "", head), body));
}

export function sourceListings(scene: Scene): HTMLElement[] {
  const { sites } = scene.profile;
  const entries = lineTotals(scene.profile, scene.weighed, scene.selected).filter(({ total }) => total.weight !== 0);
  if (entries.every(({ id }) => sites.line[id] === 0)) {
    const why = entries.length > 0 ? "has no line information. Building with -g gives it." : "has no samples to show.";
    return [element("p", "dim", `This function ${why}`)];
  }
  entries.sort((a, b) => b.total.weight - a.total.weight);
  const byFile = new Map<number, Map<number, Entry>>();
  for (const entry of entries) {
    const lines = byFile.get(sites.file[entry.id]) ?? new Map();
    byFile.set(sites.file[entry.id], lines.set(sites.line[entry.id], entry));
  }
  return [...byFile].map(([file, costs]) => listing(scene, file, costs, entries[0].total.weight));
}
