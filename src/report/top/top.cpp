#include "report/top/top.h"

#include <unistd.h>

#include <clocale>
#include <future>

#include "base/error.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/terminal.h"
#include "report/top/live_table.h"

#define NCURSES_NOMACROS
#include <curses.h>

namespace dwell {
namespace {

class TopScreen {
 public:
  explicit TopScreen(const TopSource& source) : source_(source) {
    if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) {
      fail("top needs a terminal; in a script, use: dwell record --pid PID --duration SECONDS");
    }
    std::setlocale(LC_CTYPE, "");
    screen_ = newterm(nullptr, stdout, stdin);
    if (screen_ == nullptr) fail("top does not know this kind of terminal; check the variable TERM");
    // Ctrl-Z would stop dwell, perhaps while it holds a thread of the program.
    raw();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    wtimeout(stdscr, 50);
  }

  TopScreen(const TopScreen&) = delete;
  TopScreen& operator=(const TopScreen&) = delete;

  ~TopScreen() {
    endwin();
    delscreen(screen_);
  }

  void run() {
    for (bool changed = true;;) {
      changed |= collect();
      if (changed) draw();
      const int key = wgetch(stdscr);
      constexpr int kControlC = 3;
      if (key == 'q' || key == kControlC || isatty(STDIN_FILENO) == 0) return;
      changed = key != ERR;
      obey(key);
    }
  }

 private:
  // Returns whether there is something new to show.
  bool collect() {
    const bool is_ready = next_.valid() && next_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    try {
      if (is_ready) {
        Profile latest = next_.get();
        if (!paused_) table_.add(std::move(latest));
      }
    } catch (const Error& error) {
      ended_ = true;
      message_ = error.what();
    }
    if (!next_.valid() && !paused_ && !ended_) next_ = std::async(std::launch::async, source_.sample);
    return is_ready;
  }

  void obey(int key) {
    if (key == KEY_UP || key == 'k') table_.move_selection(-1);
    if (key == KEY_DOWN || key == 'j') table_.move_selection(1);
    if (key == KEY_PPAGE) table_.move_selection(-LINES / 2);
    if (key == KEY_NPAGE) table_.move_selection(LINES / 2);
    if (key == 'o') table_.toggle_order();
    if (key == 'p' || key == ' ') paused_ = !paused_;
    if (key != 's' || table_.is_empty()) return;
    try {
      message_ = "saved " + source_.save(table_.profile());
    } catch (const Error& error) {
      message_ = error.what();
    }
  }

  std::string heading() const {
    std::string text = source_.title;
    if (!table_.is_empty()) {
      const Recording& recording = table_.profile().recording;
      text += fmt::format(": {:.0f}% of a core over the last {}",
                          100.0 * recording.cpu_ns / std::max<int64_t>(1, recording.duration_ns),
                          format_amount(recording.duration_ns, Unit::kNanoseconds));
    }
    return text + (paused_ ? "  [paused]" : "");
  }

  static void put_line(int row, const std::string& text, attr_t attributes) {
    const std::string fitted = elide_end(printable(text), COLS - 1);
    wattrset(stdscr, attributes);
    mvwaddstr(stdscr, row, 0, (fitted + std::string(COLS - 1 - display_width(fitted), ' ')).c_str());
  }

  void draw() const {
    constexpr int kOtherRows = 3;
    constexpr std::array<attr_t, 3> kByKind = {A_NORMAL, A_BOLD, A_REVERSE};
    werase(stdscr);
    put_line(0, heading(), A_BOLD);
    put_line(1, message_, A_NORMAL);
    int row = 2;
    for (const LiveTable::Line& line : table_.lines(COLS - 1, std::max(LINES - kOtherRows, 0)))
      put_line(row++, line.text, kByKind[line.kind]);
    put_line(LINES - 1, "up/down select   o order   p pause   s save   q quit", A_DIM);
    wrefresh(stdscr);
  }

  const TopSource& source_;
  SCREEN* screen_ = nullptr;
  LiveTable table_;
  std::future<Profile> next_;
  std::string message_;
  bool paused_ = false;
  bool ended_ = false;
};

}  // namespace

void run_top(const TopSource& source) { TopScreen(source).run(); }

}  // namespace dwell
