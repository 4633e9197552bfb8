// RUN: tenure-opt --tenure-dealloc --verify-diagnostics %s

#shifted = affine_map<(i)[s] -> (i floordiv 2 + s, i mod 2)>
func.func @cannot_copy(%m: memref<4xf32, #shifted>) -> memref<4xf32, #shifted> {
  // expected-error @below {{cannot return a copy of a borrowed}}
  return %m : memref<4xf32, #shifted>
}
