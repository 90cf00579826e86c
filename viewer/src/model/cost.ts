import type { Sums } from "./sums";

/** What some samples add up to. In a comparison, `weight` is the new profile's. */
export class Cost {
  weight = 0;
  variance = 0;
  samples = 0;
  waiting = 0;
  old = 0;
  oldVariance = 0;
  oldSamples = 0;

  /** A cost that was measured outright, and so has no margin. */
  static exactly(weight: number): Cost {
    return Object.assign(new Cost(), { weight });
  }

  /** Adds the self cost of the nodes from `first` to before `end`. */
  add(sums: Sums, first: number, end: number): this {
    this.weight += sums.weight[end] - sums.weight[first];
    this.variance += sums.variance[end] - sums.variance[first];
    this.samples += sums.samples[end] - sums.samples[first];
    if (sums.waiting) this.waiting += sums.waiting[end] - sums.waiting[first];
    if (sums.old) {
      this.old += sums.old.weight[end] - sums.old.weight[first];
      this.oldVariance += sums.old.variance[end] - sums.old.variance[first];
      this.oldSamples += sums.old.samples[end] - sums.old.samples[first];
    }
    return this;
  }

  get change(): number {
    return this.weight - this.old;
  }
}

export function hasCost(sums: Sums, first: number, end: number): boolean {
  const { weight, old } = sums;
  return weight[end] !== weight[first] || (old !== null && old.weight[end] !== old.weight[first]);
}
