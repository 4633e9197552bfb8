R"mlir(
// The runtime: see tenure/Runtime.h and tenure/RuntimeABI.h.
!p = !llvm.ptr
llvm.mlir.global external @tenureTracing() : i8
func.func private @mlirAsyncRuntimeAddRef(!p, i64)
func.func private @mlirAsyncRuntimeDropRef(!p, i64)
func.func private @mlirAsyncRuntimeCreateToken() -> !p
func.func private @mlirAsyncRuntimeCreateValue(i64) -> !p
func.func private @mlirAsyncRuntimeEmplaceToken(!p)
func.func private @mlirAsyncRuntimeIsTokenError(!p) -> i1
func.func private @mlirAsyncRuntimeExecute(!p, !p)
func.func private @mlirAsyncRuntimeAwaitTokenAndExecute(!p, !p, !p)
func.func private @mlirAsyncRuntimGetNumWorkerThreads() -> i64
func.func private @tenureSetFailure(!p, !p, !p)
func.func private @tenureCreateTask(i64, i64, i64, !p) -> !p
func.func private @tenureCreateResult(!p, i64) -> !p
func.func private @tenureStartTask(!p, !p, !p)
func.func private @tenureSuspendTask(!p, !p, !p)
func.func private @tenureFailTask(!p, !p, !p)
func.func private @tenureFailTaskAs(!p, !p)
func.func private @tenureCompleteResult(!p)
func.func private @tenureEndTask(!p, !p)
func.func private @tenureFreeWithFrame(!p, !p)
func.func private @tenureAllocateFrame(i64, i64) -> !p
func.func private @tenureFreeFrame(!p)
func.func private @tenureShouldRunInline(i64) -> i1
func.func private @tenureCreateReadyValue(i64) -> !p
func.func private @tenureCreateFailed(!p, !p) -> !p
func.func private @tenureKeepWithValue(!p, !p)
func.func private @tenureAwait(!p, !p)
func.func private @tenureCreateGroup(i64, !p) -> !p
func.func private @tenureAddToGroup(!p, !p, !p) -> i64
func.func private @tenureExitWithFailure(!p, !p)
func.func private @tenureCopyDescriptor(!p, !p, i64, !p)
func.func private @tenureCreateHold(!p, i64) -> !p
func.func private @tenureGetGlobalHold() -> !p
func.func private @tenureGetAttachedHold(!p) -> !p
func.func private @tenureDisown(!p, i64) -> i1
func.func private @tenureGiveAway(!p) -> i1
func.func private @tenureSetSlot(!p, i64, !p)
func.func private @tenureGetSlot(!p, i64) -> !p

llvm.func internal @tenure.resume(%frame: !p) {
  llvm.intr.coro.resume %frame : !llvm.ptr
  llvm.return
}

func.func private @tenure.is_immediate(%handle: !p) -> i1 {
  %bits = llvm.ptrtoint %handle : !p to i64
  %lowest = llvm.trunc %bits : i64 to i1
  return %lowest : i1
}

func.func private @tenure.is_ready(%handle: !p) -> i1 {
  %immediate = call @tenure.is_immediate(%handle) : (!p) -> i1
  llvm.cond_br %immediate, ^done(%immediate : i1), ^object
^object:
  %field = llvm.getelementptr %handle[8] : (!p) -> !p, i8
  %state = llvm.load %field atomic acquire {alignment = 8} : !p -> i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %ready = llvm.icmp "eq" %state, %one : i64
  llvm.br ^done(%ready : i1)
^done(%result: i1):
  return %result : i1
}

// Unlike the runtime's function, this does not count as looking at a failure.
func.func private @tenure.has_failed(%handle: !p) -> i1 {
  %false = llvm.mlir.constant(false) : i1
  %immediate = call @tenure.is_immediate(%handle) : (!p) -> i1
  llvm.cond_br %immediate, ^done(%false : i1), ^object
^object:
  %field = llvm.getelementptr %handle[16] : (!p) -> !p, i8
  %failure = llvm.load %field atomic monotonic {alignment = 8} : !p -> i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  %failed = llvm.icmp "ne" %failure, %zero : i64
  llvm.br ^done(%failed : i1)
^done(%result: i1):
  return %result : i1
}

func.func private @tenure.has_succeeded(%handle: !p) -> i1 {
  %ready = call @tenure.is_ready(%handle) : (!p) -> i1
  %failed = call @tenure.has_failed(%handle) : (!p) -> i1
  %succeeded = llvm.icmp "ugt" %ready, %failed : i1
  return %succeeded : i1
}

func.func private @tenure.add_ref(%handle: !p, %count: i64) {
  %immediate = call @tenure.is_immediate(%handle) : (!p) -> i1
  llvm.cond_br %immediate, ^done, ^object
^object:
  call @mlirAsyncRuntimeAddRef(%handle, %count) : (!p, i64) -> ()
  llvm.br ^done
^done:
  return
}

func.func private @tenure.drop_ref(%handle: !p, %count: i64) {
  %immediate = call @tenure.is_immediate(%handle) : (!p) -> i1
  llvm.cond_br %immediate, ^done, ^object
^object:
  call @mlirAsyncRuntimeDropRef(%handle, %count) : (!p, i64) -> ()
  llvm.br ^done
^done:
  return
}

func.func private @tenure.await(%handle: !p, %location: !p) {
  %ready = call @tenure.is_ready(%handle) : (!p) -> i1
  llvm.cond_br %ready, ^done, ^wait
^wait:
  call @tenureAwait(%handle, %location) : (!p, !p) -> ()
  llvm.br ^done
^done:
  return
}

func.func private @tenure.exit_if_failed(%handle: !p, %location: !p) {
  %failed = call @tenure.has_failed(%handle) : (!p) -> i1
  llvm.cond_br %failed, ^exit, ^done
^exit:
  call @tenureExitWithFailure(%handle, %location) : (!p, !p) -> ()
  llvm.unreachable
^done:
  return
}

// An integer of up to 63 bits is its own handle.
func.func private @tenure.box(%payload: i64) -> !p {
  %one = llvm.mlir.constant(1 : i64) : i64
  %shifted = llvm.shl %payload, %one : i64
  %restored = llvm.ashr %shifted, %one : i64
  %fits = llvm.icmp "eq" %restored, %payload : i64
  llvm.cond_br %fits, ^immediate, ^object
^immediate:
  %bits = llvm.or %shifted, %one : i64
  %handle = llvm.inttoptr %bits : i64 to !p
  return %handle : !p
^object:
  %size = llvm.mlir.constant(8 : i64) : i64
  %value = call @tenureCreateReadyValue(%size) : (i64) -> !p
  %field = llvm.getelementptr %value[64] : (!p) -> !p, i8
  llvm.store %payload, %field : i64, !p
  return %value : !p
}

func.func private @tenure.unbox(%value: !p) -> i64 {
  %immediate = call @tenure.is_immediate(%value) : (!p) -> i1
  llvm.cond_br %immediate, ^immediate, ^object
^immediate:
  %one = llvm.mlir.constant(1 : i64) : i64
  %bits = llvm.ptrtoint %value : !p to i64
  %small = llvm.ashr %bits, %one : i64
  return %small : i64
^object:
  %field = llvm.getelementptr %value[64] : (!p) -> !p, i8
  %payload = llvm.load %field : !p -> i64
  return %payload : i64
}

// A coroutine with a frame keeps its failure in its task.
func.func private @tenure.task.check(%task: !p, %holds: i1, %location: !p, %message: !p) {
  llvm.cond_br %holds, ^done, ^fail
^fail:
  call @tenureFailTask(%task, %location, %message) : (!p, !p, !p) -> ()
  llvm.br ^done
^done:
  return
}

func.func private @tenure.task.propagate(%task: !p, %handle: !p) -> i1 {
  %failed = call @tenure.has_failed(%handle) : (!p) -> i1
  llvm.cond_br %failed, ^fail, ^done
^fail:
  call @tenureFailTaskAs(%task, %handle) : (!p, !p) -> ()
  llvm.br ^done
^done:
  return %failed : i1
}

// One without keeps a failed handle in a slot, which starts out immediate.
func.func private @tenure.inline.check(%slot: !p, %holds: i1, %location: !p, %message: !p) {
  %earlier = llvm.load %slot : !p -> !p
  %first = call @tenure.is_immediate(%earlier) : (!p) -> i1
  %fails = llvm.icmp "ugt" %first, %holds : i1
  llvm.cond_br %fails, ^fail, ^done
^fail:
  %failed = call @tenureCreateFailed(%location, %message) : (!p, !p) -> !p
  llvm.store %failed, %slot : !p, !p
  llvm.br ^done
^done:
  return
}

func.func private @tenure.inline.propagate(%slot: !p, %handle: !p) -> i1 {
  %failed = call @tenure.has_failed(%handle) : (!p) -> i1
  llvm.cond_br %failed, ^fail, ^done
^fail:
  %one = llvm.mlir.constant(1 : i64) : i64
  call @mlirAsyncRuntimeAddRef(%handle, %one) : (!p, i64) -> ()
  llvm.store %handle, %slot : !p, !p
  llvm.br ^done
^done:
  return %failed : i1
}
)mlir"
