import { element } from "./dom";

/** A canvas of the size of a scrolling element, which shows some of any number of rows. Units are CSS pixels. */
export class RowsCanvas {
  readonly context: CanvasRenderingContext2D;
  private readonly canvas = element("canvas");
  private readonly extent = element("div", "extent", this.canvas);
  private paintedAs = "";
  private density = 1;

  constructor(
    readonly scroller: HTMLElement,
    readonly rowHeight: number,
    repaint: () => void,
  ) {
    const context = this.canvas.getContext("2d");
    if (!context) throw new Error("this browser has no canvas");
    this.context = context;
    scroller.append(this.extent);
    const repaintIfMoved = () => this.geometry() === this.paintedAs || repaint();
    scroller.addEventListener("scroll", repaintIfMoved);
    // Moving to a screen of another density resizes the window but not the element.
    addEventListener("resize", repaintIfMoved);
    new ResizeObserver(repaintIfMoved).observe(scroller);
  }

  get width(): number {
    return this.scroller.clientWidth;
  }

  set rowCount(count: number) {
    this.extent.style.height = `${count * this.rowHeight}px`;
  }

  visibleRows(): [first: number, end: number] {
    const { scrollTop, clientHeight } = this.scroller;
    return [Math.floor(scrollTop / this.rowHeight), Math.ceil((scrollTop + clientHeight) / this.rowHeight)];
  }

  /** Clears the canvas, and puts row 0 at y = 0. */
  begin(): CanvasRenderingContext2D {
    const { canvas, context, scroller } = this;
    const [width, height] = [scroller.clientWidth, Math.min(scroller.clientHeight, this.extent.offsetHeight)];
    const density = devicePixelRatio;
    const size = { width: Math.round(width * density), height: Math.round(height * density) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    Object.assign(canvas.style, { width: `${size.width / density}px`, height: `${size.height / density}px` });
    this.density = density;
    context.resetTransform();
    context.clearRect(0, 0, size.width, size.height);
    context.setTransform(density, 0, 0, density, 0, -Math.round(scroller.scrollTop * density));
    context.font = `12px ${getComputedStyle(scroller).fontFamily}`;
    context.textBaseline = "middle";
    this.paintedAs = this.geometry();
    return context;
  }

  /** With its edges on the screen's own pixels, and never thinner than one. */
  fillSharp(x: number, y: number, width: number, height: number): void {
    const { density } = this;
    const snap = (length: number) => Math.round(length * density) / density;
    const sharpWidth = Math.max(1 / density, snap(x + width) - snap(x));
    this.context.fillRect(snap(x), snap(y), sharpWidth, snap(y + height) - snap(y));
  }

  /** Writes the first of `forms` that fits, or else as much of the last as does. */
  fillFitted(forms: string[], x: number, row: number, room: number): void {
    const { context } = this;
    const widthOf = (text: string) => context.measureText(text).width;
    // Measuring is slow, and no letter is narrower than this.
    const fitting = forms.find((form) => form.length * 3 < room && widthOf(form) <= room);
    const shortest = forms[forms.length - 1].replace(/^…/, "");
    let text = fitting ?? shortest;
    for (let kept = shortest.length; !fitting && widthOf(text) > room; text = `${shortest.slice(0, kept)}…`) {
      kept = Math.min(kept - 1, Math.floor((kept * room) / widthOf(text)));
      if (kept < 3) return;
    }
    context.fillText(text, x, (row + 0.5) * this.rowHeight);
  }

  pointOf(event: MouseEvent): { x: number; row: number } {
    const { left, top } = this.extent.getBoundingClientRect();
    return { x: event.clientX - left, row: Math.floor((event.clientY - top) / this.rowHeight) };
  }

  /** Scrolls as little as shows a row, and gives the place of its foot in the window. */
  reveal(row: number, x: number): { clientX: number; clientY: number } {
    const { scroller, rowHeight } = this;
    const foot = (row + 1) * rowHeight;
    scroller.scrollTop = Math.min(row * rowHeight, Math.max(scroller.scrollTop, foot - scroller.clientHeight));
    const { left, top } = this.extent.getBoundingClientRect();
    return { clientX: left + x, clientY: top + foot };
  }

  private geometry(): string {
    return [this.width, this.scroller.clientHeight, this.scroller.scrollTop, devicePixelRatio].join();
  }
}
