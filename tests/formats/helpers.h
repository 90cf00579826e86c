#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/read.h"
#include "support/folded.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {

Profile read_bytes(std::string_view bytes, const ReadOptions& options = {});
// Why the file was refused, starting with its name, "input"; or "" if it was read.
std::string refusal_of(std::string_view bytes);
std::string written_as(const Profile& profile, std::string_view format);

std::string stack_text(const Profile& profile, StackId stack);
// By "caller>callee".
std::map<std::string, uint64_t> calls_by_edge(const Profile& profile);

// As fold(), in the named metric.
Folded fold_metric(Profile& profile, std::string_view metric);
// As fold(), counting samples.
Folded fold_counts(const Profile& profile);
int64_t sample_count(const Profile& profile);

// Every field that the samples, calls and tables of threads hold, as text that does not depend on ids.
std::string describe(const Profile& profile);

// Uses every field of the model. Awkward names hold what each format gives a meaning to.
Profile random_profile(uint32_t seed, bool awkward_names = false);

// The same text with CRLF, with a UTF-8 mark, with blank lines, below a prompt, and so on.
std::vector<std::string> saved_forms(const std::string& text);

// Lines of shell that put Go on PATH and keep it off the network, if there is a Go.
std::optional<std::string> go_setup();

// The columns of `go tool pprof -top` in nanoseconds or bytes, by name, without zeros.
struct PprofTop {
  Folded self;
  Folded total;
};
PprofTop go_pprof_top(const Sandbox& sandbox, const std::string& file);

bool has_shared_profiles();
std::string shared_profile(const std::string& name);

}  // namespace dwell::test
