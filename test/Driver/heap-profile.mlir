// The peaks that explain gives are those that a run measures.
// RUN: tenure explain %s --json --threads 1 | FileCheck %s --check-prefix=JSON
// RUN: tenure explain %s --threads 1 | FileCheck %s --check-prefix=TEXT
// RUN: tenure run %s -e mirror -O0 --input 1024x1024xf32=random --benchmark --output %t.npy 2>&1 | FileCheck %s

// Both buffers are 1,023 by 1,024 floats.
// CHECK: peak heap: 8380416 bytes
// JSON: "dynamicSizes": true
// JSON: "peakBefore": 8380416
// TEXT: @mirror: peak heap 8.0 MiB as written, {{.*}} (if each unknown size is 1024)

// Nothing is said of the version that runs when arguments overlap.
// RUN: tenure explain %root/bench/kernels/yardstick/harris.mlir | FileCheck %s --check-prefix=RARE --implicit-check-not=': arena'
// RARE: fusion: range-test
// RARE: planning: arena: buffers share one arena (buffers 3;

!image = memref<?x?xf32>

func.func @mirror(%image: !image) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %image, %c0 : !image
  %width = memref.dim %image, %c1 : !image
  %rows = arith.subi %height, %c1 : index
  %first = memref.alloc(%rows, %width) : !image
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %width {
      %x = affine.load %image[%i + 1, %j] : !image
      affine.store %x, %first[%i, %j] : !image
    }
  }
  %second = memref.alloc(%rows, %width) : !image
  memref.copy %first, %second : !image to !image
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %width {
      %x = affine.load %second[symbol(%rows) - 1 - %i, %j] : !image
      affine.store %x, %image[%i, %j] : !image
    }
  }
  return
}
