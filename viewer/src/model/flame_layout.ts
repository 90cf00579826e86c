import type { Box, FlameTree } from "./flame_tree";

export interface Placed {
  box: Box;
  row: number;
  x: number;
  width: number;
  /** Its children that are too narrow to place, together. Known once the next row is. */
  slivers?: { x: number; width: number };
}

const NARROWEST = 0.75;
const WORK_AT_ONCE = 200_000;
const TRUNK_SHARE = 0.8;

/** Places the boxes under `top` that are wide enough to see, a row at a time as far down as anyone looks. */
export class FlameLayout {
  private readonly rows: Placed[][];
  private isComplete = false;

  constructor(
    readonly tree: FlameTree,
    readonly top: Box,
    private readonly width: number,
  ) {
    this.rows = [[{ box: top, row: 0, x: 0, width }]];
  }

  /** Exact once the last row has been reached, and an upper bound until then. */
  get rowCount(): number {
    return this.isComplete
      ? this.rows.length + (this.rows.at(-1)?.some(({ slivers }) => slivers) ? 1 : 0)
      : Math.max(this.rows.length, this.tree.height);
  }

  /** Works towards `count` rows for about a frame's time, and says how many of them are ready. */
  advanceTo(count: number): number {
    const limit = this.tree.work + WORK_AT_ONCE;
    while (!this.isComplete && this.rows.length < count && this.tree.work < limit) this.addRow();
    return this.isComplete ? count : Math.min(count, this.rows.length);
  }

  row(index: number): Placed[] {
    while (!this.isComplete && this.rows.length <= index) this.addRow();
    return this.rows[index] ?? [];
  }

  /** How many rows from the top have one box that takes most of the width. */
  trunkLength(): number {
    let length = 0;
    while (this.row(length)[0]?.width > TRUNK_SHARE * this.width) length++;
    return length;
  }

  at(row: number, x: number): Placed | undefined {
    return this.row(row).find((placed) => x >= placed.x && x < placed.x + placed.width);
  }

  private addRow(): void {
    const scale = this.width / this.tree.width(this.top);
    const row = this.rows.length;
    const placed: Placed[] = [];
    for (const above of this.rows[row - 1]) {
      let x = above.x;
      let slivers = 0;
      for (const box of this.tree.children(above.box)) {
        const width = this.tree.width(box) * scale;
        if (!(width >= NARROWEST)) {
          slivers += width;
          continue;
        }
        placed.push({ box, row, x, width });
        x += width;
      }
      if (slivers >= NARROWEST) above.slivers = { x, width: slivers };
    }
    if (placed.length > 0) this.rows.push(placed);
    else this.isComplete = true;
  }
}
