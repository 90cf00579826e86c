#include "report/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace dwell {
namespace {

constexpr size_t kNarrowestTerminal = 40;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

std::string_view head_of(std::string_view text, size_t width) {
  size_t end = 0;
  while (end < text.size()) {
    size_t next = end + 1;
    while (next < text.size() && continues_character(text[next])) ++next;
    const size_t columns = display_width(text.substr(end, next - end));
    if (columns > width) break;
    width -= columns;
    end = next;
  }
  return text.substr(0, end);
}

std::string_view tail_of(std::string_view text, size_t width) {
  size_t start = text.size();
  while (start > 0) {
    size_t previous = start - 1;
    while (previous > 0 && continues_character(text[previous])) --previous;
    const size_t columns = display_width(text.substr(previous, start - previous));
    if (columns > width) break;
    width -= columns;
    start = previous;
  }
  return text.substr(start);
}

// Puts … for what brackets hold below `depth` levels. Gives the name back as it is if they do not pair up.
std::string collapse_brackets(std::string_view name, char open, char close, size_t depth) {
  std::string collapsed;
  size_t level = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    const std::string_view before = name.substr(0, at);
    const bool is_operator = before.ends_with("operator") || before.ends_with("operator<") ||
                             before.ends_with("operator>") || before.ends_with("operator<=") || before.ends_with('-');
    // Rust's <T as Trait>::f and OCaml's M.(fun) begin a part of the name, and hold no arguments.
    const bool begins_part = level == 0 && (at == 0 || before.ends_with('.') || before.ends_with(':'));
    if (name[at] == close && !is_operator && level != 0) --level;
    if (level <= depth) collapsed += name[at];
    if (name[at] == open && !is_operator && !begins_part && level++ == depth &&
        !name.substr(at + 1).starts_with(close)) {
      collapsed += "…";
    }
  }
  return level == 0 ? collapsed : std::string(name);
}

}  // namespace

Terminal Terminal::of(int fd) {
  Terminal terminal;
  winsize size = {};
  if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    terminal.width = size.ws_col;
    terminal.height = size.ws_row;
  } else if (const long columns = std::atol(environment("COLUMNS").c_str()); columns > 0) {
    terminal.width = columns;
  }
  terminal.width = std::clamp(terminal.width, kNarrowestTerminal, kUnlimited);
  terminal.colour = isatty(fd) == 1 && environment("NO_COLOR").empty() && environment("TERM") != "dumb";
  return terminal;
}

std::string Terminal::paint(std::string_view text, Style style) const {
  constexpr std::array<int, 8> kCodes = {0, 1, 2, 31, 32, 33, 36, 35};
  if (!colour || style == Style::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(style)], text);
}

size_t display_width(std::string_view text) {
  if (std::ranges::none_of(text, continues_character)) return text.size();
  // fmt pads by display width, and no character is wider than its bytes are many.
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

std::string elide_middle(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  if (width == 0) return "";
  const size_t head = (width - 1) / 3;
  return fmt::format("{}…{}", head_of(text, head), tail_of(text, width - 1 - head));
}

std::string elide_end(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  return width == 0 ? "" : fmt::format("{}…", head_of(text, width - 1));
}

std::string shorten_name(std::string_view name, size_t width) {
  std::string shorter(name);
  const auto fits = [&] { return display_width(shorter) <= width; };
  for (size_t depth = 3; depth-- > 0 && !fits();) shorter = collapse_brackets(shorter, '<', '>', depth);
  if (!fits()) shorter = collapse_brackets(shorter, '(', ')', 0);
  if (fits() || shorter.find("::") == std::string::npos || width < 2) return elide_middle(shorter, width);
  // The function and its class say more than the namespaces do.
  std::string_view tail = tail_of(shorter, width - 1);
  if (tail.starts_with(':') && !tail.starts_with("::")) tail.remove_prefix(1);
  const size_t scope = tail.find("::");
  if (scope == std::string_view::npos) return elide_middle(shorter.substr(shorter.rfind("::") + 2), width);
  return fmt::format("…{}", scope == tail.rfind("::") ? tail : tail.substr(scope));
}

}  // namespace dwell
