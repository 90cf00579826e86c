#include "binary/frametables.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "binary/direct_calls.h"

namespace dwell {
namespace {

constexpr uint16_t kReturnsToC = 0xffff;
constexpr uint16_t kHasDebugInfo = 1;
constexpr uint16_t kIsAllocation = 2;
constexpr size_t kLongestInlineChain = 1024;

template <typename T>
T stored(const Binary& binary, uint64_t address) {
  const std::string_view bytes = binary.bytes_at(address);
  return bytes.size() < sizeof(T) ? 0 : ByteReader(bytes).read<T>();
}

std::string_view text_at(const Binary& binary, uint64_t address) {
  const std::string_view bytes = binary.bytes_at(address).substr(0, 4096);
  return bytes.substr(0, bytes.find('\0'));
}

void align(ByteReader& reader, size_t size) { reader.bytes(std::min(-reader.position() % size, reader.remaining())); }

template <typename Matches>
uint64_t find_data_word(const Binary& binary, Matches matches) {
  for (const Segment& segment : binary.segments()) {
    AddressRange range = {segment.address, segment.address + segment.bytes.size()};
    if (const Section* data = binary.section("data")) {
      range = {std::max(range.start, data->range.start), std::min(range.end, data->range.end)};
    }
    for (uint64_t at = (range.start + 7) / 8 * 8; segment.is_writable && at < range.end && range.end - at >= 8;
         at += 8) {
      if (matches(at, ByteReader(segment.bytes.substr(at - segment.address)).read<uint64_t>())) return at;
    }
  }
  return 0;
}

// The runtime's own table has a shape that other data lacks, and is second in the list of all tables.
uint64_t search_for_table_list(const Binary& binary) {
  const uint64_t size_field = find_data_word(binary, [&](uint64_t at, uint64_t word) {
    return static_cast<uint32_t>(word) == kReturnsToC && stored<uint64_t>(binary, at - 16) - 1 < 2 &&
           binary.code_section_at(binary.pointer_at(at - 8)) != nullptr;
  });
  if (size_field == 0) return 0;
  const uint64_t pointer =
      find_data_word(binary, [&](uint64_t at, uint64_t) { return binary.pointer_at(at) == size_field - 16; });
  return pointer == 0 ? 0 : pointer - 8;
}

}  // namespace

std::string_view unit_of_frametable(std::string_view symbol) {
  constexpr std::string_view kSuffix = "frametable";
  if (!symbol.starts_with("caml") || !symbol.ends_with(kSuffix)) return {};
  const std::string_view unit = symbol.substr(4, symbol.size() - 4 - kSuffix.size());
  for (const std::string_view separator : {"__", ".", "$"}) {
    if (unit.ends_with(separator)) return unit.substr(0, unit.size() - separator.size());
  }
  return {};
}

std::optional<Frametables> Frametables::find(const Binary& binary, const std::vector<Symbol>& symbols) {
  uint64_t list = 0;
  std::vector<uint64_t> tables;
  for (const Symbol& symbol : symbols) {
    if (symbol.kind == SymbolKind::kImport) continue;
    if (symbol.name == "caml_frametable") list = symbol.address;
    if (!unit_of_frametable(symbol.name).empty()) tables.push_back(symbol.address);
  }
  if (list == 0 && tables.empty()) list = search_for_table_list(binary);
  if (list != 0) {
    tables.clear();
    for (uint64_t at = list; binary.pointer_at(at) != 0; at += 8) tables.push_back(binary.pointer_at(at));
  } else {
    // A plugin has no list, and may have each symbol twice.
    std::ranges::sort(tables);
    tables.erase(std::unique(tables.begin(), tables.end()), tables.end());
  }

  Frametables found(binary);
  if (tables.empty() || !found.read_tables(tables)) return std::nullopt;
  if (list != 0 && tables.size() > 1) {
    found.has_fibers_ = stored<uint64_t>(binary, tables[1]) > 1;
    found.start_up_units_ = 2;
    found.find_entries();
  }
  if (found.layout_ == Layout::k411 && (found.has_fibers_ || list == 0) && !found.has_wide_lines()) {
    found.layout_ = Layout::k502;
  }
  return found;
}

// Nothing in the file says which layout it has, but only the right one makes sense of every table.
bool Frametables::read_tables(const std::vector<uint64_t>& tables) {
  unit_count_ = tables.size();
  for (const Layout layout : {Layout::k411, Layout::k404, Layout::kOldest}) {
    layout_ = layout;
    sites_.clear();
    allocations_.clear();
    uint32_t unit = 0;
    try {
      while (unit < tables.size() && read_table(tables[unit], unit)) ++unit;
    } catch (const Error&) {
      continue;  // The wrong layout ran off the end of the data.
    }
    if (unit < tables.size()) continue;
    std::ranges::sort(sites_, {}, &Site::return_address);
    sorted_allocations_ = allocations_;
    std::ranges::sort(sorted_allocations_);
    return true;
  }
  return false;
}

bool Frametables::read_table(uint64_t address, uint32_t unit) {
  ByteReader table(binary_->bytes_at(address));
  // Tables that overlap could otherwise make more sites than the file has room for.
  const size_t most_sites = binary_->contents().bytes.size() / 16;
  for (auto count = table.read<uint64_t>(); count != 0; --count, align(table, 8)) {
    Site site{.return_address = binary_->pointer_at(address + table.position()), .unit = unit};
    if (binary_->code_section_at(site.return_address - 1) == nullptr || sites_.size() > most_sites) return false;
    table.bytes(8);
    const auto flags = table.read<uint16_t>();
    table.bytes(table.read<uint16_t>() * size_t{2});
    if (flags == kReturnsToC) continue;

    if (layout_ == Layout::k411) {
      read_offsets(table, address, flags, site);
    } else if ((flags & kHasDebugInfo) != 0) {
      align(table, 8);
      const uint64_t field = address + table.position();
      site.debug_info = layout_ == Layout::k404 ? binary_->pointer_at(field) : field;
      table.bytes(8);
      if (binary_->bytes_at(site.debug_info).empty()) return false;
    }
    sites_.push_back(site);
  }
  return true;
}

// From 4.11, a descriptor ends with the size of each allocation, and then an offset for each, or one for a call.
void Frametables::read_offsets(ByteReader& table, uint64_t table_address, uint16_t flags, Site& site) {
  site.is_allocation = (flags & kIsAllocation) != 0;
  site.first_allocation = allocations_.size();
  const size_t parts = site.is_allocation ? table.bytes(table.read<uint8_t>()).size() : 1;
  if ((flags & kHasDebugInfo) == 0) return;
  align(table, 4);
  for (size_t part = 0; part < parts; ++part) {
    const uint64_t origin = table_address + table.position();
    const auto offset = table.read<int32_t>();
    if (offset == 0) continue;
    if (site.debug_info == 0) site.debug_info = origin + offset;
    if (site.is_allocation) allocations_.emplace_back(origin + offset, site.return_address);
  }
}

// From 5.2 a line starts at bit 51. Before, it started at bit 44, and then some line is below 128.
bool Frametables::has_wide_lines() const {
  return std::ranges::any_of(sites_, [&](const Site& site) {
    const uint64_t word = site.debug_info == 0 ? 0 : stored<uint64_t>(*binary_, site.debug_info);
    return word >> 51 == 0 && word >> 44 != 0;
  });
}

void Frametables::find_entries() {
  for (const Site& site : sites_) {
    if (site.unit != 0) continue;
    const uint64_t call = site.return_address - call_size(binary_->architecture());
    entries_.push_back(call_target(binary_->architecture(), binary_->bytes_at(call), call).value_or(0));
  }
  std::ranges::sort(entries_);
}

bool Frametables::is_entry(uint64_t address) const { return std::ranges::binary_search(entries_, address); }

std::span<const Frametables::Site> Frametables::sites_in(AddressRange function) const {
  // A call that ends a function returns to the address after it.
  return {std::ranges::upper_bound(sites_, function.start, {}, &Site::return_address),
          std::ranges::upper_bound(sites_, std::max(function.start, function.end), {}, &Site::return_address)};
}

const Frametables::Site* Frametables::allocation_with(uint64_t debug_info) const {
  const auto found = std::ranges::lower_bound(sorted_allocations_, std::pair(debug_info, uint64_t{0}));
  if (found == sorted_allocations_.end() || found->first != debug_info) return nullptr;
  return &*std::ranges::lower_bound(sites_, found->second, {}, &Site::return_address);
}

std::vector<uint64_t> Frametables::allocations_at(const Site& site) const {
  std::vector<uint64_t> found;
  for (size_t i = site.first_allocation; i < allocations_.size() && allocations_[i].second == site.return_address;
       ++i) {
    found.push_back(allocations_[i].first);
  }
  return found;
}

// A closure's tag, in the header's low byte, is 247.
bool Frametables::makes_closure(AddressRange function) const {
  const std::string_view code = binary_->bytes_at(function.start).substr(0, function.end - function.start);
  if (binary_->architecture() != Architecture::kArm64)
    return code.find("\xf8\xf7") != std::string_view::npos;  // movq $HEADER, -8(...)
  for (ByteReader words(code); words.remaining() >= 4;) {
    if ((words.read<uint32_t>() & 0xffe01fe0) == 0xd2801ee0) return true;  // movz xN, #HEADER
  }
  return false;
}

OCamlPosition Frametables::position_at(uint64_t address, uint64_t word) const {
  const uint64_t names = address + (word & 0x3fffffc);
  if (layout_ < Layout::k411) return {{}, text_at(*binary_, names), static_cast<uint32_t>(word >> 44)};
  // From 5.2, a position that does not fit its word has 8 more bytes before the scope.
  const bool overflows = layout_ == Layout::k502 && word >> 63 != 0;
  const uint64_t line = overflows ? word >> 44 & 0x7ffff : word >> (layout_ == Layout::k502 ? 51 : 44);
  return {text_at(*binary_, names + (overflows ? 12 : 4)), text_at(*binary_, names + stored<int32_t>(*binary_, names)),
          static_cast<uint32_t>(line)};
}

std::vector<OCamlPosition> Frametables::positions(uint64_t debug_info) const {
  std::vector<OCamlPosition> chain;
  while (debug_info != 0 && chain.size() < kLongestInlineChain) {
    const auto word = stored<uint64_t>(*binary_, debug_info);
    chain.push_back(position_at(debug_info, word));
    if (layout_ >= Layout::k411) {
      debug_info = (word & 1) != 0 ? debug_info + 8 : 0;
    } else {
      debug_info = layout_ == Layout::k404 ? binary_->pointer_at(debug_info + 8) : 0;
    }
  }
  return chain;
}

}  // namespace dwell
