import { ROW, SAMPLES, type Sums, VARIANCE, WAITING, WEIGHT } from "./sums";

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
  add({ leavesBefore, rows, old }: Sums, first: number, end: number): this {
    const from = ROW * leavesBefore[first];
    const to = ROW * leavesBefore[end];
    if (from === to) return this;
    this.weight += rows[to + WEIGHT] - rows[from + WEIGHT];
    this.variance += rows[to + VARIANCE] - rows[from + VARIANCE];
    this.samples += rows[to + SAMPLES] - rows[from + SAMPLES];
    this.waiting += rows[to + WAITING] - rows[from + WAITING];
    if (old) {
      this.old += old[to + WEIGHT] - old[from + WEIGHT];
      this.oldVariance += old[to + VARIANCE] - old[from + VARIANCE];
      this.oldSamples += old[to + SAMPLES] - old[from + SAMPLES];
    }
    return this;
  }

  get change(): number {
    return this.weight - this.old;
  }
}

export function hasCost({ leavesBefore, rows, old }: Sums, first: number, end: number): boolean {
  const from = ROW * leavesBefore[first] + WEIGHT;
  const to = ROW * leavesBefore[end] + WEIGHT;
  return rows[to] !== rows[from] || (old !== null && old[to] !== old[from]);
}
