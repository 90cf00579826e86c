#include "support/ocaml.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {

std::optional<std::string> ocaml_setup(const std::string& version) {
  std::error_code no_tools;
  for (const auto& entry : std::filesystem::directory_iterator(tool_path(""), no_tools)) {
    if (!entry.path().filename().string().starts_with("ocaml-" + version)) continue;
    return fmt::format("export PATH={0}/bin:$PATH OCAMLLIB={0}/lib/ocaml OCAML_PREFIX={0}\n",
                       shell_quoted(entry.path().string()));
  }
  if (Sandbox().run("ocamlopt -version").out.starts_with(version)) return "";
  return std::nullopt;
}

}  // namespace dwell::test
