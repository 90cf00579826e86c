// What the profile is, what it lacks, and the search.

import type { Scene } from "../model/scene";
import { toggleTheme } from "./actions";
import type { App } from "./app";
import { byId, element, fill } from "./dom";
import { describe, grouped } from "./format";

function matchSummary(scene: Scene): string {
  const { matches, functions } = scene;
  if (!matches) return "";
  let count = 0;
  for (const id of functions.keys()) count += matches.matched[id];
  if (count === 0) return "No function matches";
  return `${grouped(count)} ${count === 1 ? "function" : "functions"}: ${describe(scene, matches.cost)}`;
}

export function mountHeader(app: App): void {
  const { title, metrics } = app.profile;
  document.title = `${title} · dwell`;
  Object.assign(byId("title"), { textContent: title, title });

  const metric = byId<HTMLSelectElement>("metric");
  metric.hidden = metrics.length < 2;
  fill(metric, ...metrics.map(({ name }) => element("option", "", name)));
  metric.onchange = () => app.change({ metric: metric.selectedIndex });

  const search = byId<HTMLInputElement>("search");
  search.oninput = () => app.change({ query: search.value }, app.state.query ? "small" : "large");
  byId("theme").onclick = () => toggleTheme(app);
  byId("show-help").onclick = () => byId<HTMLDialogElement>("help").showModal();
  byId("help").onclick = () => byId<HTMLDialogElement>("help").close();

  app.onChange((scene) => {
    const { facts, notes } = metrics[scene.state.metric];
    Object.assign(byId("facts"), { textContent: facts, title: facts });
    fill(byId("notes"), ...notes.map((note) => element("li", "", note)));
    metric.selectedIndex = scene.state.metric;
    if (search.value !== scene.state.query) search.value = scene.state.query;
    byId("matches").textContent = matchSummary(scene);
  });
}
