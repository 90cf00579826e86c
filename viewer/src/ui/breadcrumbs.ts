// The filters in force, and the path to the zoomed box.

import type { Box } from "../model/flame_tree";
import type { Scene } from "../model/scene";
import type { State } from "../model/state";
import { zoomTo } from "./actions";
import type { App } from "./app";
import { button, byId, element, fill, titled } from "./dom";
import { describe, seconds } from "./format";
import { boxName } from "./tooltip";

const LAST_CRUMBS = 5;

function filters({ profile, state }: Scene): [label: string, removal: Partial<State>][] {
  const found: [string, Partial<State>][] = [];
  if (state.track) found.push([profile.tracks[state.track].name, { track: 0 }]);
  if (state.range) {
    const [from, to] = state.range;
    found.push([state.range.map((time) => seconds(time, (to - from) / 100)).join(" to "), { range: null }]);
  }
  if (state.focus) found.push([`Focus: ${profile.functions[state.focus].name}`, { focus: 0, zoom: [] }]);
  for (const id of state.hidden) {
    found.push([`Hidden: ${profile.functions[id].name}`, { hidden: state.hidden.filter((other) => other !== id) }]);
  }
  return found;
}

export function mountBreadcrumbs(app: App): void {
  app.onChange((scene) => {
    const chip = ([label, removal]: [string, Partial<State>]) =>
      titled(
        `${label} (click to remove)`,
        button("chip", label, () => app.change(removal)),
      );
    fill(byId("filters"), ...filters(scene).map(chip));

    const crumb = (box: Box, label: string) =>
      titled(
        boxName(scene, box),
        button("crumb", label, () => zoomTo(app, box)),
      );
    const path = scene.zoomed.path();
    const skipped = Math.max(0, path.length - 1 - LAST_CRUMBS);
    const shown = skipped > 1 ? [path[0], ...path.slice(skipped)] : path;
    const crumbs = shown.map((box, i) => crumb(box, skipped > 1 && i === 1 ? `${skipped} more` : boxName(scene, box)));
    fill(byId("crumbs"), ...crumbs, element("span", "dim", describe(scene, scene.zoomed.cost)));
  });
}
