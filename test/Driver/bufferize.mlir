// RUN: tenure-opt %s --tenure-bufferize --canonicalize | FileCheck %s

// Results that share an empty tensor get a buffer each, and the last one goes
// straight to its destination. The splat becomes a scalar.
// CHECK-NOT: memref.global
// CHECK-LABEL: func @chain
// CHECK-SAME: (%[[IN:.*]]: memref<4096xf32> {tenure.distinct}, %[[OUT:.*]]: memref<4096xf32> {tenure.distinct})
// CHECK: %[[A:.*]] = memref.alloc
// CHECK: linalg.exp ins(%[[IN]] {{.*}} outs(%[[A]]
// CHECK: %[[B:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} ins(%[[A]] : memref<4096xf32>) outs(%[[B]]
// CHECK-NOT: memref.alloc
// CHECK: linalg.log ins(%[[B]] {{.*}} outs(%[[OUT]]
// CHECK-NOT: memref.copy
#each = affine_map<(i) -> (i)>
func.func @chain(%in: memref<4096xf32>, %out: memref<4096xf32>) {
  %x = bufferization.to_tensor %in restrict : memref<4096xf32> to tensor<4096xf32>
  %twos = arith.constant dense<2.0> : tensor<4096xf32>
  %empty = tensor.empty() : tensor<4096xf32>
  %a = linalg.exp ins(%x : tensor<4096xf32>) outs(%empty : tensor<4096xf32>) -> tensor<4096xf32>
  %b = linalg.generic {indexing_maps = [#each, #each, #each], iterator_types = ["parallel"]}
      ins(%a, %twos : tensor<4096xf32>, tensor<4096xf32>) outs(%empty : tensor<4096xf32>) {
  ^bb0(%first: f32, %second: f32, %unused: f32):
    %sum = arith.addf %first, %second : f32
    linalg.yield %sum : f32
  } -> tensor<4096xf32>
  %c = linalg.log ins(%b : tensor<4096xf32>) outs(%empty : tensor<4096xf32>) -> tensor<4096xf32>
  bufferization.materialize_in_destination %c in restrict writable %out : (tensor<4096xf32>, memref<4096xf32>) -> ()
  return
}

// A memref that is also used directly may overlap others.
// CHECK-LABEL: func @mixed
// CHECK-NOT: tenure.distinct
func.func @mixed(%in: memref<f32>) -> (f32, tensor<f32>) {
  %x = bufferization.to_tensor %in restrict : memref<f32> to tensor<f32>
  %y = memref.load %in[] : memref<f32>
  return %y, %x : f32, tensor<f32>
}

// The caller's tensor keeps its value.
// CHECK-LABEL: func @borrowed
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.store %{{.*}}, %[[COPY]]
func.func @borrowed(%x: tensor<4xf32>, %value: f32, %i: index) -> tensor<4xf32> {
  %y = tensor.insert %value into %x[%i] : tensor<4xf32>
  return %y : tensor<4xf32>
}
