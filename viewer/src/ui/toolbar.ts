// The switches above the flame graph, and its legend.

import { isComparison, type Profile } from "../data/profile";
import { SHADES } from "../model/activity";
import { memo } from "../model/memo";
import type { State } from "../model/state";
import { toggle, turn } from "./actions";
import type { App } from "./app";
import { byId, element, fill } from "./dom";
import { publishColours, swatch, TONE_NAMES, type Tone } from "./palette";

const SWITCHES: Record<string, [isOn: (state: State) => boolean, press: (app: App) => void]> = {
  "top-down": [(state) => !state.bottomUp, (app) => turn(app, false)],
  "bottom-up": [(state) => state.bottomUp, (app) => turn(app, true)],
  "new-widths": [(state) => !state.oldWidths, (app) => app.change({ oldWidths: false })],
  "old-widths": [(state) => state.oldWidths, (app) => app.change({ oldWidths: true })],
  "fold-recursion": [(state) => state.foldRecursion, (app) => toggle(app, "foldRecursion")],
  "fold-runtime": [(state) => state.foldRuntime, (app) => toggle(app, "foldRuntime")],
};

function tonesIn(profile: Profile): Tone[] {
  const present = new Set<Tone>(profile.functions.slice(1).map(({ kind }) => kind));
  if (profile.samples.waiting) present.add("waiting");
  return SHADES.filter((shade) => present.has(shade));
}

export function mountToolbar(app: App): void {
  const legend: Tone[] = isComparison(app.profile) ? ["more", "less", "same"] : tonesIn(app.profile);
  fill(byId("legend"), ...legend.map((tone) => element("span", "", swatch(tone), TONE_NAMES[tone])));
  byId("widths").hidden = !isComparison(app.profile);
  byId("fold-runtime").hidden = !app.profile.canFoldRuntime;
  for (const [id, [, press]] of Object.entries(SWITCHES)) byId(id).onclick = () => press(app);

  const useColours = memo(publishColours);
  app.onChange(({ state }) => {
    useColours(app.isDark);
    for (const [id, [isOn]] of Object.entries(SWITCHES)) byId(id).ariaPressed = String(isOn(state));
  });
}
