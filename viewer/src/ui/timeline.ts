// The timeline's pointer and keys.

import { isComparison } from "../data/profile";
import type { Range } from "../model/sums";
import type { App } from "./app";
import { byId, clamp } from "./dom";
import { RowsCanvas } from "./rows_canvas";
import { GUTTER, paintAxis, TimelinePainter } from "./timeline_paint";

const ROW_HEIGHT = 20;
const SHORTEST_DRAG = 3;

/** For each key, how far it moves a range's start and end, in lengths of the range. */
const RANGE_KEYS: Record<string, Range | undefined> = {
  ArrowLeft: [-0.25, -0.25],
  ArrowRight: [0.25, 0.25],
  "+": [0.25, -0.25],
  "-": [-0.5, 0.5],
};

function moved([from, to]: Range, [start, end]: Range, duration: number): Range | null {
  const length = clamp(Math.round((to - from) * (1 + end - start)), 1, duration);
  const first = clamp(Math.round(from + (to - from) * start), 0, duration - length);
  return length < duration ? [first, first + length] : null;
}

export function mountTimeline(app: App): void {
  const { duration, tracks } = app.profile;
  const hasThreads = tracks.length > 1 && !isComparison(app.profile);
  byId("timeline").hidden = duration === 0 && !hasThreads;
  if (byId("timeline").hidden) return;
  byId("timeline-hint").textContent = duration > 0 ? "Drag to choose a time" : "Click to choose a thread";

  const scroller = byId("tracks");
  const canvas = new RowsCanvas(scroller, ROW_HEIGHT, paint);
  const painter = new TimelinePainter(canvas);
  let drag: { startX: number; range: Range | null } | null = null;

  function paint(): void {
    painter.paint(app.scene, app.isDark, drag?.range ?? app.state.range);
    if (duration > 0) paintAxis(byId("axis"), duration, canvas.width - GUTTER);
  }

  const timeAt = (x: number) => Math.round(clamp((x - GUTTER) / (canvas.width - GUTTER), 0, 1) * duration);

  scroller.addEventListener("pointerdown", (event) => {
    const { x, row } = canvas.pointOf(event);
    if (event.button !== 0 || x >= canvas.width) return;
    if (x >= GUTTER && duration > 0) {
      drag = { startX: x, range: null };
      scroller.setPointerCapture(event.pointerId);
    } else if (hasThreads && row < tracks.length) {
      app.change({ track: row === app.state.track ? 0 : row });
    }
  });
  scroller.addEventListener("pointermove", (event) => {
    const { x, row } = canvas.pointOf(event);
    const onName = x < GUTTER || duration === 0;
    scroller.style.cursor = onName ? (hasThreads ? "pointer" : "") : "crosshair";
    scroller.title = onName ? (tracks[row]?.name ?? "") : "";
    if (!drag) return;
    const [from, to] = [timeAt(Math.min(x, drag.startX)), timeAt(Math.max(x, drag.startX))];
    drag.range = Math.abs(x - drag.startX) >= SHORTEST_DRAG && from < to ? [from, to] : null;
    paint();
  });
  scroller.addEventListener("lostpointercapture", () => {
    const range = drag?.range ?? null;
    drag = null;
    app.change({ range });
  });
  scroller.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const move = RANGE_KEYS[event.key];
    if (move && duration > 0) {
      app.change({ range: moved(app.state.range ?? [0, duration], move, duration) }, "small");
    } else if (hasThreads && (event.key === "ArrowUp" || event.key === "ArrowDown")) {
      app.change({ track: clamp(app.state.track + (event.key === "ArrowUp" ? -1 : 1), 0, tracks.length - 1) }, "small");
      canvas.reveal(app.state.track, 0);
    } else {
      return;
    }
    event.preventDefault();
  });
  app.onChange(paint);
}
