// Self and total cost by function, caller, callee and line. A sample counts once, however deep its recursion.

import type { Profile } from "../data/profile";
import { nodesOf, type Stacks } from "../data/stacks";
import { Cost, hasCost } from "./cost";
import type { Sums } from "./sums";

export interface Weighed {
  stacks: Stacks;
  sums: Sums;
  /** Nothing is left out, so what is known only of the whole profile applies. */
  isWhole: boolean;
}

export interface Entry {
  /** A function or a site. */
  id: number;
  self: Cost;
  total: Cost;
}

/** Sums nodes, which must come in order, by a key. */
class Tally {
  private readonly byKey: (Entry | null)[];
  private readonly countedUntil: Int32Array;

  constructor(
    private readonly weighed: Weighed,
    keys: number,
  ) {
    this.byKey = new Array(keys).fill(null);
    this.countedUntil = new Int32Array(keys);
  }

  add(id: number, node: number): void {
    const { stacks, sums } = this.weighed;
    if (node >= this.countedUntil[id]) {
      const end = stacks.end[node];
      if (!hasCost(sums, node, end)) return;
      this.countedUntil[id] = end;
      this.byKey[id] ??= { id, self: new Cost(), total: new Cost() };
      this.byKey[id].total.add(sums, node, end);
    }
    this.byKey[id]?.self.add(sums, node, node + 1);
  }

  /** Without key 0, which means none. */
  entries(): Entry[] {
    return this.byKey.slice(1).filter((entry) => entry !== null);
  }
}

export function functionTotals(profile: Profile, weighed: Weighed, metric: number): Map<number, Entry> {
  const { func } = weighed.stacks;
  const tally = new Tally(weighed, profile.functions.length);
  for (let node = 1; node < func.length; node++) tally.add(func[node], node);
  const byId = new Map(tally.entries().map((entry) => [entry.id, entry]));
  if (!weighed.isWhole) return byId;
  profile.functions.forEach(({ costs, calls }, id) => {
    const total = costs?.[metric];
    if (!total && !calls) return;
    const entry = byId.get(id) ?? { id, self: new Cost(), total: new Cost() };
    if (total !== undefined) entry.total = Cost.exactly(total);
    byId.set(id, entry);
  });
  return byId;
}

export function lineTotals(profile: Profile, weighed: Weighed, id: number): Entry[] {
  const tally = new Tally(weighed, profile.sizes.sites);
  for (const node of nodesOf(weighed.stacks, id, "all")) tally.add(weighed.stacks.frame[node] >> 1, node);
  return tally.entries();
}

function callTotals(profile: Profile, weighed: Weighed, id: number, role: "caller" | "callee"): Entry[] {
  const { func, parent, end } = weighed.stacks;
  const tally = new Tally(weighed, profile.functions.length);
  for (const call of nodesOf(weighed.stacks, id, role === "caller" ? "all" : "outermost")) {
    if (role === "caller") tally.add(func[parent[call]], call);
    else for (let node = call + 1; node < end[call]; node++) if (func[parent[node]] === id) tally.add(func[node], node);
  }
  return tally.entries();
}

export interface Neighbour {
  id: number;
  cost: Cost;
  calls?: number;
}

export function neighbours(profile: Profile, weighed: Weighed, metric: number, id: number, role: "caller" | "callee") {
  const entries = callTotals(profile, weighed, id, role);
  const found = new Map<number, Neighbour>(entries.map((entry) => [entry.id, { id: entry.id, cost: entry.total }]));
  for (const edge of weighed.isWhole ? profile.edges : []) {
    const other = edge[role];
    if (edge[role === "caller" ? "callee" : "caller"] !== id) continue;
    const known = edge.costs?.[metric];
    const cost = known !== undefined ? Cost.exactly(known) : (found.get(other)?.cost ?? new Cost());
    found.set(other, { id: other, cost, calls: edge.calls });
  }
  return [...found.values()].sort((a, b) => b.cost.weight - a.cost.weight || b.cost.old - a.cost.old);
}
