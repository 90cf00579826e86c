// The pane about the selected function.

import { memo } from "../model/memo";
import type { Weighed } from "../model/totals";
import { hideSelected, toggleFocus } from "./actions";
import type { App } from "./app";
import { byId, fill } from "./dom";
import { neighbourList } from "./neighbours";
import { swatch } from "./palette";
import { sourceListings } from "./source";

/** Past this many nodes the pane is slow enough to notice, so it waits until the rest has been drawn. */
const LARGE_TREE = 500_000;

export function mountDetails(app: App): void {
  const body = byId("details-body");
  byId("focus").onclick = () => toggleFocus(app);
  byId("hide").onclick = () => hideSelected(app);
  byId("show-calls").onclick = () => app.change({ showSource: false });
  byId("show-source").onclick = () => app.change({ showSource: true });

  const fillBody = memo((_: Weighed, selected: number, showSource: boolean) => {
    const { name, kind } = app.profile.functions[selected];
    fill(byId("selected-name"), swatch(kind), name);
    byId("selected-name").title = name;
    if (showSource) fill(body, ...sourceListings(app.scene));
    else fill(body, neighbourList(app, "caller"), neighbourList(app, "callee"));
    body.scrollTo(0, 0);
    const hottest = body.querySelector<HTMLElement>(".hottest");
    if (hottest) body.scrollTop = hottest.getBoundingClientRect().top - body.offsetTop - body.clientHeight / 2;
  });

  function refresh(): void {
    const { weighed, selected, state } = app.scene;
    if (selected) fillBody(weighed, selected, state.showSource);
  }

  app.onChange(({ selected, state }) => {
    byId("details").hidden = selected === 0;
    byId("focus").ariaPressed = String(state.focus === selected);
    byId("show-calls").ariaPressed = String(!state.showSource);
    byId("show-source").ariaPressed = String(state.showSource);
    if (app.profile.sizes.nodes < LARGE_TREE) refresh();
    else requestAnimationFrame(() => setTimeout(refresh));
  });
}
