"""Print a task with N values live across N awaits, of which the middle one fails."""
import sys

count = int(sys.argv[1])
print("""func.func private @sched_yield() -> i32
async.func private @child(%fine: i1) -> !async.token {
  %done = async.execute {
    %r = func.call @sched_yield() : () -> i32
    cf.assert %fine, "the middle one"
    async.yield
  }
  async.await %done : !async.token
  return
}
async.func private @parent(%yes: i1, %no: i1) -> !async.token {""")
for i in range(count):
    print(f"  %t{i} = async.call @child({'%no' if i == count // 2 else '%yes'}) : (i1) -> !async.token")
for i in range(count):
    print(f"  async.await %t{i} : !async.token")
print("""  return
}
func.func @main() {
  %yes = arith.constant true
  %no = arith.constant false
  %done = async.call @parent(%yes, %no) : (i1, i1) -> !async.token
  async.runtime.await %done : !async.token
  %failed = async.runtime.is_error %done : !async.token
  // CHECK: 1
  vector.print %failed : i1
  return
}""")
