// Tasks written by hand, which use the runtime as compiled coroutines do.

#ifndef TENURE_UNITTESTS_RUNTIME_SUPPORT_H
#define TENURE_UNITTESTS_RUNTIME_SUPPORT_H

#include "tenure/RuntimeABI.h"

#include <atomic>
#include <cstdlib>
#include <functional>
#include <gtest/gtest.h>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace tenure::test {

/// Owns one reference.
class Ref {
public:
  explicit Ref(TenureHandle handle = nullptr) : handle(handle) {}
  Ref(const Ref &other) : handle(other.handle) {
    if (handle)
      mlirAsyncRuntimeAddRef(handle, 1);
  }
  Ref(Ref &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  Ref &operator=(Ref other) {
    std::swap(handle, other.handle);
    return *this;
  }
  ~Ref() {
    if (handle)
      mlirAsyncRuntimeDropRef(handle, 1);
  }
  operator TenureHandle() const { return handle; }

private:
  TenureHandle handle;
};

/// Waits for `handle` and returns its failure's message, or "ok".
inline std::string outcome(TenureHandle handle) {
  mlirAsyncRuntimeAwaitToken(handle);
  TenureFailure failure;
  return tenureGetFailure(handle, &failure) ? failure.message : "ok";
}

inline int64_t &payload(TenureHandle value) {
  return *static_cast<int64_t *>(mlirAsyncRuntimeGetValueStorage(value));
}

struct Script {
  /// Awaited in order, with a suspension for each.
  std::vector<Ref> awaited{};
  /// Gets the task. What it returns becomes the task's value.
  std::function<int64_t(TenureHandle)> body{};
  std::function<void()> onDestroy{};
  int64_t flags = 0;
};

struct Started {
  Ref token, value;
};

class ScriptedTask {
public:
  static Started start(Script script) {
    TenureHandle task =
        tenureCreateTask(sizeof(ScriptedTask), alignof(ScriptedTask),
                         script.flags | TenureTaskReturnsToken, "scripted");
    void *frame = *reinterpret_cast<void **>(static_cast<char *>(task) +
                                             TenureFrameOffset);
    auto *self = new (frame) ScriptedTask(task, std::move(script));
    Started started{Ref(task), Ref(self->value)};
    self->next = !self->script.awaited.empty();
    tenureStartTask(
        task, frame,
        self->next
            ? self->script.awaited.front()
            : __builtin_bit_cast(TenureHandle, intptr_t{TenureImmediateBit}));
    return started;
  }

private:
  ScriptedTask(TenureHandle task, Script script)
      : task(task), value(tenureCreateResult(task, sizeof(int64_t))),
        script(std::move(script)) {}

  void resume() {
    if (next > 0) {
      TenureHandle last = script.awaited[next - 1];
      if (hasFailed(last)) {
        tenureFailTaskAs(task, last);
        return end();
      }
    }
    if (next < script.awaited.size())
      return tenureSuspendTask(task, this, script.awaited[next++]);
    payload(value) = script.body ? script.body(task) : 0;
    end();
  }

  void destroy() {
    if (script.onDestroy)
      script.onDestroy();
    end();
  }

  static bool hasFailed(TenureHandle handle) {
    return __atomic_load_n(
        reinterpret_cast<void **>(static_cast<char *>(handle) +
                                  TenureFailureOffset),
        __ATOMIC_ACQUIRE);
  }

  void end() {
    TenureHandle ending = task, result = value;
    this->~ScriptedTask();
    tenureCompleteResult(result);
    tenureEndTask(ending, nullptr);
  }

  [[maybe_unused]] void (*resumeEntry)(void *) = [](void *self) {
    static_cast<ScriptedTask *>(self)->resume();
  };
  [[maybe_unused]] void (*destroyEntry)(void *) = [](void *self) {
    static_cast<ScriptedTask *>(self)->destroy();
  };
  TenureHandle task, value;
  Script script;
  size_t next = 0;
};

/// Starts a task that may block, with no value of interest.
inline Ref spawn(const std::function<void()> &body,
                 std::vector<Ref> awaited = {}) {
  auto run = [body](TenureHandle) { return body(), 0; };
  return ScriptedTask::start({std::move(awaited), run}).token;
}

inline Ref spawnFailing(const char *message, std::vector<Ref> awaited = {}) {
  auto fail = [message](TenureHandle task) {
    return tenureFailTask(task, "test.mlir:1:2", message), 0;
  };
  return ScriptedTask::start({std::move(awaited), fail}).token;
}

inline void spinUntil(const std::function<bool()> &condition) {
  while (!condition())
    std::this_thread::yield();
}

/// Runs on as many workers as the parameter says, and checks that the test
/// leaves no object and no unseen failure.
class RuntimeTest : public testing::TestWithParam<int> {
protected:
  void SetUp() override {
    setenv("TENURE_NUM_THREADS", std::to_string(GetParam()).c_str(), 1);
    ASSERT_EQ(tenureWorkerCount(), GetParam());
  }
  void TearDown() override {
    EXPECT_EQ(tenureFinish(), 0);
    EXPECT_EQ(tenureLiveObjectCount(), 0);
  }
};

} // namespace tenure::test

#endif // TENURE_UNITTESTS_RUNTIME_SUPPORT_H
