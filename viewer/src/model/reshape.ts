// Takes frames out of the stacks. The whole stays the same.

import type { Profile } from "../data/profile";
import { type Stacks, stacksFromDepths } from "../data/stacks";

/** Builds a tree from another, whose nodes must be placed in order. */
class Reshaper {
  /** By old node, the new one that takes its self cost. */
  readonly place: Int32Array;
  private readonly parent: Int32Array;
  private readonly frame: Int32Array;
  private count = 1;

  constructor(
    private readonly profile: Profile,
    private readonly old: Stacks,
  ) {
    [this.place, this.parent, this.frame] = [0, 1, 2].map(() => new Int32Array(old.parent.length));
  }

  /** The new node that stands for an old node's caller. */
  above(node: number): number {
    return this.place[this.old.parent[node]];
  }

  funcOf(made: number): number {
    return this.profile.sites.func[this.frame[made] >> 1];
  }

  /** Puts an old node under a new one, or merges it into that. */
  put(node: number, above: number, merge: boolean): void {
    this.place[node] = merge ? above : this.count;
    if (merge) return;
    this.parent[this.count] = above;
    this.frame[this.count++] = this.old.frame[node];
  }

  /** Puts the new nodes in preorder. */
  finish(): Stacks {
    const { count, parent, place } = this;
    const [size, next, order, depth, frame] = [0, 1, 2, 3, 4].map(() => new Int32Array(count));
    for (let made = count - 1; made > 0; made--) size[parent[made]] += ++size[made];
    for (let made = 1; made < count; made++) {
      const above = parent[made];
      const here = order[above] + 1 + next[above];
      next[above] += size[made];
      order[made] = here;
      depth[here] = depth[order[above]] + 1;
      frame[here] = this.frame[made];
    }
    const leaf = this.old.leaf.map((node) => order[place[node]]);
    return stacksFromDepths(depth, frame, leaf, this.profile.sites.func);
  }
}

function mergeIntoCallers(profile: Profile, stacks: Stacks, merges: (node: number) => boolean): Stacks {
  const tree = new Reshaper(profile, stacks);
  for (let node = 1; node < stacks.func.length; node++) tree.put(node, tree.above(node), merges(node));
  return tree.finish();
}

export function hideFunctions(profile: Profile, stacks: Stacks, hidden: number[]): Stacks {
  const set = new Set(hidden);
  return mergeIntoCallers(profile, stacks, (node) => set.has(stacks.func[node]));
}

/** Gives the runtime's cost to its OCaml callers. The focused function stays, being the root of the graph. */
export function foldRuntime(profile: Profile, stacks: Stacks, focus: number): Stacks {
  return mergeIntoCallers(profile, stacks, (node) => stacks.frame[node] % 2 === 1 && stacks.func[node] !== focus);
}

/**
 * Leaves out a frame whose function is already on the stack, unless it is the innermost or calls a function that is
 * not. So every function keeps its self and its total, and a;b;a;b;a;b;c becomes a;b;c.
 */
export function foldRecursion(profile: Profile, stacks: Stacks): Stacks {
  const tree = new Reshaper(profile, stacks);
  const runningUntil = new Int32Array(profile.functions.length);
  // By old node, the new node of the nearest frame that is not a repeat.
  const anchor = new Int32Array(stacks.func.length);
  for (let node = 1; node < anchor.length; node++) {
    const func = stacks.func[node];
    if (node >= runningUntil[func]) {
      runningUntil[func] = stacks.end[node];
      tree.put(node, tree.above(node), false);
      anchor[node] = tree.place[node];
    } else {
      anchor[node] = anchor[stacks.parent[node]];
      tree.put(node, anchor[node], tree.funcOf(anchor[node]) === func);
    }
  }
  return tree.finish();
}
