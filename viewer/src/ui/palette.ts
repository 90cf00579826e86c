import type { Shade } from "../model/activity";
import { element } from "./dom";

export type Tone = Shade | "more" | "less" | "same";

export const TONE_NAMES: Record<Tone, string> = {
  own: "Own code",
  library: "Libraries",
  runtime: "OCaml runtime",
  gc: "GC",
  label: "Other",
  waiting: "Waiting",
  more: "Costs more",
  less: "Costs less",
  same: "Within noise",
};

const HUES: Record<Tone, [hue: number, saturation: number]> = {
  own: [34, 88],
  library: [208, 72],
  runtime: [150, 46],
  gc: [272, 62],
  label: [48, 19],
  waiting: [222, 14],
  more: [6, 82],
  less: [212, 78],
  same: [220, 6],
};

/** `strength` runs from 0 (fades into the page) through 1 (a box that bears text) to about 1.6 (stands alone). */
export function colour(tone: Tone, dark: boolean, strength = 1, variation = 0): string {
  const [hue, saturation] = HUES[tone];
  const muted = saturation < 20 ? 0.72 : 1;
  const lightness = dark ? 12 + 23 * strength * muted : 99 - 24 * strength * muted;
  return `hsl(${hue + 5 * variation} ${saturation * (dark ? 0.66 : 1)}% ${lightness + 2 * variation}%)`;
}

/** From -1 to 1 and always the same for a name, so that neighbouring boxes differ a little. */
export function variationOf(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return ((hash >>> 8) % 9) / 4 - 1;
}

export function swatch(tone: Tone): HTMLElement {
  const made = element("span", "swatch");
  made.style.background = `var(--${tone})`;
  return made;
}

/** Gives the style sheet each tone's colour. */
export function publishColours(dark: boolean): void {
  for (const tone of Object.keys(HUES) as Tone[]) {
    document.documentElement.style.setProperty(`--${tone}`, colour(tone, dark, 1.35));
  }
}

export function themeColour(name: "text" | "dim" | "line" | "accent" | "page" | "match"): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
