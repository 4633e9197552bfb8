#include "Support.h"

namespace tenure::test {
namespace {

using Handles = RuntimeTest;
INSTANTIATE_TEST_SUITE_P(Workers, Handles, testing::Values(1, 2));

std::string finishAndGetReport(int expectedStatus) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(tenureFinish(), expectedStatus);
  return testing::internal::GetCapturedStderr();
}

TEST_P(Handles, TokenLivesUntilCompletedAndDropped) {
  TenureHandle token = mlirAsyncRuntimeCreateToken();
  mlirAsyncRuntimeDropRef(token, 1);
  EXPECT_EQ(tenureLiveObjectCount(), 1);
  mlirAsyncRuntimeEmplaceToken(token);
  EXPECT_EQ(tenureLiveObjectCount(), 0);
}

TEST_P(Handles, StorageSuitsAnyVector) {
  for (int64_t bytes : {1, 64, 4096}) {
    Ref value(mlirAsyncRuntimeCreateValue(bytes));
    EXPECT_EQ(uintptr_t(mlirAsyncRuntimeGetValueStorage(value)) % 64, 0U);
    mlirAsyncRuntimeEmplaceValue(value);
  }
}

TEST_P(Handles, EmptyGroupIsReady) {
  EXPECT_TRUE(tenureIsReady(Ref(mlirAsyncRuntimeCreateGroup(0))));
}

TEST_P(Handles, GroupWaitsForMembersYetToBeAdded) {
  Ref group(mlirAsyncRuntimeCreateGroup(2)), first = spawn([] {});
  EXPECT_EQ(mlirAsyncRuntimeAddTokenToGroup(first, group), 0);
  EXPECT_EQ(outcome(first), "ok");
  EXPECT_FALSE(tenureIsReady(group));
  EXPECT_EQ(mlirAsyncRuntimeAddTokenToGroup(spawn([] {}), group), 1);
  EXPECT_EQ(outcome(group), "ok");
}

TEST_P(Handles, PendingMemberKeepsItsGroup) {
  Ref token(mlirAsyncRuntimeCreateToken());
  mlirAsyncRuntimeAddTokenToGroup(token, Ref(mlirAsyncRuntimeCreateGroup(1)));
  EXPECT_GT(tenureLiveObjectCount(), 1);
  mlirAsyncRuntimeEmplaceToken(token);
  EXPECT_EQ(tenureLiveObjectCount(), 1);
}

TEST_P(Handles, TooManyMembersFailTheGroup) {
  Ref group(mlirAsyncRuntimeCreateGroup(1)), token = spawn([] {});
  mlirAsyncRuntimeAddTokenToGroup(token, group);
  mlirAsyncRuntimeAddTokenToGroup(token, group);
  EXPECT_EQ(outcome(group), "too many members were added to a group of size 1");
}

TEST_P(Handles, FailureReachesDependentsWithItsLocation) {
  bool ran = false;
  Ref dependent = spawn([&] { ran = true; }, {spawnFailing("broken")});
  EXPECT_EQ(outcome(dependent), "broken");
  TenureFailure failure{};
  ASSERT_TRUE(tenureGetFailure(dependent, &failure));
  EXPECT_STREQ(failure.location, "test.mlir:1:2");
  EXPECT_FALSE(failure.cancelled);
  EXPECT_FALSE(ran);
}

TEST_P(Handles, UnseenFailuresAreReportedOnce) {
  spawn([] {}, {spawnFailing("unseen")});
  spawnFailing("unseen");
  EXPECT_EQ(outcome(spawnFailing("unseen")), "unseen");
  EXPECT_EQ(finishAndGetReport(1),
            "test.mlir:1:2: error: unseen\n"
            "test.mlir:1:2: note: nobody looked at these 2 failures\n");
}

TEST_P(Handles, LookingAtAGroupCoversAllItsMembers) {
  Ref group(mlirAsyncRuntimeCreateGroup(3));
  for (const char *message : {"a", "b", "c"})
    mlirAsyncRuntimeAddTokenToGroup(spawnFailing(message), group);
  EXPECT_NE(outcome(group), "ok");
  EXPECT_EQ(finishAndGetReport(0), "");
}

TEST_P(Handles, CancellingDestroysASuspendedTaskAndItsDependents) {
  Ref gate(mlirAsyncRuntimeCreateToken());
  std::atomic<int> destroyed = 0;
  auto count = [&] { ++destroyed; };
  Started task = ScriptedTask::start({{gate}, {}, count});
  Started dependent = ScriptedTask::start({{task.value}, {}, count});
  tenureCancel(task.token);
  EXPECT_EQ(outcome(dependent.token), "cancelled");
  EXPECT_EQ(outcome(task.token), "cancelled");
  EXPECT_EQ(destroyed, 2);
  // What the task was waiting for is untouched, and can still complete.
  EXPECT_FALSE(tenureIsReady(gate));
  mlirAsyncRuntimeEmplaceToken(gate);
}

TEST_P(Handles, CancelledHostTokenStaysCancelled) {
  Ref gate(mlirAsyncRuntimeCreateToken()), waiter = spawn([] {}, {gate});
  tenureCancel(gate);
  mlirAsyncRuntimeEmplaceToken(gate);
  EXPECT_EQ(outcome(gate), "cancelled");
  EXPECT_EQ(outcome(waiter), "cancelled");
}

TEST_P(Handles, RunningTaskIsNotInterrupted) {
  std::atomic<bool> started = false, mayEnd = false;
  Ref task = spawn([&] {
    started = true;
    spinUntil([&] { return mayEnd.load(); });
  });
  spinUntil([&] { return started.load(); });
  tenureCancel(task);
  EXPECT_FALSE(tenureIsReady(task));
  mayEnd = true;
  EXPECT_EQ(outcome(task), "ok");
}

TEST_P(Handles, SlotsKeepAndReplaceHolds) {
  Ref container(tenureCreateHold(std::malloc(1), false));
  for (int64_t key = 0; key < 100; ++key)
    tenureSetSlot(container, key % 50 * 4096,
                  Ref(tenureCreateHold(std::malloc(1), false)));
  EXPECT_EQ(tenureLiveObjectCount(), 51);

  void *memory = std::malloc(1);
  tenureSetSlot(container, -1, Ref(tenureCreateHold(memory, false)));
  EXPECT_TRUE(tenureDisown(Ref(tenureGetSlot(container, -1)), false));
  EXPECT_FALSE(tenureDisown(Ref(tenureGetSlot(container, -1)), false));
  EXPECT_FALSE(tenureDisown(Ref(tenureGetSlot(container, 7)), false));
  std::free(memory);
}

} // namespace
} // namespace tenure::test
