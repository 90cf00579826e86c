// The XML of `xctrace export` for a time-profile or cpu-profile table. An element with an id stands, from then on, for
// any element with that ref.

#include <expat.h>

#include <exception>
#include <memory>
#include <unordered_map>

#include "base/error.h"
#include "formats/apple.h"
#include "formats/frames.h"
#include "formats/limits.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

// expat holds a whole tag in memory, and scans it again for each piece.
constexpr size_t kMaxXmlTokenSize = 16 * kMebibyte;

class XctraceReader {
 public:
  void start(std::string_view name, const char** attributes) {
    if (open_.size() == kMaxNesting) fail("its XML is nested over {} deep, which is the limit", kMaxNesting);
    if (name == "text-addresses") fail("its stacks have no names; export it with Xcode 14.3 or later");
    Element& element = open_.emplace_back(Element{std::string(name)});
    for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
  }

  void add_text(std::string_view text) {
    if (open_.back().text.size() < kMaxXmlTokenSize && open_.size() > 2) open_.back().text += text;
  }

  void end() {
    Element element = std::move(open_.back());
    open_.pop_back();
    if (open_.empty()) return;
    const uint64_t value = value_of(element);
    if (const auto id = parse_count(element.attributes["id"])) values_[*id] = {value, kind_of(element.name)};
    Element& parent = open_.back();
    if (element.name == "frame") {
      parent.frames.push_back(value);
      check_depth(parent.frames.size());
    } else if (open_.size() > 2 && parent.children.size() < kMaxNesting) {
      parent.children[element.name] = value;
    }
  }

  bool has_samples() const { return !profile_.samples.empty(); }

  Profile finish(const ReadOptions& options) && {
    if (!has_samples()) fail("it has no samples; export the time-profile table, as {}", kXctraceCommand);
    start_times_at_zero(profile_);
    frames_.resolve_again(options);
    return std::move(profile_);
  }

 private:
  struct Element {
    std::string name;
    std::map<std::string, std::string> attributes;
    std::string text;
    std::map<std::string, uint64_t> children;  // Their values, by name.
    std::vector<LocationId> frames;
  };

  static size_t kind_of(std::string_view name) { return TextHash()(name); }

  // A number, or the id of what the element has been turned into.
  uint64_t value_of(Element& element) {
    const std::string& name = element.name;
    if (const auto ref = parse_count(element.attributes["ref"])) {
      const auto found = values_.find(*ref);
      if (found == values_.end() || found->second.second != kind_of(name)) fail("no {} has the id {}", name, *ref);
      return found->second.first;
    }
    if (name == "row") add_row(element);
    if (name == "process") return add_process(element);
    if (name == "thread") return add_thread(element);
    if (name == "thread-state") return trim(element.text) == "Blocked" ? 1 : 0;
    if (name == "path") return profile_.add_file(element.text);
    if (name == "source")
      return element.children["path"] << 32 |
             static_cast<uint32_t>(parse_count(element.attributes["line"]).value_or(0));
    if (name == "binary") return add_binary(element);
    if (name == "frame") return add_frame(element);
    if (name == "backtrace" || name == "tagged-backtrace") {
      return element.frames.empty() ? element.children["backtrace"] : stacks_.add_leaf_first(element.frames);
    }
    return parse_decimal(trim(element.text), 1).value_or(0);
  }

  // Its text is "name (123)".
  uint64_t add_process(Element& element) {
    const std::string& text = element.attributes["fmt"];
    processes_.push_back({static_cast<int64_t>(element.children["pid"]), text.substr(0, text.rfind(" ("))});
    return processes_.size() - 1;
  }

  // Its text is "name 0x8480c1 (process, pid: 123)".
  uint64_t add_thread(Element& element) {
    const std::string_view text = element.attributes["fmt"];
    return threads_.add(processes_[element.children["process"]], element.children["tid"],
                        trim(text.substr(0, text.rfind(" 0x"))));
  }

  uint64_t add_binary(Element& element) {
    const std::string& path = element.attributes["path"];
    const bool is_program = element.attributes["name"] == processes_.back().name;
    const ModuleId module =
        frames_.add_image(path.empty() ? element.attributes["name"] : path, element.attributes["UUID"], is_program);
    binaries_.push_back({module, parse_hex(element.attributes["load-addr"]).value_or(0)});
    return binaries_.size() - 1;
  }

  uint64_t add_frame(Element& element) {
    const auto [module, load_address] = binaries_[element.children["binary"]];
    const std::string& name = element.attributes["name"];
    const uint64_t address = parse_hex(element.attributes["addr"]).value_or(0);
    const uint64_t source = element.children["source"];
    const bool is_caller = !open_.back().frames.empty();
    return frames_.add(
        {.symbol = name.starts_with("0x") ? "" : std::string_view(name),
         .module = module,
         .offset = load_address != 0 && address > load_address ? address - load_address - (is_caller ? 1 : 0) : 0,
         .file = static_cast<FileId>(source >> 32),
         .line = static_cast<uint32_t>(source)});
  }

  void add_row(Element& row) {
    const bool in_cycles = row.children.contains("cycle-weight");
    if (!in_cycles && !row.children.contains("weight")) return;
    Sample sample = {.thread = static_cast<ThreadId>(row.children["thread"]),
                     .waiting = row.children["thread-state"] != 0};
    sample.stack = std::max(row.children["backtrace"], row.children["tagged-backtrace"]);
    if (sample.stack == kNone) sample.stack = profile_.add_frame(kNone, profile_.add_named_location(kUnknownFrame));
    sample.time = row.children["sample-time"];
    add_blank_sample(profile_, sample);
    const Metric metric = in_cycles ? Metric{"cycles", Unit::kCount} : Metric{"cpu", Unit::kNanoseconds};
    set_last_weight(profile_, metric, row.children[in_cycles ? "cycle-weight" : "weight"]);
  }

  Profile profile_;
  WholeStacks stacks_{profile_};
  ThreadTable threads_{profile_};
  AppleFrames frames_{profile_};
  std::vector<Element> open_;
  std::unordered_map<uint64_t, std::pair<uint64_t, size_t>> values_;  // With their kinds, by id.
  std::vector<Process> processes_{1};
  std::vector<std::pair<ModuleId, uint64_t>> binaries_{1};  // With their load addresses.
};

// Exceptions must not pass through expat, which is C.
struct XmlSession {
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser{XML_ParserCreate(nullptr), XML_ParserFree};
  XctraceReader reader;
  std::string failure;
  size_t bytes_since_event = 0;

  template <typename Action>
  static void run(void* data, Action action) {
    auto& session = *static_cast<XmlSession*>(data);
    session.bytes_since_event = 0;
    try {
      if (session.failure.empty()) action(session.reader);
    } catch (const std::exception& error) {
      session.failure = error.what();
      XML_StopParser(session.parser.get(), XML_FALSE);
    }
  }
};

}  // namespace

bool is_xctrace(std::string_view head) {
  head = trim_start(head);
  return (head.starts_with("<?xml") && contains(head, "<trace-")) || head.starts_with("<trace-query-result");
}

Profile read_xctrace(Input& input, const ReadOptions& options) {
  XmlSession session;
  XML_Parser parser = session.parser.get();
  XML_SetUserData(parser, &session);
  XML_SetElementHandler(
      parser,
      [](void* data, const char* name, const char** attributes) {
        XmlSession::run(data, [&](XctraceReader& reader) { reader.start(name, attributes); });
      },
      [](void* data, const char* /*name*/) { XmlSession::run(data, [](XctraceReader& reader) { reader.end(); }); });
  XML_SetCharacterDataHandler(parser, [](void* data, const char* text, int size) {
    XmlSession::run(data, [&](XctraceReader& reader) { reader.add_text({text, static_cast<size_t>(size)}); });
  });

  input.skip(input.peek(kMebibyte).find('<'));
  bool is_cut_short = false;
  for (bool is_last = false; !is_last;) {
    const std::string_view piece = input.take(kMebibyte);
    is_last = piece.empty();
    session.bytes_since_event += piece.size();
    if (session.bytes_since_event > kMaxXmlTokenSize)
      fail("an XML tag is over {} MiB long, which is the limit", kMaxXmlTokenSize / kMebibyte);
    if (XML_Parse(parser, piece.data(), piece.size(), is_last ? 1 : 0) == XML_STATUS_OK) continue;
    is_cut_short = is_last && session.failure.empty() && session.reader.has_samples();
    if (is_cut_short) break;
    const std::string cause = session.failure.empty() ? XML_ErrorString(XML_GetErrorCode(parser)) : session.failure;
    fail("line {}: {}", input.lines_read() + XML_GetCurrentLineNumber(parser), cause);
  }
  Profile profile = std::move(session.reader).finish(options);
  profile.recording.cut_short = is_cut_short;
  return profile;
}

}  // namespace dwell
