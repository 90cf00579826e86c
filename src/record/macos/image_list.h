#pragma once

#include "record/macos/loaded_image.h"

namespace dwell {

std::optional<unwind::MachImage> read_mach_image(const TaskMemory& memory, uint64_t address);

// The images in a task, by dyld's list of them. Each is read when an address first falls in it.
class ImageList final : public unwind::CodeMap {
 public:
  ImageList(const TaskMemory& memory, std::shared_ptr<SharedImages> shared)
      : memory_(memory), shared_(std::move(shared)) {}

  // Call this whenever the task may have run.
  void refresh();

  LoadedImage* image_at(uint64_t address);
  const unwind::Code* find(uint64_t address) override;
  // Of the images that have been read.
  const std::optional<unwind::OCamlSymbols>& bytecode_runtime() const { return bytecode_runtime_; }

 private:
  struct Entry {
    uint64_t path_address = 0;
    bool is_checked = false;  // Since the list last changed.
    std::shared_ptr<LoadedImage> image;
  };

  std::shared_ptr<LoadedImage> load(uint64_t header, const Entry& entry);

  const TaskMemory& memory_;
  std::shared_ptr<SharedImages> shared_;
  std::map<uint64_t, Entry> by_header_;
  std::array<uint64_t, 4> version_ = {};
  std::optional<unwind::OCamlSymbols> bytecode_runtime_;
};

}  // namespace dwell
