#pragma once

// What patient.c does, and so what a profile of it must say.
enum {
  kPatientComputesMs = 200,
  kPatientSleepsMs = 100,
  kPatientBlocks = 20000,
  kPatientBlockSize = 4000,
};
