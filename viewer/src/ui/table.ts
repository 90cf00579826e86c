// The table of functions. Rows are added as it is scrolled.

import { memo } from "../model/memo";
import type { Scene } from "../model/scene";
import type { Matches } from "../model/search";
import type { Entry } from "../model/totals";
import type { App } from "./app";
import { button, byId, clamp, element, fill, titled } from "./dom";
import { type Column, columnsFor } from "./table_columns";

const ROWS_AT_ONCE = 40;

function sortedEntries(scene: Scene, column: Column, reverse: boolean): Entry[] {
  const keyed = [...scene.functions.values()].map((entry) => ({ entry, key: column.order(scene, entry) }));
  keyed.sort((a, b) => {
    if (a.key === b.key) return b.entry.total.weight - a.entry.total.weight;
    return a.key < b.key === (typeof a.key === "string") ? -1 : 1;
  });
  const entries = keyed.map(({ entry }) => entry);
  return reverse ? entries.reverse() : entries;
}

/** Returns what moves the selection by some rows. */
export function mountTable(app: App): (rows: number) => void {
  const scroller = byId("functions");
  const columns = columnsFor(app.profile);
  const body = element("tbody");
  const sortColumn = () => columns.find(({ key }) => key === app.state.sort.replace("-", "")) ?? columns[0];
  const isReversed = () => app.state.sort.startsWith("-");
  const headings = columns.map((column) => {
    const sort = () => app.change({ sort: `${column === sortColumn() && !isReversed() ? "-" : ""}${column.key}` });
    const heading = element("th", column.key === "name" ? "" : "number", button("", column.title, sort));
    return Object.assign(titled(column.help, heading), { colSpan: column.widths.length });
  });
  const widths = element("colgroup", "", ...columns.flatMap((c) => c.widths.map((width) => element("col", width))));
  scroller.append(element("table", "", widths, element("thead", "", element("tr", "", ...headings)), body));

  let entries: Entry[] = [];

  function addRows(end: number): void {
    for (const entry of entries.slice(body.rows.length, end)) {
      const row = element("tr", "choice", ...columns.flatMap((column) => column.cells(app.scene, entry)));
      row.onclick = () => app.change({ selected: entry.id });
      body.append(row);
    }
    for (let i = 0; i < body.rows.length; i++) {
      body.rows[i].classList.toggle("selected", entries[i].id === app.scene.selected);
    }
  }

  const sorted = memo((_: Scene["functions"], column: Column, reverse: boolean) => {
    headings.forEach((heading, i) => {
      const ascends = reverse !== (column.key === "name");
      heading.ariaSort = columns[i] === column ? (ascends ? "ascending" : "descending") : null;
    });
    return sortedEntries(app.scene, column, reverse);
  });
  const restart = memo((all: Entry[], matches: Matches | null) => {
    entries = matches ? all.filter(({ id }) => matches.matched[id]) : all;
    fill(body);
    scroller.scrollTop = 0;
  });

  scroller.addEventListener("scroll", () => {
    const nearEnd = scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight;
    if (nearEnd) addRows(body.rows.length + ROWS_AT_ONCE);
  });
  app.onChange((scene) => {
    restart(sorted(scene.functions, sortColumn(), isReversed()), scene.matches);
    // No row is lower than this, so the table always reaches below the window, and scrolls.
    addRows(Math.max(ROWS_AT_ONCE, innerHeight / 20));
  });

  return (rows) => {
    if (entries.length === 0) return;
    const index = entries.findIndex(({ id }) => id === app.scene.selected);
    const next = index < 0 || index >= body.rows.length ? 0 : clamp(index + rows, 0, entries.length - 1);
    addRows(next + 2);
    app.change({ selected: entries[next].id }, "small");
    body.rows[next].scrollIntoView({ block: "nearest" });
  };
}
