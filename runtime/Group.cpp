// A group is ready when as many members as its size have been added and are
// ready. It has failed as soon as any member has.

#include "Handle.h"
#include "Task.h"

#include <cstdio>

using namespace tenure::runtime;

namespace {
struct Group : Handle {
  int64_t size = 0;
  std::atomic<int64_t> added{0};
  std::atomic<int64_t> unfinished{0};
};

/// Waits for a member, and holds a reference to its group.
struct Membership : Waiter {
  Group *group;
};

/// Serialises changes to the failures of groups.
SpinLock failureLock;
} // namespace

/// Takes over a reference to `failure`.
static void addFailure(Group &group, Failure *failure) {
  Guard guard(failureLock);
  Failure *earlier = nullptr;
  // A combined failure keeps its parts alive, so readers need no lock.
  if (!group.failure.compare_exchange_strong(earlier, failure, acquireRelease))
    group.failure.store(combineFailures(earlier, failure), release);
}

/// Adds to a counter of `group`. With `exclusive`, no other thread can.
static int64_t fetchAdd(std::atomic<int64_t> &counter, int64_t amount,
                        bool exclusive) {
  if (!exclusive)
    return counter.fetch_add(amount, acquireRelease);
  int64_t before = counter.load(relaxed);
  counter.store(before + amount, relaxed);
  return before;
}

static void finishMember(Group &group, TenureHandle member, bool exclusive) {
  if (Failure *failure = getFailure(member)) [[unlikely]]
    addFailure(group, retainFailure(failure));
  if (fetchAdd(group.unfinished, -1, exclusive) == 1)
    settle(group, nullptr);
}

[[gnu::cold]] static void failForSize(Group &group, const char *location,
                                      const char *problem) {
  char message[96];
  std::snprintf(message, sizeof message, "%s a group of size %ld", problem,
                group.size);
  addFailure(group, createFailure(location, message));
}

static int64_t addToGroup(TenureHandle member, Group &group,
                          const char *location, bool exclusive) {
  int64_t rank = fetchAdd(group.added, 1, exclusive);
  if (rank >= group.size) [[unlikely]] {
    if (rank == group.size)
      failForSize(group, location, "too many members were added to");
    return rank;
  }
  if (tenureIsReady(member)) {
    finishMember(group, member, exclusive);
    return rank;
  }

  auto wake = [](Waiter &waiter, Handle &done) {
    auto &membership = static_cast<Membership &>(waiter);
    finishMember(*membership.group, &done, false);
    drop(*membership.group);
    currentThread().destroy(membership);
  };
  Handle &pending = *getObject(member);
  Thread &self = currentThread();
  noteGroup(self, pending, &group);
  group.retain();
  auto &membership = self.create<Membership>(Waiter{wake}, &group);
  if (!pending.addWaiter(membership))
    wake(membership, pending);
  return rank;
}

void tenure::runtime::describeGroup(const Handle &handle, char *text,
                                    size_t size) {
  const auto &group = static_cast<const Group &>(handle);
  std::snprintf(text, size, "a group of %ld (%ld added, %ld ready)", group.size,
                group.added.load(), group.size - group.unfinished.load());
}

TenureHandle tenureCreateGroup(int64_t size, const char *location) {
  auto &group = createHandle<Group>(currentThread(), Kind::Group, 1);
  group.size = size;
  group.unfinished.store(size, relaxed);
  if (size < 0)
    failForSize(group, location, "cannot create");
  if (size <= 0)
    settle(group, nullptr);
  return &group;
}

int64_t tenureAddToGroup(TenureHandle member, TenureHandle handle,
                         const char *location) {
  // In compiled code, each thread that uses a handle has its own reference.
  auto &group = *static_cast<Group *>(handle);
  return addToGroup(member, group, location,
                    group.references.load(acquire) == 1);
}

TenureHandle mlirAsyncRuntimeCreateGroup(int64_t size) {
  return tenureCreateGroup(size, "");
}

int64_t mlirAsyncRuntimeAddTokenToGroup(TenureHandle member,
                                        TenureHandle group) {
  return addToGroup(member, *static_cast<Group *>(group), "", false);
}
