#pragma once

#include <atomic>

namespace dwell::agent {

// The memory that threads have had, kept for later ones. It takes no lock, and never shrinks.
// A Slot has `std::atomic<bool> claimed` and `Slot* next`.
template <typename Slot>
class SlotList {
 public:
  Slot* first() const { return first_; }

  // Null if all are taken.
  Slot* claim() {
    Slot* slot = first_;
    while (slot != nullptr && (slot->claimed.load(std::memory_order_relaxed) || slot->claimed.exchange(true))) {
      slot = slot->next;
    }
    return slot;
  }

  void add(Slot& slot) {
    slot.next = first_;
    while (!first_.compare_exchange_weak(slot.next, &slot)) continue;
  }

 private:
  std::atomic<Slot*> first_ = nullptr;
};

}  // namespace dwell::agent
