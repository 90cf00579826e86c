// The keys that work anywhere, and their list in the help.

import { clearOneThing, hideSelected, toggle, toggleFocus, toggleTheme, turn, zoomOut } from "./actions";
import type { App } from "./app";
import { byId, element, fill } from "./dom";

type Key = [key: string, does: string, action: () => void];

function allKeys(app: App, moveInTable: (rows: number) => void): Key[] {
  const nextMetric = () => app.change({ metric: (app.state.metric + 1) % app.profile.metrics.length });
  return [
    ["/", "Search", () => byId<HTMLInputElement>("search").select()],
    ["j", "Select the next function in the table", () => moveInTable(1)],
    ["k", "Select the one before", () => moveInTable(-1)],
    ["f", "Focus on the selected function", () => toggleFocus(app)],
    ["h", "Hide it, giving its cost to its callers", () => hideSelected(app)],
    ["s", "Show its source, or its calls", () => toggle(app, "showSource")],
    ["b", "Turn the graph bottom-up, or back", () => turn(app, !app.state.bottomUp)],
    ["r", "Fold recursion", () => toggle(app, "foldRecursion")],
    ["g", "Give the OCaml runtime's cost to its callers", () => toggle(app, "foldRuntime")],
    ["m", "Show the next metric", nextMetric],
    ["d", "Dark or light", () => toggleTheme(app)],
    ["Backspace", "Zoom out one level", () => zoomOut(app)],
    ["Escape", "Clear the search, then the zoom, then the filters", () => clearOneThing(app)],
    ["?", "This help", () => byId<HTMLDialogElement>("help").showModal()],
  ];
}

export function mountKeys(app: App, moveInTable: (rows: number) => void): void {
  const keys = allKeys(app, moveInTable);
  const entry = ([key, does]: Key) => [element("dt", "", element("kbd", "", key)), element("dd", "", does)];
  fill(byId("keys"), ...keys.flatMap(entry));

  byId("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter") moveInTable(0);
    if (event.key === "Enter" || event.key === "Escape") byId("functions").focus();
    if (event.key !== "Escape") event.stopPropagation();
  });
  byId("functions").addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    moveInTable(event.key === "ArrowDown" ? 1 : -1);
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || byId<HTMLDialogElement>("help").open) return;
    const found = keys.find(([key]) => key === event.key);
    if (!found) return;
    event.preventDefault();
    found[2]();
  });
}
