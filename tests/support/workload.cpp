#include "support/workload.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "base/text.h"
#include "support/paths.h"

namespace dwell::test {

Workload::Workload() { check("cp " + shell_quoted(source_path("tests/programs/record")) + "/* ."); }

void Workload::build(const std::string& source, const std::string& flags) const {
  check(fmt::format("{} -O2 -g -fomit-frame-pointer -pthread -DTRUTH_FILE='\"{}\"' {} -o {} {}",
                    source.ends_with(".c") ? "${CC:-gcc}" : "g++", path("truth"), source,
                    source.substr(0, source.find('.')), flags));
}

void Workload::build_ocaml(const std::string& setup, const std::string& sources) const {
  check(fmt::format("{}ocamlopt -g -ccopt -DTRUTH_FILE='\\\"{}\\\"' {} -o program", setup, path("truth"), sources));
}

std::string Workload::unprivileged() const {
  if (geteuid() != 0) return "";
  // The build may lie where that user cannot go. This also shows that its folders can be moved.
  check(fmt::format("chmod 777 .; rm -rf moved; mkdir moved; cp -r {0}/bin {0}/lib {0}/libexec moved",
                    shell_quoted(build_path(""))));
  return fmt::format("setpriv --reuid=65534 --regid=65534 --clear-groups env PATH={}:/usr/bin:/bin ",
                     path("moved/bin"));
}

Folded Workload::profile(const std::string& script) const {
  check(script);
  return newest_profile();
}

Folded Workload::newest_profile() const { return parse_folded(check("dwell export --format folded")); }

int64_t Workload::reported(const std::string& field) const {
  return std::stoll(check(
      fmt::format("dwell report --json | python3 -c 'import json,sys; print(json.load(sys.stdin)[\"{}\"])'", field)));
}

int64_t weight_of(const Folded& stacks, const std::string& frames) {
  return stacks.empty() ? 0 : std::llround(share_of(stacks, frames) / 100 * total_of(stacks));
}

void Workload::expect_true_shares(const Folded& stacks, double points, double sum_error) const {
  const Folded parts = truth();
  Folded measured;
  for (const auto& [name, ns] : parts) measured[name] = weight_of(stacks, name);
  for (const auto& [name, ns] : parts) {
    fmt::print("{}: {:.1f}%, truly {:.1f}%\n", name, share_of(measured, name), share_of(parts, name));
    EXPECT_NEAR(share_of(measured, name), share_of(parts, name), points) << name;
  }
  EXPECT_NEAR(1.0 * total_of(measured) / total_of(parts), 1, sum_error);
}

}  // namespace dwell::test
