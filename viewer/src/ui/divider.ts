import { byId, clamp } from "./dom";

/** Lets the line between the graph and the tables be dragged. */
export function mountDivider(): void {
  const divider = byId("divider");
  divider.addEventListener("pointerdown", (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener("pointermove", (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    byId("tables").style.height = `${clamp(100 * (1 - event.clientY / innerHeight), 5, 80)}vh`;
  });
}
