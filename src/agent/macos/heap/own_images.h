#pragma once

// This process's images, as dyld tells of them. Looking one up takes no lock and calls nothing of dyld's, so it is safe
// inside any malloc.

#include "unwind/macho/mach_tables.h"

namespace dwell::agent {

// Starts to follow dyld, and tells the recorder of each image that has a file.
void watch_images();

// Of those that were loaded at launch and have files; the program is the first. Null after the last.
const unwind::MachTables* tables_of_launch_image(size_t index);

// One thread's view of them.
class OwnImages final : public unwind::CodeMap {
 public:
  const unwind::Code* find(uint64_t address) override;

 private:
  size_t last_found_ = 0;
};

}  // namespace dwell::agent
