#include "symbolize/inspect/ocaml_version.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "symbolize/inspect/find_text.h"

namespace dwell {
namespace {

struct Fingerprint {
  const char* version;
  std::string_view text;
  std::string_view also = {};
};

// Newest first: text that the runtime has had since that release.
constexpr std::array<Fingerprint, 15> kFingerprints = {{
    {"5.3", "Failed to allocate all_domains"},
    {"5.2", "Compacting heap start"},
    {"5.1", "requesting STW, sync=%d"},
    {"5.0", "compare: continuation value"},
    // 4.14 added no message, so only a program with symbols tells it from 4.13.
    {"4.14", "heap size at start of cycle", "caml_ml_set_buffered"},
    {"4.13", "heap size at start of cycle", "caml_ml_flush"},
    {"4.13 or 4.14", "heap size at start of cycle"},
    {"4.12", "Finishing major GC cycle (requested by user)"},
    {"4.11", "Gc.Memprof.stop: not started."},
    {"4.10", "cannot initialize domain state"},
    {"4.08 or 4.09", "New custom major ratio"},
    {"4.07", "was shut down with caml_shutdown", "Stdlib.Exit"},
    {"4.06", "was shut down with caml_shutdown"},
    {"4.04 or 4.05", "%s unknown location%s"},
    {"4.03 or earlier", "OCAMLRUNPARAM"},
}};

std::string version_of_magic_number(int number, bool is_executable) {
  if (number >= 32) return fmt::format("5.{}", number - 32);
  if (number >= 25) return fmt::format("4.{:02}", number - 17);
  if (number >= 23) return "4.07";
  if (number == 22) return "4.06";
  return is_executable && number == 11 ? "4.02 to 4.06" : "4.05 or earlier";
}

// The length of the "4.13.1" or "5.3.0" that starts the text, or 0.
size_t version_length(std::string_view text) {
  for (const std::string_view shape : {"4.99.9", "5.9.9", "5.99.9"}) {
    const auto fits = [](char wanted, char found) {
      return wanted == '9' ? found >= '0' && found <= '9' : found == wanted;
    };
    if (std::ranges::equal(shape, text.substr(0, shape.size()), fits)) return shape.size();
  }
  return 0;
}

}  // namespace

void version_from_magic(std::string_view magic, OCamlBuild& build) {
  int number = 0;
  std::from_chars(magic.data() + 9, magic.data() + magic.size(), number);
  build.version = version_of_magic_number(number, magic[8] == 'X');
  build.version_evidence = fmt::format("its magic number, {}", magic);
}

void version_from_runtime(std::string_view program, OCamlBuild& build) {
  for (const Fingerprint& fingerprint : kFingerprints) {
    if (!holds_text(program, fingerprint.text) || !holds_text(program, fingerprint.also)) continue;
    build.version = fingerprint.version;
    build.version_evidence = "the messages in its runtime";
    if (&fingerprint == kFingerprints.data()) build.version_evidence += ", which later releases may share";
    return;
  }
}

void version_from_sys(std::string_view program, OCamlBuild& build) {
  // A program may have version numbers of its own, but not next to the name of Sys's exception.
  constexpr std::string_view kNeighbour = "Sys.Break";
  constexpr size_t kReach = 160;
  for (size_t at = find_text(program, kNeighbour); at != std::string_view::npos;
       at = find_text(program, kNeighbour, at + 1)) {
    const std::string_view near = program.substr(at - std::min(at, kReach), 2 * kReach);
    for (size_t start = 0; start < near.size(); ++start) {
      const std::string_view version = near.substr(start, version_length(near.substr(start)));
      if (version.empty() || (!build.version.empty() && build.version[0] != version[0])) continue;
      build.version = version;
      build.version_evidence = "Sys.ocaml_version";
      return;
    }
  }
}

}  // namespace dwell
