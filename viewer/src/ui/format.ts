import type { Unit } from "../data/profile";
import type { Cost } from "../model/cost";
import { changeMargin, shareMargin } from "../model/margins";
import type { Scene } from "../model/scene";

const SCALES: Record<Unit, { step: number; names: string[] }> = {
  nanoseconds: { step: 1000, names: [" ns", " µs", " ms", " s"] },
  bytes: { step: 1024, names: [" B", " KiB", " MiB", " GiB", " TiB"] },
  count: { step: 1000, names: ["", " k", " M", " G", " T"] },
};

export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** To three figures. */
export function inUnit(value: number, unit: Unit): string {
  if (value === 0) return "0";
  if (unit === "count" && Math.abs(value) < 1e6) return grouped(value);
  const { step, names } = SCALES[unit];
  let size = Math.abs(value);
  let scale = 0;
  for (; size >= 999.5 && scale < names.length - 1; scale++) size /= step;
  const decimals = scale === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${value < 0 ? "-" : ""}${size.toFixed(decimals)}${names[scale]}`;
}

export function amount({ profile, state }: Scene, value: number): string {
  return inUnit(value, profile.metrics[state.metric].unit);
}

export function signedAmount(scene: Scene, value: number): string {
  return `${value > 0 ? "+" : ""}${amount(scene, value)}`;
}

export function percent(fraction: number): string {
  if (!Number.isFinite(fraction)) return "";
  return fraction > 0 && fraction < 0.0005 ? "<0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/** In percentage points. */
export function points(margin: number): string {
  return margin > 0 ? Math.max(100 * margin, 0.1).toFixed(1) : "";
}

/** "1.20 s, 40.0% ± 1.8", or in a comparison "1.00 s → 1.20 s, +200 ms ± 52.0 ms". */
export function describe(scene: Scene, cost: Cost): string {
  if (cost.weight === 0 && cost.old === 0) return "0";
  if (scene.weighed.sums.old) {
    const margin = changeMargin(scene, cost);
    const change = signedAmount(scene, cost.change) + (margin > 0 ? ` ± ${amount(scene, margin)}` : "");
    return `${amount(scene, cost.old)} → ${amount(scene, cost.weight)}, ${change}`;
  }
  const margin = cost.weight === scene.whole.weight ? "" : points(shareMargin(scene, cost));
  const share = percent(cost.weight / scene.whole.weight) + (margin && ` ± ${margin}`);
  return `${amount(scene, cost.weight)}, ${share}`;
}

/** With as many decimals as tell apart times that are `precision` apart. Both are in microseconds. */
export function seconds(time: number, precision: number): string {
  return `${(time / 1e6).toFixed(Math.min(6, Math.max(0, Math.ceil(6 - Math.log10(precision)))))} s`;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** "file:line", or nothing. */
export function definition({ profile }: Scene, id: number): string {
  const { file, line } = profile.functions[id];
  return file ? `${profile.files[file]}${line ? `:${line}` : ""}` : "";
}

/** A name, then without its template arguments and parameters, then without ever more of its outer scopes. */
export function shorterNames(name: string): string[] {
  let bare = name;
  for (let before = ""; bare !== before; bare = bare.replace(/(\w)<[^<>]*>/g, "$1")) before = bare;
  bare = bare.replace(/(\w)\([^()]*\)( const)?$/, "$1");
  // A dot ends a scope after a capitalised OCaml module, but not in libc.so.6 or before (fun).
  const scopes = [...bare.matchAll(/::(?=[\w~])|(?<=\b[A-Z]\w*)\.(?=\w)/g)];
  return [name, bare, ...scopes.map((scope) => `…${bare.slice(scope.index + scope[0].length)}`)];
}
