// The boxes of a flame graph. A box's children are worked out when first asked for, so the work follows what is
// on screen: a whole bottom-up tree can be as large as the samples times their depth.

import { nodesOf } from "../data/stacks";
import { Cost, hasCost } from "./cost";
import type { Weighed } from "./totals";

export class Box {
  readonly cost = new Cost();
  /** Top-down: its nodes. Bottom-up: for each path, the node that it has reached and the node where it began. */
  members: number[] = [];
  children: Box[] | null = null;

  constructor(
    readonly func: number,
    readonly parent: Box | null,
  ) {}

  /** From the root down to this box. */
  path(): Box[] {
    const boxes: Box[] = [];
    for (let box: Box | null = this; box; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }
}

export interface FlameOptions {
  bottomUp: boolean;
  /** The function at the root, or 0 for everything. */
  focus: number;
  /** In a comparison, whether the old profile gives the widths. */
  oldWidths: boolean;
}

export class FlameTree {
  readonly root: Box;
  /** No path has more boxes. */
  readonly height: number;
  /** Grows with the time spent on finding children. */
  work = 0;

  constructor(
    private readonly weighed: Weighed,
    readonly options: FlameOptions,
  ) {
    const { stacks, sums } = weighed;
    this.height = stacks.height;
    this.root = new Box(options.focus, null);
    for (const node of nodesOf(stacks, options.focus, "outermost")) {
      this.root.cost.add(sums, node, stacks.end[node]);
      this.root.members.push(node);
      if (options.bottomUp) this.root.members.push(node);
    }
  }

  width(box: Box): number {
    return this.options.oldWidths ? box.cost.old : box.cost.weight;
  }

  /** Null bottom-up, where a box has no cost of its own. */
  selfCost(box: Box): Cost | null {
    if (this.options.bottomUp) return null;
    return box.members.reduce((cost, node) => cost.add(this.weighed.sums, node, node + 1), new Cost());
  }

  /** Widest first. */
  children(box: Box): Box[] {
    if (box.children) return box.children;
    this.work += box.members.length;
    const found = new Map<number, Box>();
    const funcOfNode = this.weighed.stacks.func;
    let child: Box | undefined;
    const childFor = (node: number) => {
      const func = funcOfNode[node];
      if (child?.func !== func) child = found.get(func);
      if (!child) {
        child = new Box(func, box);
        found.set(func, child);
      }
      return child;
    };
    if (!this.options.bottomUp) this.findCallees(box, childFor);
    else if (box.func === 0) this.findLeaves(childFor);
    else this.findCallers(box, childFor);
    box.children = [...found.values()].sort((a, b) => this.width(b) - this.width(a) || a.func - b.func);
    return box.children;
  }

  /** Follows a path of functions, passing over those that are not there any more. */
  follow(path: number[]): Box {
    const step = (box: Box, func: number) =>
      this.children(box).find((child) => child.func === func && this.width(child) > 0) ?? box;
    return path.reduce(step, this.root);
  }

  private findCallees(box: Box, childFor: (node: number) => Box): void {
    const { stacks, sums } = this.weighed;
    for (const caller of box.members) {
      for (let node = caller + 1; node < stacks.end[caller]; node = stacks.end[node]) {
        if (!hasCost(sums, node, stacks.end[node])) continue;
        const child = childFor(node);
        child.cost.add(sums, node, stacks.end[node]);
        child.members.push(node);
      }
    }
  }

  private findLeaves(childFor: (node: number) => Box): void {
    const { stacks, sums } = this.weighed;
    for (let node = 1; node < stacks.end.length; node++) {
      if (!hasCost(sums, node, node + 1)) continue;
      const child = childFor(node);
      child.cost.add(sums, node, node + 1);
      child.members.push(node, node);
    }
  }

  private findCallers(box: Box, childFor: (node: number) => Box): void {
    const { stacks, sums } = this.weighed;
    for (let i = 0; i < box.members.length; i += 2) {
      const node = stacks.parent[box.members[i]];
      const start = box.members[i + 1];
      if (node === 0) continue;
      const child = childFor(node);
      // The callers of a focused function share its total, and those of a leaf its self cost.
      child.cost.add(sums, start, this.options.focus ? stacks.end[start] : start + 1);
      child.members.push(node, start);
    }
    box.members = [];
  }
}
