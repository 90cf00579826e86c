#pragma once

#include <array>
#include <cstdint>

namespace dwell::agent {

// Makes a function jump to another. To run the function itself, lift the detour.
class Detour {
 public:
  bool lay(uint64_t function, const void* target);
  // These do nothing unless it has been laid.
  void lift() const;
  void lay_again() const;

 private:
  struct Jump {
    std::array<uint8_t, 8> code;
    const void* target;
  };

  uint64_t function_ = 0;
  Jump jump_ = {};
  Jump original_ = {};
};

}  // namespace dwell::agent
