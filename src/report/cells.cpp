#include "report/cells.h"

#include <array>

#include "analysis/counting.h"
#include "base/text.h"
#include "report/numbers.h"

namespace dwell {
namespace {

Cell file_and_line(std::string_view path, uint32_t line) {
  return {printable(base_name(path)) + (line == 0 ? "" : ":" + std::to_string(line)), Style::kDim};
}

}  // namespace

Cells::Cells(const Profile& profile) : profile_(profile), kinds_(function_kinds(profile)) {
  if (!profile.edges.empty()) net_costs_ = function_costs(profile, without_counting(profile));
}

Cell Cells::share(const Cost& part, const Cost& whole, Style style) {
  return {format_share(dwell::share(part, whole)), part.weight == 0 ? Style::kDim : style};
}

Cell Cells::margin(const Cost& part, const Cost& whole) {
  return {part.weight == 0 ? "" : format_margin(share_margin(part, whole)), Style::kDim};
}

Cell Cells::amount(double weight) const {
  return {format_amount(weight, profile_.unit()), weight == 0 ? Style::kDim : Style::kPlain};
}

Cell Cells::calls(std::optional<uint64_t> count) { return {count ? format_count(*count) : ""}; }

Cell Cells::per_call(const Cost& total, std::optional<uint64_t> count) const {
  if (count.value_or(0) == 0 || total.weight == 0) return {};
  return amount(static_cast<double>(total.weight) / *count);
}

Cell Cells::per_call(FunctionId function) const {
  return net_costs_.empty() ? Cell() : per_call(net_costs_[function].total, net_costs_[function].calls);
}

Cell Cells::name(FunctionId function) const {
  constexpr std::array kStyles = {Style::kPlain, Style::kCyan, Style::kMagenta, Style::kYellow};
  return {printable(function_name(profile_, function)), kStyles[static_cast<size_t>(kinds_[function].kind)]};
}

Cell Cells::place(const Location& location) const {
  if (location.file == kNone || location.line == 0) return source(location.function);
  return file_and_line(profile_.files()[location.file], location.line);
}

Cell Cells::source(FunctionId function) const {
  const Function& entry = profile_.functions()[function];
  if (entry.file != kNone) return file_and_line(profile_.files()[entry.file], entry.line);
  if (kinds_[function].kind == Kind::kRuntime && !kinds_[function].is_startup) {
    const RuntimeClass purpose = kinds_[function].runtime_class;
    return {std::string(purpose == RuntimeClass::kPrimitives ? "OCaml runtime" : describe(purpose)), Style::kDim};
  }
  const std::string_view library = base_name(profile_.modules()[entry.module].path);
  return entry.name.starts_with(library) ? Cell() : file_and_line(library, 0);
}

PathFrame Cells::frame(FunctionId function, bool folded) const {
  Cell cell = name(function);
  if (folded && kinds_[function].kind != Kind::kLabel) cell.text += kFoldedMark;
  return {std::move(cell.text), cell.style, kinds_[function].kind == Kind::kOwn};
}

Cell Cells::path(const std::vector<FunctionId>& functions, bool reaches_root) const {
  Cell cell;
  if (!reaches_root) cell.path.emplace_back();
  for (const FunctionId function : functions) {
    if (!kinds_[function].is_startup || function == functions.back()) cell.path.push_back(frame(function));
  }
  return cell;
}

}  // namespace dwell
