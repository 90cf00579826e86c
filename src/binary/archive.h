#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "binary/binary.h"

namespace dwell {

struct ArchiveMember {
  std::string name;
  SharedBytes contents;
  uint64_t modified_s = 0;
};

bool looks_like_archive(std::string_view bytes);

// Of a static library at `path`, in GNU's, BSD's or the thin form. Throws Error.
std::vector<ArchiveMember> archive_members(const SharedBytes& file, const std::string& path);

}  // namespace dwell
