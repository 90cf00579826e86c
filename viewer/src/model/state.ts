// All that the user has chosen, and its form in the URL's fragment.

import { isComparison, type Profile } from "../data/profile";
import type { Choice } from "./sums";

export interface State extends Choice {
  bottomUp: boolean;
  oldWidths: boolean;
  foldRecursion: boolean;
  foldRuntime: boolean;
  showSource: boolean;
  hidden: number[];
  /** The functions from the root to the box that fills the width. */
  zoom: number[];
  /** 0 leaves the choice to the page. */
  selected: number;
  query: string;
  /** A column's key, after a minus for the reverse order. */
  sort: string;
  /** "light", "dark", or empty for the system's. */
  theme: string;
}

/** Anyone can edit a fragment, so whatever this profile lacks falls back to the default. */
export function parseState(profile: Profile, fragment: string): State {
  const fields = new URLSearchParams(fragment);
  const text = (name: keyof State) => fields.get(name) ?? "";
  const flag = (name: keyof State) => text(name) === "true";
  const numbers = (name: keyof State, limit: number) =>
    text(name)
      .split(".")
      .filter((part) => /^\d+$/.test(part) && Number(part) < limit)
      .map(Number);
  const functions = (name: keyof State) => numbers(name, profile.functions.length);
  const [from, to] = numbers("range", profile.duration + 1);
  return {
    metric: numbers("metric", profile.metrics.length)[0] ?? profile.metric,
    track: isComparison(profile) ? 0 : (numbers("track", profile.tracks.length)[0] ?? 0),
    range: from < to ? [from, to] : null,
    focus: functions("focus")[0] ?? 0,
    bottomUp: flag("bottomUp"),
    oldWidths: flag("oldWidths") && isComparison(profile),
    foldRecursion: flag("foldRecursion"),
    foldRuntime: flag("foldRuntime"),
    showSource: flag("showSource"),
    hidden: functions("hidden"),
    zoom: functions("zoom"),
    selected: functions("selected")[0] ?? 0,
    query: text("query"),
    sort: text("sort"),
    theme: text("theme"),
  };
}

function fieldText(value: State[keyof State]): string {
  return Array.isArray(value) ? value.join(".") : String(value ?? "");
}

function changedFields(before: State, after: State): (keyof State)[] {
  return (Object.keys(after) as (keyof State)[]).filter((name) => fieldText(before[name]) !== fieldText(after[name]));
}

export function formatState(profile: Profile, state: State): string {
  const names = changedFields(parseState(profile, ""), state);
  return new URLSearchParams(names.map((name) => [name, fieldText(state[name])])).toString();
}

/** `after`, with the very arrays of `before` where they are equal, so that what was computed from them is kept. */
export function sharing(before: State, after: State): State {
  return { ...before, ...Object.fromEntries(changedFields(before, after).map((name) => [name, after[name]])) };
}
