#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace dwell {

enum class Style { kPlain, kBold, kDim, kRed, kGreen, kYellow, kCyan, kMagenta };

// Where text is bound for.
struct Terminal {
  static constexpr size_t kUnlimited = 1 << 20;

  size_t width = kUnlimited;
  size_t height = kUnlimited;
  bool colour = false;

  // The width is the terminal's, or else that of COLUMNS. Colour needs a terminal, and no NO_COLOR or TERM=dumb.
  static Terminal of(int fd);

  std::string paint(std::string_view text, Style style) const;
};

// The columns that printable text takes.
size_t display_width(std::string_view text);

// Printable text cut to `width` columns, with … in place of its middle or of its end.
std::string elide_middle(std::string_view text, size_t width);
std::string elide_end(std::string_view text, size_t width);

// A function's printable name in at most `width` columns. Template arguments go first, from the innermost, then
// parameters, then the outer namespaces.
std::string shorten_name(std::string_view name, size_t width);

}  // namespace dwell
