#include "report/screen.h"

#include <algorithm>

namespace dwell {

void Screen::line(std::string_view text, Style style) {
  out_.print("{}\n", terminal_.paint(text, style));
  ++lines_;
}

void Screen::paragraph(std::string_view text, Style style, std::string_view lead) {
  const size_t indent = display_width(lead);
  std::string current(lead);
  size_t used = indent;
  while (!text.empty()) {
    size_t end = std::min(text.find(' '), text.size());
    // A number stays with its unit.
    const bool is_number = end != 0 && end < text.size() && text.find_first_not_of("0123456789.,+-") == end;
    if (is_number) end = std::min(text.find(' ', end + 1), text.size());
    const std::string word = elide_middle(text.substr(0, end), width() - indent);
    text.remove_prefix(std::min(end + 1, text.size()));
    if (used > indent && used + 1 + display_width(word) > width()) {
      line(current, style);
      current.assign(used = indent, ' ');
    }
    if (used > indent) current += ' ';
    used += (used > indent ? 1 : 0) + display_width(word);
    current += word;
  }
  line(current, style);
}

}  // namespace dwell
