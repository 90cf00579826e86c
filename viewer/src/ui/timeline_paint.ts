import { type Activity, activity, SHADES } from "../model/activity";
import type { Scene } from "../model/scene";
import type { Range } from "../model/sums";
import { clamp, element, fill } from "./dom";
import { inUnit, seconds } from "./format";
import { colour, themeColour } from "./palette";
import type { RowsCanvas } from "./rows_canvas";

/** The width of the tracks' names. The style sheet's #axis has the same margin. */
export const GUTTER = 200;
const INDENT = 10;
const TICK_SPACING = 90;

export function paintAxis(axis: HTMLElement, duration: number, width: number): void {
  const least = Math.max(1, (duration * TICK_SPACING) / width);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);
  const ticks = Array.from({ length: Math.ceil((duration - least / 2) / step) }, (_, i) => {
    const tick = element("span", "", i === 0 ? "0" : seconds(i * step, step));
    tick.style.left = `${(i * step * width) / duration}px`;
    return tick;
  });
  fill(axis, ...ticks);
}

export class TimelinePainter {
  private readonly activities = new Map<string, Activity>();

  constructor(private readonly canvas: RowsCanvas) {}

  paint(scene: Scene, dark: boolean, range: Range | null): void {
    const { canvas } = this;
    const { profile, state } = scene;
    const tracks = profile.tracks;
    canvas.rowCount = tracks.length;
    const context = canvas.begin();
    const chosen = profile.tracks[state.track];
    const [first, end] = canvas.visibleRows();
    tracks.slice(first, end).forEach((track, i) => {
      const row = first + i;
      context.globalAlpha = track.first >= chosen.first && track.end <= chosen.end ? 1 : 0.4;
      context.fillStyle = themeColour(state.track && track === chosen ? "accent" : "text");
      const x = 12 + INDENT * track.level;
      canvas.fillFitted([track.name], x, row, GUTTER - x - 8);
      context.fillStyle = themeColour("line");
      canvas.fillSharp(GUTTER, (row + 1) * canvas.rowHeight - 1, canvas.width - GUTTER, 1);
      if (profile.duration > 0) this.paintActivity(scene, row, dark);
      else this.paintTotal(scene, row);
    });
    if (range) this.paintRange(range, profile.duration, first, end);
  }

  private activityOf({ profile, state }: Scene, row: number, bins: number): Activity {
    const key = [row, state.metric, bins].join();
    const found = this.activities.get(key) ?? activity(profile, profile.tracks[row], state.metric, bins);
    this.activities.set(key, found);
    return found;
  }

  private paintActivity(scene: Scene, row: number, dark: boolean): void {
    const { canvas } = this;
    const width = canvas.width - GUTTER;
    const bins = clamp(Math.min(Math.floor(width / 3), scene.profile.sizes.samples), 40, 1000);
    const { heights, totals, peak } = this.activityOf(scene, row, bins);
    const { profile, state } = scene;
    let full = peak;
    if (profile.metrics[state.metric].unit === "nanoseconds") {
      // Threads share a scale: running all the time, or else the most that the whole program did.
      const busy = Math.min(1, this.activityOf(scene, 0, bins).peak);
      full = profile.tracks[row].isThread ? busy : Math.max(busy, peak);
    }
    const colours = SHADES.map((shade) => colour(shade, dark, shade === "waiting" ? 0.8 : 1.35));
    for (let bin = 0; bin < bins; bin++) {
      let y = (row + 1) * canvas.rowHeight - 1;
      colours.forEach((shade, i) => {
        const height = (heights[bin * SHADES.length + i] * (canvas.rowHeight - 3)) / Math.max(full, totals[bin]);
        if (!(height > 0)) return;
        y -= height;
        canvas.context.fillStyle = shade;
        canvas.fillSharp(GUTTER + (bin * width) / bins, y, width / bins, height);
      });
    }
  }

  /** For samples that have threads but no times. */
  private paintTotal({ profile, state }: Scene, row: number): void {
    const { first, end } = profile.tracks[row];
    const total = profile.samples.weights[state.metric].subarray(first, end).reduce((sum, weight) => sum + weight, 0);
    this.canvas.context.fillStyle = themeColour("dim");
    this.canvas.fillFitted([inUnit(total, profile.metrics[state.metric].unit)], GUTTER, row, GUTTER);
  }

  private paintRange(range: Range, duration: number, firstRow: number, endRow: number): void {
    const { canvas } = this;
    const [left, right] = range.map((time) => GUTTER + (time * (canvas.width - GUTTER)) / duration);
    const [y, height] = [firstRow * canvas.rowHeight, (endRow - firstRow) * canvas.rowHeight];
    Object.assign(canvas.context, { fillStyle: themeColour("page"), globalAlpha: 0.72 });
    canvas.fillSharp(GUTTER, y, left - GUTTER, height);
    canvas.fillSharp(right, y, canvas.width - right, height);
    Object.assign(canvas.context, { fillStyle: themeColour("accent"), globalAlpha: 1 });
    for (const x of [left, right - 2]) canvas.fillSharp(x, y, 2, height);
  }
}
