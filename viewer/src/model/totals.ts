// Self and total cost by function, caller, callee and line. A sample counts once, however deep its recursion.

import type { Profile } from "../data/profile";
import type { Stacks } from "../data/stacks";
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

/** Groups the nodes by a key below `keys`, leaving out those whose key is 0. */
function totalsBy({ stacks, sums }: Weighed, keys: number, keyOf: (node: number) => number): Entry[] {
  const entries = new Array<Entry | null>(keys).fill(null);
  const countedUntil = new Int32Array(keys);
  for (let node = 1; node < stacks.end.length; node++) {
    const id = keyOf(node);
    const end = stacks.end[node];
    if (id === 0 || !hasCost(sums, node, end)) continue;
    entries[id] ??= { id, self: new Cost(), total: new Cost() };
    const entry = entries[id];
    entry.self.add(sums, node, node + 1);
    if (node < countedUntil[id]) continue;
    countedUntil[id] = end;
    entry.total.add(sums, node, end);
  }
  return entries.filter((entry) => entry !== null);
}

export function functionTotals(profile: Profile, weighed: Weighed, metric: number): Map<number, Entry> {
  const { func } = weighed.stacks;
  const entries = totalsBy(weighed, profile.functions.length, (node) => func[node]);
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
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
  const { func, frame } = weighed.stacks;
  return totalsBy(weighed, profile.sizes.sites, (node) => (func[node] === id ? frame[node] >> 1 : 0));
}

export interface Neighbour {
  id: number;
  cost: Cost;
  calls?: number;
}

export function neighbours(profile: Profile, weighed: Weighed, metric: number, id: number, role: "caller" | "callee") {
  const { func, parent } = weighed.stacks;
  const callerOf = (node: number) => (func[node] === id ? func[parent[node]] : 0);
  const calleeOf = (node: number) => (func[parent[node]] === id ? func[node] : 0);
  const entries = totalsBy(weighed, profile.functions.length, role === "caller" ? callerOf : calleeOf);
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
