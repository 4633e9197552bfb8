#include "Failure.h"

#include "Pool.h"
#include "Sync.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <new>
#include <unistd.h>
#include <utility>

namespace tenure::runtime {
namespace {
/// A message at a location. A million tasks that fail alike share one.
struct Reason {
  const char *location;
  const char *message;
  int64_t failures = 0;
  /// Failures, living or not, that nobody has looked at since the last report.
  int64_t unseen = 0;
  Reason *previous = nullptr, *next = nullptr;
};

/// Guards the reasons and Failure::seen.
Mutex failureMutex;
Reason *reasons;
int64_t reportsMade;
} // namespace

class Failure {
public:
  Reason *reason;
  /// For a combined failure, its parts. Walks loop over the first and recurse
  /// into the second.
  Failure *deep = nullptr, *shallow = nullptr;
  bool seen = false;
  int64_t reportsBefore = 0;
  /// How deep such a walk recurses.
  int nesting = 0;
  std::atomic<int64_t> references{1};
};

namespace {
// These keep their first reference for ever.
constinit Reason cancelledReason{"", "cancelled"};
constinit Reason unexplainedReason{"", "a task failed"};
constinit Failure cancellation{&cancelledReason, nullptr, nullptr, true};
constinit Failure unexplained{&unexplainedReason, nullptr, nullptr, true};
} // namespace

Failure *getCancellation() { return retainFailure(&cancellation); }
Failure *getUnexplainedFailure() { return retainFailure(&unexplained); }

bool isCancellation(const Failure *failure) {
  return failure->reason == &cancelledReason;
}

static Reason *findOrAddReason(const char *location, const char *message) {
  int patience = 64;
  for (Reason *known = reasons; known && patience--; known = known->next)
    if (!std::strcmp(known->location, location) &&
        !std::strcmp(known->message, message))
      return known;

  size_t locationSize = std::strlen(location) + 1;
  size_t messageSize = std::strlen(message) + 1;
  auto *memory = static_cast<char *>(
      allocateOrDie(sizeof(Reason) + locationSize + messageSize));
  char *text = memory + sizeof(Reason);
  std::memcpy(text, location, locationSize);
  std::memcpy(text + locationSize, message, messageSize);
  auto *reason = new (memory) Reason{text, text + locationSize};
  reason->next = std::exchange(reasons, reason);
  if (reason->next)
    reason->next->previous = reason;
  return reason;
}

static void freeIfUnused(Reason *reason) {
  if (reason->failures || reason->unseen)
    return;
  (reason->previous ? reason->previous->next : reasons) = reason->next;
  if (reason->next)
    reason->next->previous = reason->previous;
  std::free(reason);
}

Failure *createFailure(const char *location, const char *message) {
  Guard guard(failureMutex);
  Reason *reason = findOrAddReason(location, message);
  ++reason->failures;
  ++reason->unseen;
  return new (allocateOrDie(sizeof(Failure)))
      Failure{reason, nullptr, nullptr, false, reportsMade};
}

Failure *combineFailures(Failure *first, Failure *second) {
  if (first == second || first->deep == second || first->shallow == second ||
      second == &cancellation || second == &unexplained) {
    releaseFailure(second);
    return first;
  }
  auto *both = new (allocateOrDie(sizeof(Failure)))
      Failure{first->reason, first, second};
  if (first->nesting < second->nesting)
    std::swap(both->deep, both->shallow);
  both->nesting = std::max(both->deep->nesting, both->shallow->nesting + 1);
  return both;
}

Failure *retainFailure(Failure *failure) {
  failure->references.fetch_add(1, relaxed);
  return failure;
}

void releaseFailure(Failure *failure) {
  while (failure && failure->references.fetch_sub(1, acquireRelease) == 1) {
    if (failure->shallow) {
      releaseFailure(failure->shallow);
    } else {
      Guard guard(failureMutex);
      --failure->reason->failures;
      freeIfUnused(failure->reason);
    }
    std::free(std::exchange(failure, failure->deep));
  }
}

static void markSeen(Failure *failure) {
  for (; failure && !std::exchange(failure->seen, true);
       failure = failure->deep) {
    if (failure->shallow)
      markSeen(failure->shallow);
    else if (failure->reportsBefore == reportsMade)
      --failure->reason->unseen;
  }
}

TenureFailure lookAt(Failure *failure) {
  Guard guard(failureMutex);
  markSeen(failure);
  return {failure->reason->message, failure->reason->location,
          isCancellation(failure)};
}

void printDiagnostic(const char *location, const char *severity,
                     const char *message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s%s%s: %s\n", location, *location ? ": " : "",
               severity, message);
}

bool reportUnseenFailures() {
  Guard guard(failureMutex);
  ++reportsMade;
  Reason *reason = reasons;
  while (reason && reason->next)
    reason = reason->next;
  bool any = false;
  while (reason) {
    if (int64_t count = std::exchange(reason->unseen, 0)) {
      any = true;
      char note[80];
      std::snprintf(note, sizeof note, "nobody looked at these %ld failures",
                    count);
      printDiagnostic(reason->location, "error", reason->message);
      printDiagnostic(reason->location, "note",
                      count == 1 ? "nobody looked at this failure" : note);
    }
    freeIfUnused(std::exchange(reason, reason->previous));
  }
  return any;
}

} // namespace tenure::runtime

void tenureFatal(const char *location, const char *message) {
  tenure::runtime::printDiagnostic(location, "error", message);
  // Other threads are still running, so no exit handler is safe.
  std::fflush(nullptr);
  _exit(1);
}
