// Weighs the chosen samples onto the stack tree.

import { isComparison, type Profile, type Track } from "../data/profile";
import { nodesOf, type Stacks } from "../data/stacks";

/** From a time, to before another. */
export type Range = readonly [from: number, to: number];

export interface Choice {
  metric: number;
  track: number;
  range: Range | null;
  /** Keeps the samples whose stack holds this function. 0 keeps all. */
  focus: number;
}

/** Each leaf has a row of these. */
export const WEIGHT = 0;
export const VARIANCE = 1;
export const SAMPLES = 2;
export const WAITING = 3;
export const ROW = 4;

/** Running sums over the leaves, so that one subtraction gives a node's self or total cost. */
export interface Sums {
  leavesBefore: Int32Array;
  rows: Float64Array;
  /** In a comparison, `rows` is the new profile's and this the old one's. */
  old: Float64Array | null;
}

function chosenSamples(profile: Profile, { track, range, focus }: Choice): Uint8Array {
  const { time } = profile.samples;
  const { stacks } = profile;
  const chosen = new Uint8Array(time.length).fill(1, profile.tracks[track].first, profile.tracks[track].end);
  if (range) {
    const [from, to] = range;
    for (let i = 0; i < time.length; i++) if (time[i] < from || time[i] >= to) chosen[i] = 0;
  }
  if (focus) {
    const inFocus = new Uint8Array(stacks.parent.length);
    for (const node of nodesOf(stacks, focus, "outermost")) inFocus.fill(1, node, stacks.end[node]);
    for (let i = 0; i < time.length; i++) chosen[i] &= inFocus[stacks.leaf[i]];
  }
  return chosen;
}

function sumSide(profile: Profile, stacks: Stacks, side: Track, metric: number, chosen: Uint8Array): Float64Array {
  const { count, waiting } = profile.samples;
  const { leaf, leavesBefore } = stacks;
  const weights = profile.samples.weights[metric];
  const rows = new Float64Array(ROW * (leavesBefore[stacks.end[0]] + 1));
  for (let i = side.first; i < side.end; i++) {
    const weight = weights[i];
    if (!chosen[i] || weight === 0) continue;
    const row = ROW * (leavesBefore[leaf[i]] + 1);
    rows[row + WEIGHT] += weight;
    rows[row + SAMPLES] += count[i];
    if (count[i] > 0) rows[row + VARIANCE] += (weight * weight) / count[i];
    if (waiting?.[i]) rows[row + WAITING] += weight;
  }
  for (let i = ROW; i < rows.length; i++) rows[i] += rows[i - ROW];
  return rows;
}

export function sumSamples(profile: Profile, stacks: Stacks, choice: Choice): Sums {
  const chosen = chosenSamples(profile, choice);
  const sum = (track: number) => sumSide(profile, stacks, profile.tracks[track], choice.metric, chosen);
  const { leavesBefore } = stacks;
  return isComparison(profile)
    ? { leavesBefore, rows: sum(2), old: sum(1) }
    : { leavesBefore, rows: sum(0), old: null };
}
