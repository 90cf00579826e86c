#pragma once

#include <span>

#include "unwind/macho/image.h"
#include "unwind/row_source.h"

namespace dwell::unwind {

// The code of a Mach-O file, with the indexes that the file lacks. It allocates nothing.
class MachTables final : public RowSource {
 public:
  // `text` and `function_starts` are those parts of the image. The first must outlast this, and so must `room`, of
  // words_for() words.
  MachTables(const MachImage& image, const Bytes& text, const Bytes& function_starts, uint32_t identity,
             uint64_t* room);
  static size_t words_for(const MachImage& image, const Bytes& text, const Bytes& function_starts);
  MachTables(const MachTables&) = delete;
  MachTables& operator=(const MachTables&) = delete;

  const MachImage& image() const { return image_; }
  const Code& code() const { return code_; }
  Bytes part(const AddressRange& range) const;
  // Empty if the file does not tell.
  Bytes function_around(uint64_t address) const;

  bool find_row(const Architecture& architecture, Site site, Row& row) const override;

 private:
  MachImage image_;
  Code code_;
  std::span<const uint64_t> function_starts_;
};

}  // namespace dwell::unwind
