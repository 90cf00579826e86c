// What both the keys and the controls can do.

import type { Box } from "../model/flame_tree";
import type { App } from "./app";

type Switch = "foldRecursion" | "foldRuntime" | "showSource";

export function toggle(app: App, name: Switch): void {
  app.change({ [name]: !app.state[name] });
}

export function turn(app: App, bottomUp: boolean): void {
  if (bottomUp !== app.state.bottomUp) app.change({ bottomUp, zoom: [] });
}

export function zoomTo(app: App, box: Box): void {
  const [, ...below] = box.path();
  app.change({ zoom: below.map(({ func }) => func), selected: box.func });
}

export function zoomOut(app: App): void {
  const { parent } = app.scene.zoomed;
  if (parent) zoomTo(app, parent);
}

export function toggleFocus(app: App): void {
  const { selected } = app.scene;
  app.change({ focus: app.state.focus === selected ? 0 : selected, selected, zoom: [] });
}

export function hideSelected(app: App): void {
  const { selected, state } = app.scene;
  if (!selected) return;
  app.change({ hidden: [...state.hidden, selected], selected: 0, focus: state.focus === selected ? 0 : state.focus });
}

export function toggleTheme(app: App): void {
  app.change({ theme: app.isDark ? "light" : "dark" }, "small");
}

/** The search first, then the zoom, then the filters. */
export function clearOneThing(app: App): void {
  if (app.state.query) app.change({ query: "" });
  else if (app.scene.zoomed.parent) app.change({ zoom: [] });
  else app.change({ zoom: [], range: null, track: 0, focus: 0, hidden: [], selected: 0 });
}
