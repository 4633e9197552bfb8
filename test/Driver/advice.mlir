// A refusal says what the user could change, and the change helps.
// RUN: tenure explain %s | FileCheck %s
// RUN: tenure explain %s --json | FileCheck %s --check-prefix=JSON
// RUN: tenure-opt %s --tenure-schedule --remarks-filter=schedule 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: sed 's|f32 // ORDER|fastmath<reassoc> : f32|; s|: fastmath|fastmath|; /NOISE$/d' %s | tenure explain - \
// RUN:   | FileCheck %s --check-prefix=CHANGED --implicit-check-not=try:

// JSON: "advice": "allow another order with fastmath<reassoc> or --fast-math"
// REMARK: [Missed] reassociate {{.*}}Suggestion="allow another order
func.func @total(%row: memref<?xf32>, %n: index, %zero: f32) -> f32 {
  %total = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %x = affine.load %row[%i] : memref<?xf32>
    %next = arith.addf %sum, %x : f32 // ORDER
    // CHECK: :[[@LINE+1]]: schedule: no reassociate: {{.*}}; try: allow another order
    affine.yield %next : f32
  }
  return %total : f32
}

func.func @noisy(%row: memref<?xf32>, %n: index, %x: f32) {
  // CHECK: :[[@LINE+2]]: fusion: no merge: {{.*}} has to keep its order {{.*}}; try: move prints and calls out
  // CHECK: :[[@LINE+1]]: schedule: no nest: the loop stays as written: it calls, prints{{.*}}; try: move those
  affine.for %i = 0 to %n {
    vector.print %x : f32 // NOISE
    affine.store %x, %row[%i] : memref<?xf32>
  }
  // CHANGED: fusion: merge: merged two loops
  affine.for %i = 0 to %n {
    %old = affine.load %row[%i] : memref<?xf32>
    %new = arith.mulf %old, %old : f32
    affine.store %new, %row[%i] : memref<?xf32>
  }
  return
}
