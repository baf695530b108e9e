// The switch trusts its allocators: two grants for one input would overrun the room that it books for
// credits.
#include <fmt/format.h>

#include "flitwave/tb/plugin/checked.hpp"

namespace flitwave {
namespace {

class CheckedAllocator final : public Allocator {
 public:
  CheckedAllocator(std::unique_ptr<Allocator> inner, Culprit culprit, const AllocatorParams& params)
      : inner_(std::move(inner)),
        culprit_(std::move(culprit)),
        grant_of_input_(params.inputs),
        output_taken_(params.outputs) {}

  /// The plug-in works on a copy, and each of its grants only picks one of the real requests.
  std::size_t allocate(std::span<Request> requests) override {
    copies_.assign(requests.begin(), requests.end());
    const std::size_t count = culprit_.guard([&] { return inner_->allocate(copies_); });
    if (count > requests.size())
      culprit_.fail(fmt::format("made {} grants for {}", count, counted(requests.size(), "request")));
    require_progress(count);
    const std::span<Request> grants = std::span(copies_).first(count);
    for (Request& grant : grants) book(grant);
    // Each grant is replaced by the real request that it matches. One that is left over was never asked for.
    for (const Request& request : requests) {
      Request*& grant = grant_of_input_[request.input];
      if (grant != nullptr && grant->output == request.output && grant->label == request.label)
        *std::exchange(grant, nullptr) = request;
    }
    for (const Request& grant : grants) {
      if (grant_of_input_[grant.input] != nullptr) refuse_unasked(grant);
      output_taken_[grant.output] = false;
    }
    std::ranges::copy(grants, requests.begin());
    return count;
  }

  void reset() override {
    idle_calls_ = 0;
    culprit_.guard([&] { inner_->reset(); });
  }

 private:
  void book(Request& grant) {
    if (grant.input >= grant_of_input_.size() || grant.output >= output_taken_.size()) refuse_unasked(grant);
    if (std::exchange(grant_of_input_[grant.input], &grant) != nullptr)
      culprit_.fail(fmt::format("made two grants for input {}", grant.input));
    if (output_taken_[grant.output])
      culprit_.fail(fmt::format("made two grants for output {}", grant.output));
    output_taken_[grant.output] = true;
  }

  [[noreturn]] void refuse_unasked(const Request& grant) const {
    culprit_.fail(fmt::format("granted output {} to input {} with label {}, which is none of its requests",
                              grant.output, grant.input, grant.label));
  }

  /// The deadlock check would end the run a little later, but it would blame the hardware.
  void require_progress(std::size_t grants) {
    constexpr unsigned kMostIdleCalls = 1000;
    idle_calls_ = grants == 0 ? idle_calls_ + 1 : 0;
    if (idle_calls_ == kMostIdleCalls)
      culprit_.fail(fmt::format("granted nothing in {} calls in a row", grouped(kMostIdleCalls)));
  }

  std::unique_ptr<Allocator> inner_;
  Culprit culprit_;
  std::vector<Request> copies_;
  std::vector<Request*> grant_of_input_;  // null between calls, and once the grant has met its request
  std::vector<bool> output_taken_;
  unsigned idle_calls_ = 0;
};

}  // namespace

std::unique_ptr<Allocator> make_checked(const PluginRow<MakePluginAllocator>& row,
                                        const PluginSettings& settings, const AllocatorParams& params,
                                        AllocatorScratch& scratch) {
  scratch.fit(params.inputs, params.outputs);  // ClassAllocator leaves that to the allocators within it
  return std::make_unique<CheckedAllocator>(row.culprit.build([&] { return row.make(params, settings); }),
                                            row.culprit, params);
}

}  // namespace flitwave
