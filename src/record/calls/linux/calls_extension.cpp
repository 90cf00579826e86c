// Answers the agents' requests for plans, and adds up their counters.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/progress.h"
#include "base/text.h"
#include "record/agent_feed.h"
#include "record/calls/plan.h"
#include "record/clock.h"
#include "record/linux/block_reader.h"
#include "record/session.h"
#include "unwind/registers.h"
#include "wire/calls_records.h"

namespace dwell {
namespace {

using wire::CallsBlock;
using wire::CallsHeader;
using wire::PlanAnswer;

// Years of calls on every core.
constexpr uint64_t kMostCalls = uint64_t{1} << 60;

class CallsExtension final : public Extension {
 public:
  explicit CallsExtension(const SessionContext& context)
      : collector_(context.collector),
        shows_progress_(context.options.shows_progress),
        libraries_(context.options.libraries),
        unseen_libraries_(libraries_) {
    if (context.options.only.empty()) return;
    only_.emplace("--only", context.options.only);
    // A name such as Ledger.(+|) is no expression, and is taken as it is.
    if (context.options.only.find_first_of(".:") == std::string::npos) only_->check();
  }

  void prepare(std::string& library, wire::Settings& settings) override {
    library = "libdwell_calls.so";
    const wire::CallSettings own = {blocks_.descriptor(), plans_.get(), !libraries_.empty()};
    std::memcpy(settings.for_mode.data(), &own, sizeof own);
  }

  bool accept(const wire::RecordView& view, AgentFeed& feed) override {
    if (const auto request = view.as<wire::PlanRequest>()) {
      answer(*request, plan_for(locate(feed, request->process, request->address).module));
      return true;
    }
    if (const auto time = view.as<wire::PatchingTime>()) {
      collector_.add_labelled_time("[dwell: patching]", feed.id_of(time->thread),
                                   std::min(time->cpu_ns, 1000 * kSecond));
      return true;
    }
    const auto failure = view.as<wire::PlanFailure>();
    if (failure) note_failure(locate(feed, failure->process, failure->address).module, std::strerror(failure->error));
    return failure.has_value();
  }

  void settle(AgentFeed& feed) override { blocks_.harvest_ended(harvester(feed)); }

  void close(AgentFeed& feed) override {
    blocks_.harvest_all(harvester(feed));
    for (const std::string& name : unseen_libraries_) {
      collector_.add_note(fmt::format("--library {} matches no library that the program loaded.", name));
    }
    if (std::ranges::count(collector_.profile().modules(), AddressKind::kBytecode, &Module::address_kind) != 0) {
      collector_.add_note("Calls between bytecode functions are not counted: build the program with ocamlopt.");
    }
    if (only_ && !has_chosen_any_) {
      collector_.add_note("--only matches no function. For one in a library, also give --library.");
    }
    if (lost_calls_ != 0) {
      collector_.add_note(
          fmt::format("{} calls are not counted: a thread has room for {} pairs of call site and callee.", lost_calls_,
                      CallsBlock::kMostEdges));
    }
    if (const uint32_t refused = blocks_.refused_threads()) {
      collector_.add_note(fmt::format("Counts may be low: for lack of memory, {} threads shared counters.", refused));
    }
  }

 private:
  static Location locate(AgentFeed& feed, uint32_t process, uint64_t address) {
    const AddressSpace* code = feed.code_of(process);
    return code != nullptr ? code->locate(address).value_or(Location{}) : Location{};
  }

  std::string_view name_of(ModuleId module) { return base_name(collector_.profile().modules()[module].path); }

  void note_failure(ModuleId module, std::string_view cause) {
    collector_.add_note(fmt::format("The calls in {} are not counted: {}.", name_of(module), cause));
  }

  void note_uncounted(ModuleId module, std::span<const std::string> names) {
    constexpr size_t kMostListed = 40;
    const size_t listed = std::min(names.size(), kMostListed);
    const std::string more = listed == names.size() ? "" : fmt::format(" and {} more", names.size() - listed);
    collector_.add_note(fmt::format("These functions of {} are uncounted, as they cannot be patched safely: {}{}.",
                                    name_of(module), fmt::join(names.first(listed), ", "), more));
  }

  bool is_wanted(const Module& module) {
    const auto names_it = [&](const std::string& name) { return calls::names_library(name, module.path); };
    std::erase_if(unseen_libraries_, names_it);
    return module.is_program || std::ranges::any_of(libraries_, names_it);
  }

  PlanAnswer make_plan(ModuleId module) {
    std::optional<Progress> progress;
    if (shows_progress_) progress.emplace(fmt::format("preparing to count the calls in {}", name_of(module)));
    const calls::FilePlan plan =
        calls::plan_counting(collector_.profile().modules()[module], only_ ? &*only_ : nullptr, callees_.size());
    has_chosen_any_ |= !plan.functions.empty() || !plan.uncounted.empty();
    if (!plan.uncounted.empty()) note_uncounted(module, plan.uncounted);
    for (const uint32_t address : plan.functions) callees_.push_back({module, address});
    const uint64_t page = sysconf(_SC_PAGESIZE);
    const uint64_t offset = (lseek(plans_.get(), 0, SEEK_END) + page - 1) / page * page;
    lseek(plans_.get(), offset, SEEK_SET);
    write_all(plans_.get(), plan.bytes, "shared memory");
    return {offset, plan.bytes.size()};
  }

  // A file is planned once, however often it is run.
  PlanAnswer plan_for(ModuleId module) {
    const auto [known, is_new] = plans_by_module_.try_emplace(module);
    try {
      if (is_new && is_wanted(collector_.profile().modules()[module])) known->second = make_plan(module);
    } catch (const Error& error) {
      note_failure(module, error.what());
    }
    return known->second;
  }

  void answer(const wire::PlanRequest& request, const PlanAnswer& plan) {
    if (request.block == 0 || request.block >= wire::kMostBlocks) return;
    blocks_.write(request.block, offsetof(CallsHeader, answer), plan);
    blocks_.write(request.block, offsetof(CallsHeader, answer) + offsetof(PlanAnswer, serial), request.serial);
  }

  BlockReader::Harvest harvester(AgentFeed& feed) {
    return [this, &feed](uint32_t block, uint32_t process) {
      Profile& profile = collector_.profile();
      const auto header = blocks_.read<CallsHeader>(block, 0);
      lost_calls_ += header.lost_calls;
      for (const auto& edge : blocks_.read<wire::Edge>(block, offsetof(CallsBlock, edges), edges_in_use(header))) {
        const uint64_t calls = edge.kept + (header.paused != 0 ? 0 : edge.count - edge.resumed_at);
        if (calls == 0 || edge.callee == 0 || edge.callee >= callees_.size()) continue;
        // Only a program that has written over its counters gets here.
        if (calls > kMostCalls - counted_calls_) continue;
        counted_calls_ += calls;
        const auto [module, address] = callees_[edge.callee];
        collector_.add_calls(profile.add_location(locate(feed, process, edge.return_address - 1)),
                             profile.add_location({.module = module, .address = address}), calls);
      }
    };
  }

  Collector& collector_;
  bool shows_progress_;
  const std::vector<std::string>& libraries_;
  std::vector<std::string> unseen_libraries_;
  std::optional<NamePattern> only_;
  bool has_chosen_any_ = false;
  BlockReader blocks_{"dwell calls"};
  Descriptor plans_ = make_shared_file("dwell plans");
  std::map<ModuleId, PlanAnswer> plans_by_module_;
  std::vector<std::pair<ModuleId, uint32_t>> callees_{1};
  uint64_t counted_calls_ = 0;
  uint64_t lost_calls_ = 0;
};

}  // namespace

std::unique_ptr<Extension> make_calls_extension(const SessionContext& context) {
  if (context.options.mode != "calls") return nullptr;
  if (unwind::kHost.cpu != unwind::Cpu::kX86_64) fail("--mode calls works only on x86-64 Linux");
  return std::make_unique<CallsExtension>(context);
}

}  // namespace dwell
