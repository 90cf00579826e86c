// From the user's choices to the numbers on screen, computing again only what a change affects.

import type { Profile } from "../data/profile";
import type { Stacks } from "../data/stacks";
import { Cost } from "./cost";
import { type Box, FlameTree } from "./flame_tree";
import { memo } from "./memo";
import { foldRecursion, foldRuntime, hideFunctions } from "./reshape";
import { type Matches, search } from "./search";
import type { State } from "./state";
import { type Range, sumSamples } from "./sums";
import { type Entry, functionTotals, type Weighed } from "./totals";

export interface Scene {
  profile: Profile;
  state: State;
  weighed: Weighed;
  /** Of all the chosen samples: what shares are shares of. */
  whole: Cost;
  functions: Map<number, Entry>;
  /** The user's choice, or else the function that costs or has changed most. 0 if there is none. */
  selected: number;
  matches: Matches | null;
  flame: FlameTree;
  zoomed: Box;
}

function foremost(functions: Map<number, Entry>): number {
  let best: Entry | undefined;
  for (const entry of functions.values()) {
    if (!best || Math.abs(entry.self.change) > Math.abs(best.self.change)) best = entry;
  }
  return best?.id ?? 0;
}

export function sceneMaker(profile: Profile): (state: State) => Scene {
  const weigher = () =>
    memo((stacks: Stacks, metric: number, track: number, range: Range | null, focus: number): Weighed => {
      const isWhole = stacks === profile.stacks && track === 0 && !range && !focus;
      return { stacks, sums: sumSamples(profile, stacks, { metric, track, range, focus }), isWhole };
    });
  const [weigh, weighFolded] = [weigher(), weigher()];
  const [hide, withoutRuntime, withoutRecursion] = [memo(hideFunctions), memo(foldRuntime), memo(foldRecursion)];
  const [totals, findForemost, find] = [memo(functionTotals), memo(foremost), memo(search)];
  const wholeOf = memo(({ stacks, sums }: Weighed) => new Cost().add(sums, 0, stacks.end[0]));
  const flameOf = memo((weighed: Weighed, bottomUp: boolean, focus: number, oldWidths: boolean) => {
    return new FlameTree(weighed, { bottomUp, focus, oldWidths });
  });
  const follow = memo((flame: FlameTree, path: number[]) => flame.follow(path));

  return (state) => {
    const { metric, track, range, focus } = state;
    let stacks = profile.stacks;
    if (state.hidden.length > 0) stacks = hide(profile, stacks, state.hidden);
    if (state.foldRuntime) stacks = withoutRuntime(profile, stacks, focus);
    const weighed = weigh(stacks, metric, track, range, focus);
    // Folding recursion moves cost between lines and between callers, so only the graph has it.
    const drawn = state.foldRecursion
      ? weighFolded(withoutRecursion(profile, stacks), metric, track, range, focus)
      : weighed;
    const flame = flameOf(drawn, state.bottomUp, focus, state.oldWidths);
    const functions = totals(profile, weighed, metric);
    return {
      profile,
      state,
      weighed,
      whole: wholeOf(weighed),
      functions,
      selected: functions.has(state.selected) ? state.selected : findForemost(functions),
      matches: state.query ? find(profile, weighed, state.query) : null,
      flame,
      zoomed: follow(flame, state.zoom),
    };
  };
}
