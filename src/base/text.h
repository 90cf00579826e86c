#pragma once

#include <string>
#include <string_view>

namespace dwell {

// `text` itself if it is UTF-8; otherwise with its bytes above 0x7f written as \xNN.
std::string valid_utf8(std::string text);

// `text` made safe for a terminal: valid UTF-8, with control characters written as \xNN.
std::string printable(std::string_view text);

// Lower-case hexadecimal, two digits a byte.
std::string to_hex(std::string_view bytes);

// What follows the last slash.
std::string_view base_name(std::string_view path);

// `word` as one word of a shell command.
std::string shell_quoted(std::string_view word);

}  // namespace dwell
