// The flame graph's pointer and keys.

import { FlameLayout, type Placed } from "../model/flame_layout";
import type { Box, FlameTree } from "../model/flame_tree";
import { memo } from "../model/memo";
import { zoomOut, zoomTo } from "./actions";
import type { App } from "./app";
import { byId, clamp } from "./dom";
import { paintFlame } from "./flame_paint";
import { grouped } from "./format";
import { RowsCanvas } from "./rows_canvas";
import { hideTooltip, showTooltip } from "./tooltip";

const ROW_HEIGHT = 18;
const TRUNK_ROWS_SHOWN = 3;

function neighbour(layout: FlameLayout, from: Placed, key: string): Placed | undefined {
  const row = layout.row(from.row);
  const beside = (step: number) => row[clamp(row.indexOf(from) + step, 0, row.length - 1)];
  switch (key) {
    case "ArrowLeft":
      return beside(-1);
    case "ArrowRight":
      return beside(1);
    case "ArrowUp":
      return layout.at(from.row - 1, from.x + from.width / 2) ?? from;
    case "ArrowDown":
      return layout.row(from.row + 1).find(({ box }) => box.parent === from.box) ?? from;
    default:
      return undefined;
  }
}

export function mountFlame(app: App): void {
  const scroller = byId("flame");
  const canvas = new RowsCanvas(scroller, ROW_HEIGHT, paint);
  const layoutOf = memo((tree: FlameTree, top: Box, width: number) => new FlameLayout(tree, top, width));
  const layout = () => layoutOf(app.scene.flame, app.scene.zoomed, canvas.width);
  let cursor: Placed | undefined;
  let nextFrame = 0;
  let shownTop: Box | undefined;

  function paint(): void {
    cancelAnimationFrame(nextFrame);
    const isDone = paintFlame(canvas, layout(), app.scene, app.isDark, cursor);
    scroller.ariaBusy = String(!isDone);
    if (!isDone) nextFrame = requestAnimationFrame(paint);
    const [above] = canvas.visibleRows();
    Object.assign(byId("rows-above"), { hidden: above === 0, textContent: `↑ ${grouped(above)} more above` });
  }

  /** A whole graph whose trunk would fill the window opens where it branches. */
  function firstRow(): number {
    const { zoomed, flame } = app.scene;
    if (zoomed.func !== 0 || flame.options.bottomUp) return 0;
    const trunk = layout().trunkLength();
    return trunk * ROW_HEIGHT > 0.7 * scroller.clientHeight ? Math.max(0, trunk - TRUNK_ROWS_SHOWN) : 0;
  }

  function point(placed: Placed | undefined, at?: { clientX: number; clientY: number }): void {
    if (placed && at) showTooltip(app.scene, placed.box, at);
    else hideTooltip();
    if (placed === cursor) return;
    cursor = placed;
    scroller.style.cursor = placed ? "pointer" : "";
    paint();
  }

  function under(event: MouseEvent): Placed | undefined {
    const { row, x } = canvas.pointOf(event);
    return layout().at(row, x);
  }

  function choose(placed: Placed | undefined): void {
    if (placed?.row === 0) zoomOut(app);
    else if (placed) zoomTo(app, placed.box);
  }

  byId("rows-above").onclick = () => scroller.scrollTo(0, 0);
  scroller.addEventListener("mousemove", (event) => point(under(event), event));
  scroller.addEventListener("click", (event) => choose(under(event)));
  for (const type of ["mouseleave", "blur", "wheel"]) {
    scroller.addEventListener(type, () => point(undefined), { passive: true });
  }
  scroller.addEventListener("keydown", (event) => {
    if (event.key === "Enter") choose(cursor);
    const from =
      cursor && layout().row(cursor.row).includes(cursor) ? cursor : layout().row(canvas.visibleRows()[0])[0];
    const next = event.altKey || !from ? undefined : neighbour(layout(), from, event.key);
    if (!next) return;
    event.preventDefault();
    point(next, canvas.reveal(next.row, next.x));
    if (next.box.func) app.change({ selected: next.box.func }, "small");
  });

  app.onChange((scene) => {
    const isEmpty = scene.flame.width(scene.flame.root) === 0;
    byId("nothing").hidden = !isEmpty;
    byId("nothing").textContent =
      app.profile.metrics[scene.state.metric].whyEmpty || "Nothing in this selection has a cost. Esc clears it.";
    scroller.hidden = isEmpty;
    if (scene.zoomed !== shownTop) {
      shownTop = scene.zoomed;
      canvas.rowCount = layout().rowCount;
      scroller.scrollTop = firstRow() * ROW_HEIGHT;
      cursor = undefined;
      hideTooltip();
    }
    paint();
  });
}
