// A seeded profile shaped like a compiler's: thousands of functions, a few of them hot, in stacks about 30 deep that
// mostly differ from one sample to the next near their ends. It is in speedscope's format, which both viewers read.

import { closeSync, openSync, writeSync } from "node:fs";

const FUNCTIONS = 8000;
const CALLEES = 6;
// How often a function calls its first callee. This gives about 1.4 million call paths in a million samples.
const USUAL_CALLEE = 0.9;
const BATCH = 10_000;

function seededRandom() {
  let state = 1;
  return () => {
    state = (state * 48271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
}

export function writeLargeProfile(path, sampleCount) {
  const random = seededRandom();
  const skewed = (count) => Math.floor(count * random() ** 4);
  const frames = Array.from({ length: FUNCTIONS }, (_, id) => ({ name: `Module${id % 200}.function_${id}` }));
  const callees = frames.map(() => Array.from({ length: CALLEES }, () => 1 + skewed(FUNCTIONS - 1)));
  const stack = [0];
  const nextSample = () => {
    stack.length = Math.max(1, Math.min(stack.length, 24) - skewed(24));
    for (const depth = 20 + skewed(40); stack.length < depth || random() < 0.7; ) {
      stack.push(callees[stack.at(-1)][random() < USUAL_CALLEE ? 0 : skewed(CALLEES)]);
    }
    return JSON.stringify(stack);
  };

  const file = openSync(path, "w");
  const schema = "https://www.speedscope.app/file-format-schema.json";
  writeSync(file, `{"$schema":"${schema}","shared":${JSON.stringify({ frames })},"profiles":[{"type":"sampled",`);
  writeSync(file, `"name":"large","unit":"microseconds","startValue":0,"endValue":${1000 * sampleCount},"samples":[`);
  for (let done = 0; done < sampleCount; done += BATCH) {
    writeSync(file, (done ? "," : "") + Array.from({ length: Math.min(BATCH, sampleCount - done) }, nextSample).join());
  }
  const weights = Array.from({ length: sampleCount }, () => 750 + Math.floor(500 * random()));
  writeSync(file, `],"weights":${JSON.stringify(weights)}}]}`);
  closeSync(file);
}
