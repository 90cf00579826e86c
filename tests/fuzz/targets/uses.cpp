#include "analysis/estimated_stacks.h"
#include "analysis/filter.h"
#include "analysis/merge.h"
#include "base/error.h"
#include "formats/write.h"
#include "fuzz/targets/parts.h"
#include "report/json.h"
#include "report/page/page.h"
#include "report/pictures/pictures.h"
#include "report/views.h"

namespace dwell::fuzz {
namespace {

constexpr Terminal kScreen = {.width = 80, .height = 40, .colour = true};

// A command may refuse a profile that has nothing for it.
void attempt(const std::function<void(Output&)>& use) {
  try {
    Output out;
    use(out);
  } catch (const Error&) {
    return;
  }
}

void view(const Profile& profile) {
  for (const std::string& name : view_names()) {
    attempt([&](Output& out) { print_view(profile, {.view = name}, kScreen, out); });
    attempt([&](Output& out) { write_json_report(profile, {.view = name}, out); });
  }
  attempt([&](Output& out) { write_page(page_subject(copy_profile(profile), "a"), {.with_source = false}, out); });
}

void export_all(const Profile& profile) {
  attempt([&](Output& out) { write_dot(profile, "a", out); });
  attempt([&](Output& out) { write_profile(profile, "callgrind", out); });
  const WithStacks with_stacks(profile);
  attempt([&](Output& out) { write_flame_graph(with_stacks.get(), "a", out); });
  for (const std::string& format : writable_formats()) {
    attempt([&](Output& out) { write_profile(with_stacks.get(), format, out); });
  }
}

void filter_merge_and_compare(const Profile& profile) {
  attempt([&](Output& out) {
    Profile filtered = copy_profile(profile);
    apply_filter(filtered, {.ignore = "^g", .hide = "^f", .fold_runtime = true});
    const DiffReport report(profile, "a", filtered, "b");
    print_diff_text(report, kScreen, out);
    write_diff_json(report, out);
    write_diff_flame_graph(report, out);
  });
  attempt([&](Output& out) {
    ProfileMerger merger;
    merger.add(profile, "a");
    merger.add(profile, "b");
    write_profile(merger.finish(), "dwell", out);
  });
}

}  // namespace

void use_profile(const Profile& profile) {
  view(profile);
  export_all(profile);
  filter_merge_and_compare(profile);
}

}  // namespace dwell::fuzz
