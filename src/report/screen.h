#pragma once

#include <string_view>

#include "base/output.h"
#include "report/terminal.h"

namespace dwell {

// Lines of text for a terminal. Text given to it must already be printable().
class Screen {
 public:
  Screen(Output& out, const Terminal& terminal) : out_(out), terminal_(terminal) {}

  const Terminal& terminal() const { return terminal_; }
  size_t width() const { return terminal_.width; }
  size_t lines() const { return lines_; }

  // Text that is known to fit.
  void line(std::string_view text = {}, Style style = Style::kPlain);
  // Wrapped at spaces, after `lead` on the first line and as many spaces on the others.
  void paragraph(std::string_view text, Style style = Style::kPlain, std::string_view lead = {});

 private:
  Output& out_;
  Terminal terminal_;
  size_t lines_ = 0;
};

}  // namespace dwell
