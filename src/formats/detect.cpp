#include "formats/detect.h"

#include <array>
#include <optional>
#include <span>

#include "base/error.h"
#include "formats/converter.h"
#include "formats/limits.h"
#include "formats/readers.h"
#include "formats/scan.h"

namespace dwell {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kHeadSize = 1 << 16;
constexpr int kMostLinesAbove = 20;

constexpr std::array kBinaryFormats = {
    Format{"dwell", is_native, read_native, true},
    Format{"gmon", is_gmon, read_gmon, true},
    Format{"gperftools", is_gperftools_cpu, read_gperftools_cpu},
    Format{"ocamlprof", is_ocamlprof, read_ocamlprof, true},
    Format{"pprof", is_pprof, read_pprof, true},
};

constexpr std::array kTextFormats = {
    Format{"callgrind", is_callgrind, read_callgrind},
    Format{"sample", is_sample, read_sample},
    Format{"instruments", is_instruments, read_instruments},
    Format{"gperftools-heap", is_gperftools_heap, read_gperftools_heap},
    Format{"xctrace", is_xctrace, read_xctrace},
    Format{"landmarks", is_landmarks, read_landmarks},
    Format{"json", is_json, read_json},
    Format{"perf-script", is_perf_script, read_perf_script},
};

// Nearly any line that ends in a number could be a folded stack, so this is tried last.
constexpr std::array kLastResort = {Format{"folded", is_folded, read_folded}};

struct Mistake {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array kMistakes = {
    Mistake{"\177ELF", "it is a program, not a profile; dwell record makes a profile of it"},
    Mistake{"\xcf\xfa\xed\xfe", "it is a program, not a profile; dwell record makes a profile of it"},
    Mistake{"\xff\xfe", "it is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"},
    Mistake{"\xfe\xff", "it is UTF-16 text; convert it with iconv -f UTF-16 -t UTF-8"},
    Mistake{"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first"},
    Mistake{"\3757zXZ\0"sv, "it is compressed with xz; unpack it first"},
    Mistake{kPerfDataMagic, "perf.data is read only as a plain file; or pipe perf script to dwell"},
    Mistake{"PK\3\4", "it is a zip archive; unpack it first"},
};

std::optional<Detected> find_text_format(std::span<const Format> formats, Input& input) {
  const std::string_view head = input.peek(kHeadSize);
  std::string_view first_skipped;
  int skipped = 0;
  for (std::string_view rest = head; !rest.empty() && skipped <= kMostLinesAbove; take_until(rest, "\n")) {
    consume(rest, kUtf8Mark);
    const std::string_view line = first_line(rest);
    if (line.empty()) continue;
    for (const Format& format : formats) {
      if (!format.matches(rest)) continue;
      Detected detected{&format};
      if (skipped == 1)
        detected.note = fmt::format("A line above the profile was skipped: {}.", excerpt(first_skipped));
      if (skipped > 1) {
        detected.note =
            fmt::format("{} lines above the profile were skipped, from {}.", skipped, excerpt(first_skipped));
      }
      input.skip(head.size() - rest.size());
      return detected;
    }
    if (skipped++ == 0) first_skipped = line;
  }
  return std::nullopt;
}

}  // namespace

Detected detect_format(Input& input) {
  const std::string_view head = input.peek(kHeadSize);
  if (head.empty()) fail("it is empty");
  for (const Mistake& mistake : kMistakes) {
    if (head.starts_with(mistake.magic)) fail("{}", mistake.advice);
  }
  for (const Format& format : kBinaryFormats) {
    if (format.matches(head)) return {&format};
  }
  if (auto detected = find_text_format(kTextFormats, input)) return *detected;
  if (auto detected = find_text_format(kLastResort, input)) return *detected;
  if (contains(head, "\r") && !contains(head, "\n")) fail("its lines end in CR, and must end in LF or CRLF");
  if (head.size() == kHeadSize && !contains(head, "\n")) {
    const std::string_view start = input.peek(kMaxLineLength + 1);
    if (start.size() > kMaxLineLength && !contains(start, "\n")) {
      fail("its first line is over {} MiB long, which is the limit", kMaxLineLength / kMebibyte);
    }
  }
  fail("it is not a profile in any format that dwell reads");
}

}  // namespace dwell
