// Random task graphs with random failures and cancellations. Which tasks get
// cancelled depends on timing, so each outcome is checked against those of the
// task's own inputs.

#include "Support.h"

#include <algorithm>
#include <deque>
#include <random>

namespace tenure::test {
namespace {

using Stress = RuntimeTest;
INSTANTIATE_TEST_SUITE_P(Workers, Stress, testing::Values(1, 2, 8));

class RandomGraph {
public:
  explicit RandomGraph(unsigned seed) : random(seed) {}

  void run(int size) {
    for (int i = 0; i < size; ++i)
      addNode();
    std::thread canceller([this, seed = random()] {
      std::mt19937 choice(seed);
      for (int i = 0; i < 6; ++i)
        cancel(nodes[choice() % nodes.size()]);
    });
    for (Node &node : nodes)
      if (node.kind == Gate)
        mlirAsyncRuntimeEmplaceToken(node.handle);
    canceller.join();
    for (Node &node : nodes)
      node.outcome = outcome(node.handle);
    for (Node &node : nodes)
      check(node);
  }

private:
  enum Kind { Gate, Group, Plain, Failing, Nesting };

  struct Node {
    Kind kind;
    std::vector<Node *> inputs{};
    Ref handle{};
    std::atomic<bool> mayBeCancelled = false;
    // Not atomic: the runtime has to order these.
    int runs = 0, destroys = 0;
    std::string outcome{};
  };

  bool oneIn(unsigned count) { return random() % count == 0; }

  static void cancel(Node &node) {
    node.mayBeCancelled = true;
    tenureCancel(node.handle);
  }

  void addNode() {
    Kind kind = oneIn(30)   ? Gate
                : oneIn(10) ? Group
                : oneIn(25) ? Failing
                : oneIn(10) ? Nesting
                            : Plain;
    size_t earlier = nodes.size();
    Node &node = nodes.emplace_back(kind);
    for (int count = random() % 3; count && earlier && kind != Gate; --count) {
      Node &input =
          nodes[earlier - 1 - random() % std::min<size_t>(earlier, 20)];
      if (kind != Group || input.kind != Group)
        node.inputs.push_back(&input);
    }

    if (kind == Gate) {
      node.handle = Ref(mlirAsyncRuntimeCreateToken());
    } else if (kind == Group) {
      node.handle = Ref(mlirAsyncRuntimeCreateGroup(node.inputs.size()));
      for (Node *input : node.inputs)
        mlirAsyncRuntimeAddTokenToGroup(input->handle, node.handle);
    } else {
      startTask(node);
    }
    if (oneIn(40))
      cancel(nodes[random() % nodes.size()]);
  }

  void startTask(Node &node) {
    Script script;
    for (Node *input : node.inputs)
      script.awaited.push_back(input->handle);
    script.flags = (oneIn(2) ? TenureTaskNeverBlocks : 0) |
                   (oneIn(20) ? TenureTaskLendsFrame : 0);
    script.onDestroy = [&node] { ++node.destroys; };
    script.body = [&node](TenureHandle task) {
      ++node.runs;
      for (Node *input : node.inputs)
        EXPECT_EQ(input->runs, input->kind >= Plain);
      tenureFreeWithFrame(task, std::malloc(1));
      if (node.kind == Failing)
        tenureFailTask(task, "", "failed");
      if (node.kind == Nesting)
        EXPECT_EQ(outcome(spawn([] {})), "ok");
      return 0;
    };
    Started started = ScriptedTask::start(std::move(script));
    node.handle = oneIn(2) ? started.token : started.value;
  }

  static void check(const Node &node) {
    auto someInputIs = [&](const std::string &wanted) {
      return std::ranges::any_of(
          node.inputs, [&](Node *input) { return input->outcome == wanted; });
    };
    bool inputsAreFine = !someInputIs("failed") && !someInputIs("cancelled");
    if (node.outcome == "ok")
      EXPECT_TRUE(inputsAreFine && node.kind != Failing);
    else if (node.outcome == "cancelled")
      EXPECT_TRUE(node.mayBeCancelled || someInputIs("cancelled"));
    else
      EXPECT_TRUE(someInputIs("failed") || node.kind == Failing);
    if (node.kind >= Plain) {
      EXPECT_EQ(node.runs, inputsAreFine && node.outcome != "cancelled");
      EXPECT_LE(node.runs + node.destroys, 1);
    }
  }

  std::mt19937 random;
  std::deque<Node> nodes;
};

TEST_P(Stress, RandomGraphs) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    RandomGraph(seed).run(200);
  }
}

TEST_P(Stress, RandomGraphsFromSeveralHosts) {
  std::vector<std::jthread> hosts(3);
  for (unsigned host = 0; host < hosts.size(); ++host)
    hosts[host] = std::jthread([host] {
      for (unsigned seed = 100 * host; seed < 100 * host + 10; ++seed) {
        SCOPED_TRACE(seed);
        RandomGraph(1000 + seed).run(200);
      }
    });
}

} // namespace
} // namespace tenure::test
