#pragma once

// The field numbers of pprof's profile.proto.

#include <cstdint>
#include <string_view>

namespace dwell::pprof {

struct ProfileField {
  enum : uint32_t {
    kSampleType = 1,
    kSample = 2,
    kMapping = 3,
    kLocation = 4,
    kFunction = 5,
    kString = 6,
    kTime = 9,
    kDuration = 10,
    kPeriodType = 11,
    kPeriod = 12,
    kComment = 13,
    kDefaultSampleType = 14,
    kLast = 15,
  };
};

struct TypeField {
  enum : uint32_t { kName = 1, kUnit };
};

struct SampleField {
  enum : uint32_t { kLocations = 1, kValues, kLabel };
};

struct LabelField {
  enum : uint32_t { kKey = 1, kText, kNumber };
};

struct MappingField {
  enum : uint32_t {
    kId = 1,
    kStart,
    kLimit,
    kOffset,
    kPath,
    kBuildId,
    kHasFunctions,
    kHasFiles,
    kHasLines,
    kHasInlines
  };
};

struct LocationField {
  enum : uint32_t { kId = 1, kMapping, kAddress, kLine };
};

struct LineField {
  enum : uint32_t { kFunction = 1, kLine };
};

struct FunctionField {
  enum : uint32_t { kId = 1, kName, kSystemName, kFile, kStartLine };
};

// pprof takes the addresses in a mapping of all memory to be as they were linked.
inline constexpr uint64_t kAllMemory = UINT64_MAX;

inline constexpr std::string_view kSampleCountType = "samples";

}  // namespace dwell::pprof
