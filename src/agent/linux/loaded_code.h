#pragma once

#include <link.h>

#include <array>

#include "unwind/code.h"

namespace dwell::agent {

// Lists, for the recorder too, the files that were loaded at start. They are never unloaded.
void announce_permanent_code();
// Lets the unwinder through code that the agent has made. No thread may be sampled during the call.
bool add_permanent_code(const unwind::Code& code);
// Tells the recorder of a library from dlopen for the whole process, as if it had been there from the start.
void announce_library(const dl_phdr_info& file);

// One thread's view of the code in this process, for use in its signal handler.
//
// Libraries from dlopen are found by reading the loader's list, without calling it. One that has a frame on this
// thread's stack cannot be unloaded during the walk, but it may have replaced another since the last, so each walk
// checks once that a library is still what it was. Nothing is shared between threads.
class LoadedCode final : public unwind::CodeMap {
 public:
  void reset(uint32_t thread);
  void begin_walk();
  // False if the recorder has missed news of a library, so that this walk's addresses would be misread.
  bool is_announced() const { return announced_; }

  const unwind::Code* find(uint64_t address) override;

 private:
  // An entry of the loader's list.
  struct Listed {
    uint64_t base;
    const char* name;
    uint64_t end_of_code;  // 0 until it is known.
  };

  struct Library {
    unwind::Code code;
    Listed listed;
    uint64_t checked_in_walk;
  };

  void read_loader_list();
  const unwind::Code* discover(uint64_t address);
  void withdraw(Library& library);

  uint32_t thread_ = 0;
  uint64_t walk_ = 0;
  bool announced_ = true;
  size_t discovered_ = 0;
  std::array<Library, 24> libraries_ = {};
  uint64_t listed_in_walk_ = 0;
  size_t listed_count_ = 0;
  std::array<Listed, 2048> listed_;
};

}  // namespace dwell::agent
