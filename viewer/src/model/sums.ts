// Weighs the chosen samples onto the stack tree.

import { isComparison, type Profile, type Track } from "../data/profile";
import { outermostCalls, type Stacks } from "../data/stacks";

/** From a time, to before another. */
export type Range = readonly [from: number, to: number];

export interface Choice {
  metric: number;
  track: number;
  range: Range | null;
  /** Keeps the samples whose stack holds this function. 0 keeps all. */
  focus: number;
}

/** Running sums over the nodes, so that one subtraction gives a node's self or total cost. */
export interface SideSums {
  weight: Float64Array;
  variance: Float64Array;
  waiting: Float64Array | null;
  samples: Float64Array;
}

export interface Sums extends SideSums {
  old: SideSums | null;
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
    for (const node of outermostCalls(stacks, focus)) inFocus.fill(1, node, stacks.end[node]);
    for (let i = 0; i < time.length; i++) chosen[i] &= inFocus[stacks.leaf[i]];
  }
  return chosen;
}

function sumSide(profile: Profile, stacks: Stacks, side: Track, metric: number, chosen: Uint8Array): SideSums {
  const { count, waiting: isWaiting } = profile.samples;
  const weights = profile.samples.weights[metric];
  const column = () => new Float64Array(stacks.parent.length + 1);
  const [weight, variance, samples, waiting] = [column(), column(), column(), isWaiting && column()];
  for (let i = side.first; i < side.end; i++) {
    const amount = weights[i];
    if (!chosen[i] || amount === 0) continue;
    const slot = stacks.leaf[i] + 1;
    samples[slot] += count[i];
    weight[slot] += amount;
    if (count[i] > 0) variance[slot] += (amount * amount) / count[i];
    if (waiting && isWaiting?.[i]) waiting[slot] += amount;
  }
  for (const sums of [weight, variance, samples, waiting]) {
    if (sums) for (let slot = 1; slot < sums.length; slot++) sums[slot] += sums[slot - 1];
  }
  return { weight, variance, waiting, samples };
}

export function sumSamples(profile: Profile, stacks: Stacks, choice: Choice): Sums {
  const chosen = chosenSamples(profile, choice);
  const sum = (track: number) => sumSide(profile, stacks, profile.tracks[track], choice.metric, chosen);
  return isComparison(profile) ? { ...sum(2), old: sum(1) } : { ...sum(0), old: null };
}
