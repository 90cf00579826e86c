#pragma once

// The frames that Apple's tools print. They name an address after the nearest symbol, which in OCaml code may be a
// jump label, and they know nothing of OCaml's frametables; so with the binary at hand each address is resolved again.

#include <string>
#include <string_view>
#include <vector>

#include "formats/read.h"
#include "profile/profile.h"

namespace dwell {

inline constexpr std::string_view kXctraceTable = R"(/trace-toc/run[@number="1"]/data/table[@schema="time-profile"])";
inline constexpr std::string_view kXctraceCommand =
    R"(xctrace export --input RUN.trace --xpath '/trace-toc/run[@number="1"]/data/table[@schema="time-profile"]')";

struct AppleFrame {
  std::string_view symbol;  // Empty if the tool had none.
  ModuleId module = kNone;
  uint64_t offset = 0;  // From the image's load address; 0 when unknown.
  FileId file = kNone;
  uint32_t line = 0;
  bool has_several_addresses = false;  // `offset` is one of them, so it tells only the function.
};

class AppleFrames {
 public:
  explicit AppleFrames(Profile& profile) : profile_(profile) {}

  ModuleId add_image(std::string_view path, std::string_view uuid, bool is_program);
  LocationId add(const AppleFrame& frame);
  // Call it once the samples are in the profile.
  void resolve_again(const ReadOptions& options);

 private:
  struct Named {
    LocationId location;
    bool has_several_addresses;
  };

  std::vector<bool> images_at_hand(const ReadOptions& options) const;

  Profile& profile_;
  std::vector<Named> named_;
  bool has_poor_names_ = false;
};

}  // namespace dwell
