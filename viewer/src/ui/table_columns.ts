import { isComparison, type Profile } from "../data/profile";
import { changeMargin, shareMargin } from "../model/margins";
import type { Scene } from "../model/scene";
import type { Entry } from "../model/totals";
import { amountCell, callsCell, changeCell, functionCell, numberCell, shareCell } from "./cells";
import { amount, points } from "./format";

export interface Column {
  key: string;
  title: string;
  help: string;
  /** The class of each cell, which sets its width. */
  widths: string[];
  cells(scene: Scene, entry: Entry): HTMLElement[];
  /** Numbers sort largest first, and text from A. */
  order(scene: Scene, entry: Entry): number | string;
}

type Part = "self" | "total";

const HELP: Record<Part, string> = { self: "the function's own code", total: "the function and all that it calls" };

function costColumn(part: Part, title: string): Column {
  return {
    key: part,
    title,
    help: `The cost of ${HELP[part]}`,
    widths: ["amount", "share"],
    cells: (scene, entry) => [amountCell(scene, entry[part].weight), shareCell(entry[part].weight, scene.whole.weight)],
    order: (_, entry) => entry[part].weight,
  };
}

function changeColumn(part: Part, title: string): Column {
  return {
    key: part,
    title,
    help: `The change in the cost of ${HELP[part]}; grey within sampling noise`,
    widths: ["change"],
    cells: (scene, entry) => [changeCell(scene, entry[part])],
    order: (_, entry) => Math.abs(entry[part].change),
  };
}

function numberColumn(
  about: Pick<Column, "key" | "title" | "help" | "widths">,
  value: (scene: Scene, entry: Entry) => number,
  cell: (scene: Scene, value: number) => HTMLElement,
): Column {
  return { ...about, cells: (scene, entry) => [cell(scene, value(scene, entry))], order: value };
}

const MARGIN = { key: "margin", title: "±", help: "The sampling error of the self cost, at 95% confidence" };

const shareMarginColumn = numberColumn(
  { ...MARGIN, widths: ["margin"] },
  (scene, entry) => (entry.self.weight === 0 ? 0 : shareMargin(scene, entry.self)),
  (_, margin) => numberCell(margin, points(margin), "dim"),
);

const changeMarginColumn = numberColumn(
  { ...MARGIN, widths: ["amount"] },
  (scene, entry) => changeMargin(scene, entry.self),
  (scene, margin) => numberCell(margin, margin > 0 ? amount(scene, margin) : "", "dim"),
);

const [oldColumn, newColumn] = (["Old", "New"] as const).map((title) =>
  numberColumn(
    {
      key: title.toLowerCase(),
      title,
      help: `The self cost in the ${title.toLowerCase()} profile`,
      widths: ["amount"],
    },
    (_, { self }) => (title === "Old" ? self.old : self.weight),
    amountCell,
  ),
);

const callsColumn: Column = {
  key: "calls",
  title: "Calls",
  help: "Counted over the whole run",
  widths: ["calls"],
  cells: (scene, { id }) => [callsCell(scene.profile.functions[id].calls)],
  order: (scene, { id }) => scene.profile.functions[id].calls ?? -1,
};

const nameColumn: Column = {
  key: "name",
  title: "Function",
  help: "",
  widths: [""],
  cells: (scene, { id }) => [functionCell(scene, id)],
  order: (scene, { id }) => scene.profile.functions[id].name,
};

export function columnsFor(profile: Profile): Column[] {
  if (isComparison(profile)) {
    const [self, total] = [changeColumn("self", "Δ Self"), changeColumn("total", "Δ Total")];
    return [self, changeMarginColumn, oldColumn, newColumn, total, nameColumn];
  }
  const margin = profile.samples.count.some((count) => count > 0) ? [shareMarginColumn] : [];
  const calls = profile.functions.some((func) => func.calls !== undefined) ? [callsColumn] : [];
  return [costColumn("self", "Self"), ...margin, costColumn("total", "Total"), ...calls, nameColumn];
}
