#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dwell {

enum class Architecture : uint8_t { kOther, kX86_64, kArm64 };
enum class BinaryFormat : uint8_t { kElf, kMachO };
enum class BinaryKind : uint8_t { kOther, kExecutable, kLibrary, kObject };

struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return start <= address && address < end; }
  bool operator==(const AddressRange&) const = default;
};

// Bytes, and whatever keeps them in memory.
struct SharedBytes {
  std::string_view bytes;
  std::shared_ptr<const void> owner;

  // Throws Error.
  static SharedBytes map(const std::string& path);
  static SharedBytes hold(std::string bytes);
  SharedBytes part(std::string_view inside) const { return {inside, owner}; }
};

struct Section {
  std::string_view name;  // Without the leading "." or "__", so that both formats say "text".
  AddressRange range;     // Empty unless it is loaded.
  std::string_view bytes;
  bool is_code = false;
  bool is_compressed = false;
};

struct Segment {
  uint64_t address = 0;
  uint64_t file_offset = 0;
  std::string_view bytes;
  bool is_writable = false;
};

enum class SymbolKind : uint8_t { kCode, kData, kImport };
enum class Binding : uint8_t { kGlobal, kWeak, kLocal };

struct Symbol {
  std::string_view name;  // Without Mach-O's leading underscore or ELF's version.
  uint64_t address = 0;
  uint64_t size = 0;             // 0 when unknown.
  std::string_view source_file;  // Of a local symbol, where the table says.
  SymbolKind kind = SymbolKind::kCode;
  Binding binding = Binding::kGlobal;
  uint32_t section = 0;  // Its index, for code. Each section of an ELF object file counts addresses from 0.
};

// A jump to a function that is bound when the program runs.
struct Stub {
  AddressRange range;
  std::string_view target;
  uint64_t resolver = 0;  // In place of `target`: the address of the function that chooses it.
};

// A Mach-O program's pointer to the object file that holds a part of its debug information.
struct DebugObject {
  std::string_view path;    // "file.o" or "library.a(member.o)".
  uint64_t modified_s = 0;  // 0 when the linker did not say.
  std::vector<Symbol> functions;
};

// A 64-bit ELF or Mach-O file. Addresses are as linked. Calls throw Error for a damaged file; make them under
// guarded().
class Binary {
 public:
  Binary(const Binary&) = delete;
  Binary& operator=(const Binary&) = delete;
  virtual ~Binary() = default;

  BinaryFormat format() const { return format_; }
  BinaryKind kind() const { return kind_; }
  Architecture architecture() const { return architecture_; }
  // Lower-case hexadecimal; empty if it has none.
  const std::string& build_id() const { return build_id_; }
  // The address of the file's header.
  uint64_t image_base() const { return image_base_; }
  const SharedBytes& contents() const { return contents_; }

  const std::vector<Section>& sections() const { return sections_; }
  const std::vector<Segment>& segments() const { return segments_; }
  const Section* section(std::string_view name) const;
  // Empty if there is no such section.
  std::string_view section_bytes(std::string_view name) const;
  const Section* code_section_at(uint64_t address) const;

  // From `address` to the end of its segment; empty if the file holds nothing there.
  std::string_view bytes_at(uint64_t address) const;
  std::optional<uint64_t> address_of_offset(uint64_t file_offset) const;

  // The pointer stored at `address`, as the loader would leave it at the linked address; 0 if there is none.
  virtual uint64_t pointer_at(uint64_t address) const = 0;
  // Those of the full table and the dynamic one.
  virtual std::vector<Symbol> symbols() const = 0;
  virtual bool is_stripped() const = 0;
  // In order of address.
  virtual std::vector<Stub> stubs() const = 0;
  virtual std::vector<std::string_view> needed_libraries() const = 0;
  // Mach-O only: where functions start, in order.
  virtual std::vector<uint64_t> function_starts() const { return {}; }
  virtual std::vector<DebugObject> debug_map() const { return {}; }

 protected:
  Binary(BinaryFormat format, SharedBytes contents) : format_(format), contents_(std::move(contents)) {}

  // The word at `address` as the file has it.
  uint64_t stored_word(uint64_t address) const;

  BinaryFormat format_;
  SharedBytes contents_;
  BinaryKind kind_ = BinaryKind::kOther;
  Architecture architecture_ = Architecture::kOther;
  std::string build_id_;
  uint64_t image_base_ = 0;
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
};

// Whether the bytes start as an ELF or Mach-O file does, thin or universal.
bool looks_like_binary(std::string_view bytes);

// The parts of a universal file, or else the file itself. Throws Error.
std::vector<SharedBytes> slices_of(const SharedBytes& file);

// Of a universal file, gives the slice with `build_id`, or else with `architecture`, or else for this machine.
// Throws Error, which does not name the file.
std::unique_ptr<Binary> open_binary(const SharedBytes& file, std::string_view build_id = {},
                                    Architecture architecture = Architecture::kOther);

std::string_view architecture_name(Architecture architecture);

}  // namespace dwell
