// What the C++ twins need, on oneTBB: Group (fork and join), Graph (tasks that
// wait for earlier tasks) and main().
#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <tbb/scalable_allocator.h>
#include <tbb/task_group.h>
#include <utility>
#include <vector>

using u64 = std::uint64_t;

u64 program();

inline u64 mix(u64 x) {
  x = x * 6364136223846793005u + 1442695040888963407u;
  return x ^ (x >> 29);
}

inline u64 sum(const u64 *data, u64 n) {
  return std::accumulate(data, data + n, u64{0});
}

using Group = tbb::task_group;

// A task with a lock-free list of successors: lighter than a tbb::flow::graph
// node.
struct Node {
  struct Edge {
    Node *to;
    Edge *next;
  };
  static inline Edge finished;
  std::atomic<Edge *> successors{nullptr};
  std::atomic<int> refs{2}, pending{0};

  virtual ~Node() = default;
  virtual void execute() = 0;
  void release() {
    if (--refs == 0)
      delete this;
  }
  // Returns false if this node has already finished.
  bool link(Edge &edge) {
    edge.next = successors.load();
    while (edge.next != &finished)
      if (successors.compare_exchange_weak(edge.next, &edge))
        return true;
    return false;
  }
  static void *operator new(std::size_t size) { return scalable_malloc(size); }
  static void operator delete(void *memory) { scalable_free(memory); }
};

struct Token {
  Node *node;
  explicit Token(Node *owned = nullptr) : node(owned) {}
  Token(const Token &other) : node(other.node) { ++node->refs; }
  Token(Token &&other) : node(std::exchange(other.node, nullptr)) {}
  Token &operator=(Token other) { return std::swap(node, other.node), *this; }
  ~Token() {
    if (node)
      node->release();
  }
};

class Graph {
public:
  template <class F, class... Tokens>
  Token run(F body, const Tokens &...after) {
    struct Task : Node {
      explicit Task(F body) : body(body) {}
      void execute() override { body(); }
      F body;
      Edge edges[sizeof...(Tokens) + 1];
    };
    auto *task = new Task(body);
    task->pending.store(sizeof...(after) + 1, std::memory_order_relaxed);
    [[maybe_unused]] Node::Edge *edge = task->edges;
    int met = 1;
    ((edge->to = task, met += !after.node->link(*edge++)), ...);
    if ((task->pending -= met) == 0)
      spawn(task);
    return Token(task);
  }
  void wait() { group.wait(); }

private:
  // Runs a node, then carries on with one of the successors it made ready.
  void spawn(Node *first) {
    group.run([this, first] {
      for (Node *node = first, *next; node; node = next) {
        node->execute();
        next = nullptr;
        for (Node::Edge *edge = node->successors.exchange(&Node::finished);
             edge;) {
          Node *to = std::exchange(edge, edge->next)->to;
          if (--to->pending == 0)
            if (Node *other = std::exchange(next, to))
              spawn(other);
        }
        node->release();
      }
    });
  }
  tbb::task_group group;
};

int main() { std::printf("%lld\n", static_cast<long long>(program())); }
