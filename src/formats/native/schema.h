#pragma once

// The native file's tables and their columns, for both the writer and the reader. docs/file-format.md specifies them.
// Saved files depend on every number and coding here: add new ones, and never change or reuse any.

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "profile/rewrite.h"
#include "profile/types.h"

namespace dwell::native {

// The fields of a chunk.
enum class Table : uint32_t {
  kRecording = 1,
  kMetrics = 2,
  kFiles = 3,
  kModules = 4,
  kFunctions = 5,
  kLocations = 6,
  kStacks = 7,
  kProcesses = 8,
  kThreads = 9,
  kRegions = 10,
  kSamples = 11,
  kEdges = 12,
  kReplacements = 13,
  kShownMetric = 14,  // A number, not a table.
  kEnd = 15,          // Likewise.
};

// The fields of a table, other than its columns.
inline constexpr uint32_t kFirstRowField = 1;
inline constexpr uint32_t kRowCountField = 2;
inline constexpr uint32_t kWeightsField = 3;  // Of samples: a column for each metric.

inline constexpr size_t kMaxRowsInTable = 1 << 16;

// What is subtracted from a number before it is stored.
enum class Coding : uint8_t { kPlain, kFromPrevious, kFromRowId };

template <typename Row, typename Value>
struct Column {
  uint32_t field;
  Value Row::* member;
  Coding coding;
};

template <typename Row, typename Value>
constexpr Column<Row, Value> column(uint32_t field, Value Row::* member, Coding coding = Coding::kPlain) {
  return {field, member, coding};
}

struct File {
  std::string path;
};

template <typename Row>
inline constexpr std::tuple<> kColumns;

template <>
inline constexpr auto kColumns<Recording> = std::tuple{
    column(4, &Recording::mode),          column(5, &Recording::sampler),          column(6, &Recording::command),
    column(7, &Recording::start_unix_ns), column(8, &Recording::duration_ns),      column(9, &Recording::cpu_ns),
    column(10, &Recording::runs),         column(11, &Recording::dropped_samples), column(12, &Recording::cut_short),
    column(13, &Recording::has_stacks),   column(14, &Recording::notes),
};

template <>
inline constexpr auto kColumns<Metric> = std::tuple{column(4, &Metric::name), column(5, &Metric::unit)};

template <>
inline constexpr auto kColumns<File> = std::tuple{column(4, &File::path)};

template <>
inline constexpr auto kColumns<Module> = std::tuple{
    column(4, &Module::path),        column(5, &Module::build_id),     column(6, &Module::file_size),
    column(7, &Module::modified_ns), column(8, &Module::address_kind), column(9, &Module::is_program),
};

template <>
inline constexpr auto kColumns<Function> = std::tuple{
    column(4, &Function::name), column(5, &Function::module),   column(6, &Function::file),
    column(7, &Function::line), column(8, &Function::language),
};

template <>
inline constexpr auto kColumns<Location> = std::tuple{
    column(4, &Location::function, Coding::kFromPrevious),
    column(5, &Location::file),
    column(6, &Location::line),
    column(7, &Location::module),
    column(8, &Location::address, Coding::kFromPrevious),
    column(9, &Location::inlined),
};

template <>
inline constexpr auto kColumns<StackNode> = std::tuple{
    column(4, &StackNode::parent, Coding::kFromRowId),
    column(5, &StackNode::location, Coding::kFromPrevious),
};

template <>
inline constexpr auto kColumns<Process> =
    std::tuple{column(4, &Process::pid, Coding::kFromPrevious), column(5, &Process::name), column(6, &Process::origin)};

template <>
inline constexpr auto kColumns<Thread> = std::tuple{
    column(4, &Thread::process, Coding::kFromPrevious),
    column(5, &Thread::tid, Coding::kFromPrevious),
    column(6, &Thread::name),
};

template <>
inline constexpr auto kColumns<Region> = std::tuple{
    column(4, &Region::parent),           column(5, &Region::name),        column(6, &Region::calls),
    column(7, &Region::wall_ns),          column(8, &Region::cpu_ns),      column(9, &Region::ticks),
    column(10, &Region::allocated_bytes), column(11, &Region::is_counter),
};

template <>
inline constexpr auto kColumns<Sample> = std::tuple{
    column(4, &Sample::stack, Coding::kFromPrevious),
    column(5, &Sample::thread),
    column(6, &Sample::time, Coding::kFromPrevious),
    column(7, &Sample::count),
    column(8, &Sample::region),
    column(9, &Sample::stop),
    column(10, &Sample::waiting),
};

template <>
inline constexpr auto kColumns<CallEdge> = std::tuple{
    column(4, &CallEdge::caller, Coding::kFromPrevious),
    column(5, &CallEdge::callee, Coding::kFromPrevious),
    column(6, &CallEdge::calls),
    column(7, &CallEdge::inclusive),
};

template <>
inline constexpr auto kColumns<Replacement> = std::tuple{
    column(4, &Replacement::original, Coding::kFromPrevious),
    column(5, &Replacement::frames, Coding::kFromPrevious),
};

template <typename Row, typename Visit>
void for_each_column(Visit visit) {
  std::apply([&](const auto&... columns) { (visit(columns), ...); }, kColumns<Row>);
}

}  // namespace dwell::native
