// How much of each kind of work a track did over time.

import type { Profile, Track } from "../data/profile";

export const SHADES = ["own", "library", "runtime", "gc", "label", "waiting"] as const;
export type Shade = (typeof SHADES)[number];

/** Time is counted in lengths of a bin, so that 1 is one thread running throughout. */
export interface Activity {
  /** For each bin, a height for each shade. */
  heights: Float64Array;
  totals: Float64Array;
  peak: number;
}

export function activity(profile: Profile, track: Track, metric: number, bins: number): Activity {
  const { time, count, waiting, weights } = profile.samples;
  const { func, leaf } = profile.stacks;
  const isTime = profile.metrics[metric].unit === "nanoseconds";
  const binLength = profile.duration / bins;
  const shadeOf = profile.functions.map(({ kind }) => SHADES.indexOf(kind));
  const heights = new Float64Array(bins * SHADES.length);

  for (let i = track.first; i < track.end; i++) {
    if (time[i] < 0) continue;
    const shade = waiting?.[i] ? SHADES.length - 1 : shadeOf[func[leaf[i]]];
    const taken = time[i] / binLength;
    if (!isTime) {
      heights[Math.floor(taken) * SHADES.length + shade] += weights[metric][i];
      continue;
    }
    // An observation stands for the time that led up to it. A sample of several has the time of the first.
    const length = weights[metric][i] / 1000 / binLength;
    const start = Math.max(0, taken - length / Math.max(1, count[i]));
    const end = Math.min(bins, start + length);
    for (let bin = Math.floor(start); bin < end; bin++) {
      heights[bin * SHADES.length + shade] += Math.min(end, bin + 1) - Math.max(start, bin);
    }
  }

  const totals = new Float64Array(bins);
  heights.forEach((height, slot) => {
    totals[Math.floor(slot / SHADES.length)] += height;
  });
  return { heights, totals, peak: Math.max(...totals) };
}
