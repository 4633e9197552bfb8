// Graphs: shortest paths of up to four edges, by squaring the weight matrix twice in the min-plus
// semiring.
//
// arg weight: in f32[250,250] 1..100
// arg length: out f32[250,250]

func.func @kernel(%weight: memref<250x250xf32>, %length: memref<250x250xf32>)
    attributes {llvm.emit_c_interface} {

  %two_edges = memref.alloc() : memref<250x250xf32>
  affine.for %i = 0 to 250 { affine.for %j = 0 to 250 {
    %1 = affine.load %weight[%i, %j] : memref<250x250xf32>
    affine.store %1, %two_edges[%i, %j] : memref<250x250xf32>
  } }
  affine.for %k = 0 to 250 { affine.for %i = 0 to 250 { affine.for %j = 0 to 250 {
    %1 = affine.load %two_edges[%i, %j] : memref<250x250xf32>
    %2 = affine.load %weight[%i, %k] : memref<250x250xf32>
    %3 = affine.load %weight[%k, %j] : memref<250x250xf32>
    %4 = arith.addf %2, %3 : f32
    %5 = arith.minimumf %1, %4 : f32
    affine.store %5, %two_edges[%i, %j] : memref<250x250xf32>
  } } }
  affine.for %i = 0 to 250 { affine.for %j = 0 to 250 {
    %1 = affine.load %two_edges[%i, %j] : memref<250x250xf32>
    affine.store %1, %length[%i, %j] : memref<250x250xf32>
  } }
  affine.for %k = 0 to 250 { affine.for %i = 0 to 250 { affine.for %j = 0 to 250 {
    %1 = affine.load %length[%i, %j] : memref<250x250xf32>
    %2 = affine.load %two_edges[%i, %k] : memref<250x250xf32>
    %3 = affine.load %two_edges[%k, %j] : memref<250x250xf32>
    %4 = arith.addf %2, %3 : f32
    %5 = arith.minimumf %1, %4 : f32
    affine.store %5, %length[%i, %j] : memref<250x250xf32>
  } } }
  return
}
