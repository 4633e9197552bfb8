// A 65536 x 16 grid of tasks; each depends on the one above and the one to its left.
// tasks: 1048576
!t = !async.token
memref.global "private" @grid : memref<65537x17xi64> = dense<0>

func.func private @cell(%i: index, %j: index) {
  %c1 = arith.constant 1 : index
  %grid = memref.get_global @grid : memref<65537x17xi64>
  %i1 = arith.subi %i, %c1 : index
  %j1 = arith.subi %j, %c1 : index
  %up = memref.load %grid[%i1, %j] : memref<65537x17xi64>
  %left = memref.load %grid[%i, %j1] : memref<65537x17xi64>
  %twice = arith.addi %left, %left : i64
  %x = arith.addi %up, %twice : i64
  %v = call @mix(%x) : (i64) -> i64
  memref.store %v, %grid[%i, %j] : memref<65537x17xi64>
  return
}

// Starts rows lo .. lo + n - 1, given the tokens of the row above.
func.func private @rows(%lo: index, %n: index,
    %u1: !t, %u2: !t, %u3: !t, %u4: !t, %u5: !t, %u6: !t, %u7: !t, %u8: !t,
    %u9: !t, %u10: !t, %u11: !t, %u12: !t, %u13: !t, %u14: !t, %u15: !t, %u16: !t)
    -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t) {
  %c1 = arith.constant 1 : index
  %single = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %single, ^one, ^split
^one:
  %t1 = async.execute [%u1] {
    %j = arith.constant 1 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t2 = async.execute [%u2, %t1] {
    %j = arith.constant 2 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t3 = async.execute [%u3, %t2] {
    %j = arith.constant 3 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t4 = async.execute [%u4, %t3] {
    %j = arith.constant 4 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t5 = async.execute [%u5, %t4] {
    %j = arith.constant 5 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t6 = async.execute [%u6, %t5] {
    %j = arith.constant 6 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t7 = async.execute [%u7, %t6] {
    %j = arith.constant 7 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t8 = async.execute [%u8, %t7] {
    %j = arith.constant 8 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t9 = async.execute [%u9, %t8] {
    %j = arith.constant 9 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t10 = async.execute [%u10, %t9] {
    %j = arith.constant 10 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t11 = async.execute [%u11, %t10] {
    %j = arith.constant 11 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t12 = async.execute [%u12, %t11] {
    %j = arith.constant 12 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t13 = async.execute [%u13, %t12] {
    %j = arith.constant 13 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t14 = async.execute [%u14, %t13] {
    %j = arith.constant 14 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t15 = async.execute [%u15, %t14] {
    %j = arith.constant 15 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  %t16 = async.execute [%u16, %t15] {
    %j = arith.constant 16 : index
    func.call @cell(%lo, %j) : (index, index) -> ()
    async.yield
  }
  return %t1, %t2, %t3, %t4, %t5, %t6, %t7, %t8, %t9, %t10, %t11, %t12, %t13, %t14, %t15, %t16
      : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t
^split:
  %half = arith.shrui %n, %c1 : index
  %mid = arith.addi %lo, %half : index
  %rest = arith.subi %n, %half : index
  %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14, %a15, %a16
      = call @rows(%lo, %half, %u1, %u2, %u3, %u4, %u5, %u6, %u7, %u8, %u9, %u10, %u11, %u12, %u13, %u14, %u15, %u16)
      : (index, index, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
      -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
  %b1, %b2, %b3, %b4, %b5, %b6, %b7, %b8, %b9, %b10, %b11, %b12, %b13, %b14, %b15, %b16
      = call @rows(%mid, %rest, %a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a11, %a12, %a13, %a14, %a15, %a16)
      : (index, index, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
      -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
  return %b1, %b2, %b3, %b4, %b5, %b6, %b7, %b8, %b9, %b10, %b11, %b12, %b13, %b14, %b15, %b16
      : !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %n = arith.constant 65536 : index
  %s = async.execute { async.yield }
  %last:16 = call @rows(%c1, %n, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
      : (index, index, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
      -> (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t, !t)
  async.await %last#15 : !t
  %grid = memref.get_global @grid : memref<65537x17xi64>
  %result = memref.load %grid[%n, %c16] : memref<65537x17xi64>
  call @printI64(%result) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
