// What src/report/page puts in the page. Entry 0 of each table means "none", and is the root of the stacks.

import { unpackColumns } from "./columns";
import { type Stacks, stacksFromDepths } from "./stacks";

export type Unit = "nanoseconds" | "bytes" | "count";
export type Kind = "own" | "library" | "runtime" | "gc" | "label";

export interface Metric {
  name: string;
  unit: Unit;
  facts: string;
  notes: string[];
  whyEmpty: string;
}

export interface Func {
  name: string;
  kind: Kind;
  /** What sort of runtime work it does, or else its program or library. */
  group: string;
  file: number;
  line: number;
  calls?: number;
  /** Its total by metric, where the stacks are only estimated from a call graph. */
  costs?: number[];
}

/** Counted calls, with their cost by metric where the stacks are only estimated. */
export interface Edge {
  caller: number;
  callee: number;
  calls?: number;
  costs?: number[];
}

/** A row of the timeline: a thread, a process or everything. Its samples lie together. */
export interface Track {
  name: string;
  level: number;
  isThread: boolean;
  first: number;
  end: number;
}

interface Header {
  title: string;
  /** Standard deviations in a margin. */
  marginDeviations: number;
  /** Only in a comparison: standard deviations in a change that is beyond noise. */
  noiseDeviations?: number;
  canFoldRuntime: boolean;
  metrics: Metric[];
  metric: number;
  /** In microseconds, as all times are. 0 if the samples have none. */
  duration: number;
  files: string[];
  functions: Func[];
  edges: Edge[];
  /** In a comparison: all, the old profile, the new one. */
  tracks: Track[];
  sizes: { sites: number; nodes: number; samples: number };
}

export interface Profile extends Header {
  /** A site is a line of a function. */
  sites: { func: Int32Array; file: Int32Array; line: Int32Array };
  stacks: Stacks;
  /** A time is negative when unknown. `waiting` is null if no thread ever waited. */
  samples: { time: Float64Array; count: Float64Array; waiting: Uint8Array | null; weights: Float64Array[] };
}

export interface Source {
  /** Why the text is missing or may be wrong. */
  problem: string;
  /** By function, the lines to show. */
  excerpts: Record<number, number[] | undefined>;
  lines: Record<number, string | undefined>;
}

/** By file. */
export type Sources = Record<number, Source | undefined>;

function embedded(id: string): string {
  return document.getElementById(id)?.textContent ?? "";
}

export async function loadProfile(): Promise<Profile> {
  const header: Header = JSON.parse(embedded("profile-data"));
  const columns = await unpackColumns(embedded("column-data"));
  const { sizes } = header;
  const ids = (length: number) => columns.read(new Int32Array(length));
  const perSample = () => new Float64Array(sizes.samples);

  const sites = { func: ids(sizes.sites), file: ids(sizes.sites), line: ids(sizes.sites) };
  const depth = columns.readRunning(new Int32Array(sizes.nodes));
  const frame = ids(sizes.nodes);
  const leaf = ids(sizes.samples);
  const time = columns.readRunning(perSample());
  const count = columns.read(perSample());
  const waiting = columns.read(new Uint8Array(sizes.samples));
  const weights = header.metrics.map(() => columns.read(perSample()));
  return {
    ...header,
    sites,
    stacks: stacksFromDepths(depth, frame, leaf, sites.func),
    samples: { time, count, waiting: waiting.includes(1) ? waiting : null, weights },
  };
}

/** Null if the page was made without them. */
export function loadSources(): Sources | null {
  return JSON.parse(embedded("source-data") || "null");
}

export function isComparison(profile: Profile): boolean {
  return profile.noiseDeviations !== undefined;
}
