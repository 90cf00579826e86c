import type { FlameLayout, Placed } from "../model/flame_layout";
import type { Box } from "../model/flame_tree";
import { isBeyondNoise } from "../model/margins";
import type { Scene } from "../model/scene";
import { shorterNames } from "./format";
import { colour, themeColour, variationOf } from "./palette";
import type { RowsCanvas } from "./rows_canvas";
import { boxName } from "./tooltip";

const FADED = 0.4;
const MOSTLY = 0.8;
const TEXT_MARGIN = 4;

function boxColour(scene: Scene, { func, cost }: Box, dark: boolean, strength: number): string {
  const { kind, name } = scene.profile.functions[func];
  const tone = cost.waiting > MOSTLY * cost.weight ? "waiting" : kind;
  if (!scene.weighed.sums.old) return colour(tone, dark, strength, variationOf(name));
  if (!isBeyondNoise(scene, cost)) return colour("same", dark, strength);
  const relative = Math.abs(cost.change) / Math.max(cost.weight, cost.old);
  return colour(cost.change > 0 ? "more" : "less", dark, strength * (0.55 + 0.8 * Math.sqrt(relative)));
}

/** Returns false if some rows take more work, and were left for another call. */
export function paintFlame(canvas: RowsCanvas, layout: FlameLayout, scene: Scene, dark: boolean, cursor?: Placed) {
  canvas.rowCount = layout.rowCount;
  // Reaching the last row makes the count exact, which may scroll back.
  const ready = layout.advanceTo(canvas.visibleRows()[1] + 1);
  canvas.rowCount = layout.rowCount;
  const context = canvas.begin();
  const [text, dim, match] = [themeColour("text"), themeColour("dim"), themeColour("match")];
  const height = canvas.rowHeight - 1;

  const paint = (placed: Placed) => {
    const { box, row, x } = placed;
    const y = row * canvas.rowHeight;
    const width = placed.width > 3 ? placed.width - 1 : placed.width;
    const isMatch = scene.matches?.matched[box.func] === 1;
    const strength = scene.matches ? FADED : 1;
    context.fillStyle = isMatch ? match : boxColour(scene, box, dark, strength);
    canvas.fillSharp(x, y, width, height);
    if (placed.slivers) {
      // A blank there would read as this box's own cost.
      context.fillStyle = colour("same", dark, FADED);
      canvas.fillSharp(placed.slivers.x, y + canvas.rowHeight, placed.slivers.width, height);
    }
    context.fillStyle = scene.matches && !isMatch ? dim : text;
    if (width > 28) canvas.fillFitted(shorterNames(boxName(scene, box)), x + TEXT_MARGIN, row, width - 2 * TEXT_MARGIN);
    if (placed === cursor) {
      context.strokeStyle = text;
      context.strokeRect(x + 0.5, y + 0.5, Math.max(1, width - 1), height - 1);
    }
    if (box.func !== 0 && box.func === scene.state.selected) canvas.fillSharp(x, y + height - 2, width, 2);
  };

  const [first, end] = canvas.visibleRows();
  for (let row = first; row < Math.min(end, ready); row++) layout.row(row).forEach(paint);
  return ready >= end;
}
