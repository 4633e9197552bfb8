// Counted claims on buffers. A hold on a buffer of buffers keeps the holds of
// its elements, in slots.

#include "Handle.h"

#include <span>

using namespace tenure::runtime;

namespace {
/// A hash table with linear probing. Entries are never removed.
class SlotTable {
public:
  struct Slot {
    int64_t key;
    /// Null if the slot is unused.
    Handle *hold;
  };

  Handle *get(int64_t key) { return capacity ? find(key).hold : nullptr; }

  /// Returns the hold that was there, if any.
  Handle *exchange(int64_t key, Handle *hold) {
    if (2 * used >= capacity)
      grow();
    Slot old = std::exchange(find(key), {key, hold});
    used += !old.hold;
    return old.hold;
  }

  template <typename Function>
  void forEachHold(Function function) {
    for (Slot slot : std::span(slots, capacity))
      if (slot.hold)
        function(*slot.hold);
  }

  bool isEmpty() const { return used == 0; }
  void freeStorage() { std::free(slots); }

private:
  Slot &find(int64_t key) {
    // Keys may be addresses, whose low bits are all alike.
    uint64_t hash = uint64_t(key) * 0x9e3779b97f4a7c15;
    for (hash ^= hash >> 32;; ++hash)
      if (Slot &slot = slots[hash & (capacity - 1)];
          !slot.hold || slot.key == key)
        return slot;
  }

  void grow() {
    std::span old(slots, capacity);
    capacity = std::max<size_t>(2 * capacity, 4);
    slots = static_cast<Slot *>(allocateOrDie(capacity * sizeof(Slot)));
    std::fill_n(slots, capacity, Slot{});
    for (Slot slot : old)
      if (slot.hold)
        find(slot.key) = slot;
    std::free(old.data());
  }

  Slot *slots = nullptr;
  size_t capacity = 0, used = 0;
};

struct Hold : Handle {
  /// For free(), unless the buffer is not ours.
  std::atomic<void *> memory{nullptr};
  bool foreign = false;
  /// Set while its slots are being disowned, in case they lead back to it.
  std::atomic<bool> disowning{false};
  /// It has been stored in a global, or in a container that has.
  std::atomic<bool> inGlobal{false};
  SpinLock lock{};
  SlotTable table{};
};

/// Keeps its first reference for ever.
constinit Hold globalHold{{{1}, Kind::Hold, BlockCache::unpooled}};
} // namespace

void tenure::runtime::releaseContents(Handle &handle) {
  auto &hold = static_cast<Hold &>(handle);
  hold.table.forEachHold([&](Handle &element) {
    if (hold.foreign)
      tenureDisown(&element, /*deep=*/true);
    drop(element);
  });
  hold.table.freeStorage();
  freeBuffer(hold.memory.load(relaxed));
}

TenureHandle tenureCreateHold(void *memory, int64_t foreign) {
  auto &hold = createHandle<Hold>(currentThread(), Kind::Hold, 1);
  hold.memory.store(memory, relaxed);
  hold.foreign = foreign;
  return &hold;
}

TenureHandle tenureGetGlobalHold() {
  globalHold.retain();
  return &globalHold;
}

static TenureHandle shareOrMakeForeign(Handle *hold) {
  if (!hold)
    return tenureCreateHold(nullptr, /*foreign=*/true);
  hold->retain();
  return hold;
}

TenureHandle tenureGetAttachedHold(TenureHandle value) {
  // A failed value may be any kind of handle.
  return shareOrMakeForeign(
      getFailure(value)
          ? nullptr
          : static_cast<Handle *>(static_cast<Value *>(value)->kept));
}

bool tenureDisown(TenureHandle handle, int64_t deep) {
  auto &hold = *static_cast<Hold *>(handle);
  if (deep && !hold.disowning.exchange(true, acquire)) {
    Guard guard(hold.lock);
    hold.table.forEachHold(
        [](Handle &element) { tenureDisown(&element, true); });
    hold.disowning.store(false, release);
  }
  return hold.memory.exchange(nullptr, relaxed);
}

bool tenureGiveAway(TenureHandle handle) {
  auto &hold = *static_cast<Hold *>(handle);
  if (hold.inGlobal.load(relaxed)) {
    Guard guard(hold.lock);
    if (hold.table.isEmpty())
      return false;
  }
  return tenureDisown(handle, /*deep=*/true);
}

static void markInGlobal(Handle &handle) {
  auto &hold = static_cast<Hold &>(handle);
  if (hold.inGlobal.exchange(true, relaxed))
    return;
  Guard guard(hold.lock);
  hold.table.forEachHold(markInGlobal);
}

void tenureSetSlot(TenureHandle container, int64_t key, TenureHandle element) {
  auto &hold = *static_cast<Hold *>(container);
  auto *added = static_cast<Handle *>(element);
  added->retain();
  if (&hold == &globalHold || hold.inGlobal.load(relaxed))
    markInGlobal(*added);
  hold.lock.lock();
  Handle *replaced = hold.table.exchange(key, added);
  hold.lock.unlock();
  if (replaced)
    drop(*replaced);
}

TenureHandle tenureGetSlot(TenureHandle container, int64_t key) {
  auto &hold = *static_cast<Hold *>(container);
  Guard guard(hold.lock);
  return shareOrMakeForeign(hold.table.get(key));
}
