// Sampling errors for whatever part of the profile the user has picked. These are share_margin() and NoiseTest of
// src/analysis, applied to the page's own sums; the tests hold the two to the same results.

import type { Cost } from "./cost";
import type { Scene } from "./scene";

const PLENTY_OF_SAMPLES = 100;

/** Of a cost's share of the whole, from 0 to 1. */
export function shareMargin({ profile, whole }: Scene, part: Cost): number {
  if (whole.variance === 0 || (part.variance === 0 && part.weight !== 0)) return 0;
  const typical = Math.sqrt(whole.variance / Math.max(whole.samples, 1));
  const paddedWhole = whole.weight + 4 * typical;
  const share = (part.weight + 2 * typical) / paddedWhole;
  const inside = part.variance + 2 * typical ** 2;
  const outside = Math.max(whole.variance - part.variance, 0) + 2 * typical ** 2;
  return (profile.marginDeviations * Math.sqrt((1 - share) ** 2 * inside + share ** 2 * outside)) / paddedWhole;
}

function sampleWeight(weight: number, variance: number, samples: number, ofWhole: number): number {
  const typical = variance / weight || 0;
  return (weight !== 0 && variance === 0) || samples >= PLENTY_OF_SAMPLES ? typical : Math.max(typical, ofWhole || 0);
}

function changeDeviation({ whole }: Scene, part: Cost): number {
  const variance = part.variance + part.oldVariance;
  if (variance === 0) return 0;
  const oldStep = sampleWeight(part.old, part.oldVariance, part.oldSamples, whole.oldVariance / whole.old);
  const newStep = sampleWeight(part.weight, part.variance, part.samples, whole.variance / whole.weight);
  return Math.sqrt(Math.max(variance, part.old * newStep + part.weight * oldStep));
}

export function changeMargin(scene: Scene, part: Cost): number {
  return scene.profile.marginDeviations * changeDeviation(scene, part);
}

export function isBeyondNoise(scene: Scene, part: Cost): boolean {
  return Math.abs(part.change) > (scene.profile.noiseDeviations ?? 0) * changeDeviation(scene, part);
}
