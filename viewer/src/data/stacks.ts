/** The stack tree in preorder, so that the nodes from `n` to before `end[n]` are `n` and all that it calls. */
export interface Stacks {
  parent: Int32Array;
  end: Int32Array;
  /** Twice its site, plus 1 if folding the runtime takes it out. */
  frame: Int32Array;
  func: Int32Array;
  /** By sample. */
  leaf: Int32Array;
  height: number;
}

/** Renumbers a tree whose parents come before their children. */
export function inPreorder(parent: Int32Array, frame: Int32Array, leaf: Int32Array, funcOfSite: Int32Array): Stacks {
  const count = parent.length;
  const size = new Int32Array(count).fill(1);
  for (let node = count - 1; node > 0; node--) size[parent[node]] += size[node];

  const column = () => new Int32Array(count);
  const tree = { parent: column(), end: column(), frame: column(), func: column(), leaf: leaf.slice(), height: 1 };
  const place = column();
  const depth = column();
  // Until its last child is placed, a node's end is where the next one goes.
  tree.end[0] = 1;
  for (let node = 1; node < count; node++) {
    const above = place[parent[node]];
    const here = tree.end[above];
    tree.end[above] += size[node];
    place[node] = here;
    tree.parent[here] = above;
    tree.end[here] = here + 1;
    tree.frame[here] = frame[node];
    tree.func[here] = funcOfSite[frame[node] >> 1];
    depth[node] = depth[parent[node]] + 1;
    if (depth[node] >= tree.height) tree.height = depth[node] + 1;
  }
  for (let sample = 0; sample < leaf.length; sample++) tree.leaf[sample] = place[leaf[sample]];
  return tree;
}

/** The nodes of a function that are not inside another of its calls. */
export function outermostCalls(stacks: Stacks, func: number): number[] {
  const nodes: number[] = [];
  for (let node = stacks.func.indexOf(func); node >= 0; node = stacks.func.indexOf(func, stacks.end[node])) {
    nodes.push(node);
  }
  return nodes;
}
