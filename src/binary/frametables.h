#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "binary/binary.h"

namespace dwell {

class ByteReader;

struct OCamlPosition {
  std::string_view scope;  // Such as "Ledger.post.(fun)"; empty before OCaml 4.11.
  std::string_view file;
  uint32_t line = 0;
};

// "Stdlib__List" for camlStdlib__List__frametable; empty for any other kind of symbol.
std::string_view unit_of_frametable(std::string_view symbol);

// The tables in which native OCaml code describes each call and allocation to its collector. Stripping keeps them.
class Frametables {
 public:
  // Named for the first version that has each.
  enum class Layout : uint8_t { kOldest, k404, k411, k502 };

  struct Site {
    uint64_t return_address = 0;
    uint64_t debug_info = 0;  // The address of its first position; 0 if it has none.
    uint32_t unit = 0;
    uint32_t first_allocation = 0;
    bool is_allocation = false;
  };

  // Nothing unless the linked file holds OCaml code.
  static std::optional<Frametables> find(const Binary& binary, const std::vector<Symbol>& symbols);

  Layout layout() const { return layout_; }
  // Whether the runtime is in this file and has effect handlers, as from OCaml 5.0.
  bool has_fibers() const { return has_fibers_; }
  // A program's first two units are the linker's and the runtime's, and the rest are modules.
  bool is_start_up_unit(uint32_t unit) const { return unit < start_up_units_; }
  size_t module_count() const { return unit_count_ - start_up_units_; }
  // In order of address, without those of the runtime.
  const std::vector<Site>& sites() const { return sites_; }
  std::span<const Site> sites_in(AddressRange function) const;
  // The code's own position, then that of each call that it was inlined through.
  std::vector<OCamlPosition> positions(uint64_t debug_info) const;
  // Of an allocation whose positions start at `debug_info`, as Gc.Memprof names it; null if there is none.
  const Site* allocation_with(uint64_t debug_info) const;
  // Where the positions of each of a site's allocations start.
  std::vector<uint64_t> allocations_at(const Site& site) const;
  // Whether the function stores the header of a closure.
  bool makes_closure(AddressRange function) const;
  // Whether the start-up code calls this address, so that it is a module's top-level code.
  bool is_entry(uint64_t address) const;

 private:
  explicit Frametables(const Binary& binary) : binary_(&binary) {}

  bool read_tables(const std::vector<uint64_t>& tables);
  bool read_table(uint64_t address, uint32_t unit);
  void read_offsets(ByteReader& table, uint64_t table_address, uint16_t flags, Site& site);
  bool has_wide_lines() const;
  OCamlPosition position_at(uint64_t address, uint64_t word) const;
  void find_entries();

  const Binary* binary_;
  Layout layout_ = Layout::k411;
  bool has_fibers_ = false;
  size_t unit_count_ = 0;
  size_t start_up_units_ = 0;
  std::vector<Site> sites_;
  // Allocations that the compiler combined into one site: where their positions start, and its return address.
  std::vector<std::pair<uint64_t, uint64_t>> allocations_;  // In the tables' order.
  std::vector<std::pair<uint64_t, uint64_t>> sorted_allocations_;
  std::vector<uint64_t> entries_;
};

}  // namespace dwell
