#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// A function as one piece of code knows it. Several can be one function: see tell_namesakes_apart().
struct Definition {
  std::string name;
  std::string parameters;  // C++ only.
  Language language = Language::kUnknown;
  std::string file;
  uint32_t line = 0;
  // For a local symbol, the file that it was compiled from. For OCaml, its symbol. Empty for the rest.
  std::string origin;
  // It is inlined code or a clone, whose function may be listed with more detail.
  bool is_copy = false;
};

struct NamedFrame {
  uint32_t definition = 0;
  FileId file = kNone;  // In NamedCode::files.
  uint32_t line = 0;
};

// What was learnt of one module's addresses, on any thread, before it joins the profile.
struct NamedCode {
  uint32_t define(Definition definition) {
    definitions.push_back(std::move(definition));
    return definitions.size() - 1;
  }
  NamedFrame frame(uint32_t definition, std::string_view file, uint32_t line) {
    return {definition, files.add_file(file), line};
  }

  std::vector<Definition> definitions;
  // For each address, its function and then those inlined there. Empty if nothing is known.
  std::vector<std::vector<NamedFrame>> chains;
  Profile files;  // Only its table of files is used.
  std::vector<std::string> notes;
};

}  // namespace dwell
