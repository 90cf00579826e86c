/** The stack tree in preorder, so that the nodes from `n` to before `end[n]` are `n` and all that it calls. */
export interface Stacks {
  parent: Int32Array;
  end: Int32Array;
  /** Twice its site, plus 1 if folding the runtime takes it out. */
  frame: Int32Array;
  func: Int32Array;
  /** By sample. */
  leaf: Int32Array;
  /** How many of the nodes before this one are some sample's leaf. Most are not, so sums are kept for those only. */
  leavesBefore: Int32Array;
  height: number;
}

/** From each node's depth, in preorder. It takes over the arrays. */
export function stacksFromDepths(
  depth: Int32Array,
  frame: Int32Array,
  leaf: Int32Array,
  funcOfSite: Int32Array,
): Stacks {
  const count = depth.length;
  const [parent, end, func] = [depth, new Int32Array(count), new Int32Array(count)];
  const open = [0];
  let last = 0;
  for (let node = 1; node < count; node++) {
    const level = depth[node];
    for (; last >= level; last--) end[open[last]] = node;
    parent[node] = open[last];
    func[node] = funcOfSite[frame[node] >> 1];
    open[++last] = node;
  }
  for (; last >= 0; last--) end[open[last]] = count;
  return { parent, end, frame, func, leaf, leavesBefore: countLeaves(count, leaf), height: open.length };
}

function countLeaves(nodes: number, leaf: Int32Array): Int32Array {
  const before = new Int32Array(nodes + 1);
  for (let sample = 0; sample < leaf.length; sample++) before[leaf[sample] + 1] = 1;
  for (let node = 1; node <= nodes; node++) before[node] += before[node - 1];
  return before;
}

/** All the nodes of a function, or only those that are not inside another of them. */
export function nodesOf(stacks: Stacks, id: number, which: "all" | "outermost"): number[] {
  const { func, end } = stacks;
  const nodes: number[] = [];
  for (let node = 0; node < func.length; node++) {
    if (func[node] !== id) continue;
    nodes.push(node);
    if (which === "outermost") node = end[node] - 1;
  }
  return nodes;
}
