#pragma once

#include <vector>

#include "unwind/macho/image.h"
#include "unwind/row_source.h"

namespace dwell::unwind {

// The code of a Mach-O file, with the indexes that the file lacks. Building one allocates, but using it does not.
class MachCode final : public RowSource {
 public:
  // `text` and `function_starts` are those parts of the image. The first must outlast this.
  MachCode(const MachImage& image, const Bytes& text, const Bytes& function_starts, uint32_t identity);
  MachCode(const MachCode&) = delete;
  MachCode& operator=(const MachCode&) = delete;

  const MachImage& image() const { return image_; }
  const Code& code() const { return code_; }
  Bytes part(const AddressRange& range) const;
  // Empty if the file does not tell.
  Bytes function_around(uint64_t address) const;

  bool find_row(const Architecture& architecture, Site site, Row& row) const override;

 private:
  MachImage image_;
  Code code_;
  std::vector<FdeIndexEntry> fde_index_;
  std::vector<uint64_t> function_starts_;
};

}  // namespace dwell::unwind
