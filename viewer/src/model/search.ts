import type { Profile } from "../data/profile";
import { Cost } from "./cost";
import type { Weighed } from "./totals";

export interface Matches {
  /** By function. */
  matched: Uint8Array;
  /** Of the samples whose stack holds a match. */
  cost: Cost;
}

/** Ignores case unless the query has a capital. What is no regular expression, such as `f(`, is taken as text. */
function patternOf(query: string): RegExp {
  const flags = query === query.toLowerCase() ? "i" : "";
  try {
    return new RegExp(query, flags);
  } catch {
    return new RegExp(query.replace(/\W/g, "\\$&"), flags);
  }
}

export function search(profile: Profile, { stacks, sums }: Weighed, query: string): Matches {
  const pattern = patternOf(query);
  const matched = new Uint8Array(profile.functions.length);
  for (let id = 1; id < matched.length; id++) matched[id] = pattern.test(profile.functions[id].name) ? 1 : 0;
  const cost = new Cost();
  const { func, end } = stacks;
  for (let node = 1; node < func.length; node++) {
    if (matched[func[node]] === 0) continue;
    cost.add(sums, node, end[node]);
    node = end[node] - 1;
  }
  return { matched, cost };
}
