#include "Support.h"

#include <future>
#include <malloc.h>
#include <set>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::test {
namespace {

using Scheduling = RuntimeTest;
INSTANTIATE_TEST_SUITE_P(Workers, Scheduling, testing::Values(1, 2, 8));

template <typename Body>
void parallelFor(int64_t count, Body body) {
  tenureParallelFor(
      count,
      [](void *context, int64_t index) {
        (*static_cast<Body *>(context))(index);
      },
      &body);
}

TEST_P(Scheduling, AsManyTasksOverlapAsThereAreWorkers) {
  std::atomic<int> arrived = 0;
  Ref group(mlirAsyncRuntimeCreateGroup(GetParam()));
  auto meet = [&] {
    ++arrived;
    spinUntil([&] { return arrived == GetParam(); });
  };
  for (int i = 0; i < GetParam(); ++i)
    mlirAsyncRuntimeAddTokenToGroup(spawn(meet), group);
  EXPECT_EQ(outcome(group), "ok");
}

TEST_P(Scheduling, TasksRunWhileTheHostWaitsElsewhere) {
  std::promise<int> result;
  Ref task = spawn([&] { result.set_value(7); });
  EXPECT_EQ(result.get_future().get(), 7);
  outcome(task);
}

TEST_P(Scheduling, WorkersAsleepInForeignCodeAreReplaced) {
  std::promise<void> last;
  std::shared_future<void> released = last.get_future();
  std::atomic<int> arrived = 0;
  std::vector<Ref> tasks(GetParam() + 1);
  for (Ref &task : tasks)
    task = spawn([&, released] {
      ++arrived > GetParam() ? last.set_value() : released.wait();
    });
  for (Ref &task : tasks)
    EXPECT_EQ(outcome(task), "ok");
}

TEST_P(Scheduling, WaiterDoesNotRunWhatWaitsForIt) {
  std::promise<void> proceeded;
  Ref needed = spawn([] {});
  Ref unrelated = spawn([&] { proceeded.get_future().wait(); });
  EXPECT_EQ(outcome(needed), "ok");
  proceeded.set_value();
  EXPECT_EQ(outcome(unrelated), "ok");
}

int descend(int depth) {
  int below = -1;
  if (depth > 0)
    outcome(spawn([&] { below = descend(depth - 1); }));
  return below + 1;
}

TEST_P(Scheduling, BlockingWaitsNestBeyondOneStack) {
  EXPECT_EQ(descend(5000), 5000);
}

TEST_P(Scheduling, LongChainDoesNotRecurse) {
  constexpr int length = 30000;
  Ref gate(mlirAsyncRuntimeCreateToken()), last = gate;
  int count = 0;
  for (int i = 0; i < length; ++i)
    last = spawn([&] { ++count; }, {last});
  mlirAsyncRuntimeEmplaceToken(gate);
  EXPECT_EQ(outcome(last), "ok");
  EXPECT_EQ(count, length);
}

TEST_P(Scheduling, FastProducerIsHeldBack) {
  constexpr int count = 40000;
  std::atomic<int> ended = 0;
  int furthestAhead = 0;
  for (int started = 0; started < count; ++started) {
    furthestAhead = std::max(furthestAhead, started - ended);
    ScriptedTask::start(
        {{}, [&](TenureHandle) { return ++ended; }, {}, TenureTaskNeverBlocks});
  }
  EXPECT_EQ(tenureFinish(), 0);
  EXPECT_EQ(ended, count);
  EXPECT_LT(furthestAhead, count / 2);
}

TEST_P(Scheduling, ParallelLoopsNestInTasksAndInEachOther) {
  std::vector<int> visits(4 * 7 * 9);
  std::vector<Ref> tasks(4);
  for (int t = 0; t < 4; ++t)
    tasks[t] = spawn([&, t] {
      parallelFor(7, [&](int64_t i) {
        parallelFor(9, [&](int64_t j) { ++visits[(t * 7 + i) * 9 + j]; });
      });
    });
  for (Ref &task : tasks)
    outcome(task);
  parallelFor(0, [&](int64_t) { visits.clear(); });
  EXPECT_EQ(visits, std::vector<int>(4 * 7 * 9, 1));
}

TEST_P(Scheduling, ParallelLoopUsesEveryWorker) {
  std::atomic<int> arrived = 0;
  std::vector<std::thread::id> threads(GetParam());
  parallelFor(GetParam(), [&](int64_t i) {
    threads[i] = std::this_thread::get_id();
    ++arrived;
    spinUntil([&] { return arrived == GetParam(); });
  });
  EXPECT_EQ(std::set(threads.begin(), threads.end()).size(), threads.size());
}

// The sanitizers replace malloc, and allow no threads in the child of a fork.
#ifndef TENURE_SANITIZED
TEST_P(Scheduling, OnlyTheFirstLoopAllocates) {
  parallelFor(1, [](int64_t) {});
  size_t before = mallinfo2().uordblks;
  for (int round = 0; round < 300; ++round) {
    std::atomic<int> arrived = 0;
    parallelFor(GetParam(), [&](int64_t) {
      ++arrived;
      spinUntil([&] { return arrived == GetParam(); });
    });
  }
  EXPECT_EQ(mallinfo2().uordblks, before);
}

TEST_P(Scheduling, ForkedChildStartsItsOwnWorkers) {
  outcome(spawn([] {}));
  pid_t child = fork();
  if (child == 0) {
    std::promise<int> result;
    spawn([&] { result.set_value(7); });
    int status = result.get_future().get();
    _exit(status + tenureFinish());
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 7);
}
#endif

TEST_P(Scheduling, IdleWorkersSleep) {
  parallelFor(8, [](int64_t) {});
  outcome(spawn([] {}));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 50);
}

} // namespace
} // namespace tenure::test
