// Finds the edges in eight noisy 1080p frames of a growing disc, each frame in
// tasks of its own, and draws them on top of each other.
//
// It is written as a front end would write it: each step makes a whole new
// image, and nothing is ever freed.

#yx = affine_map<(y, x) -> (y, x)>
#cell = affine_map<(row, column, y, x) -> (row * 54 + y, column * 27 + x)>
#character = affine_map<(row, column, y, x) -> (row, column)>
#inside = affine_map<(row, column, y, x) -> (y, x)>

!frame = tensor<1084x1924xf32>
!blurred_rows = tensor<1084x1922xf32>
!blurred = tensor<1082x1922xf32>
!image = tensor<1080x1920xf32>
!sketch = tensor<20x71xf32>

// A bright disc on a dark ground, with noise.
func.func private @capture(%number: index) -> !frame {
  %empty = tensor.empty() : !frame
  %frame = linalg.generic {indexing_maps = [#yx], iterator_types = ["parallel", "parallel"]}
      outs(%empty : !frame) {
  ^bb0(%unused: f32):
    %c16 = arith.constant 16 : i32
    %c170 = arith.constant 170 : i32
    %c540 = arith.constant 540 : i32
    %c60 = arith.constant 60 : i32
    %prime = arith.constant 1103515245 : i32
    %noise_scale = arith.constant 2.0e-7 : f32
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %y = arith.index_cast %row : index to i32
    %x = arith.index_cast %column : index to i32
    %n = arith.index_cast %number : index to i32
    %shift = arith.muli %n, %c170 : i32
    %centre = arith.addi %shift, %c170 : i32
    %growth = arith.muli %n, %c60 : i32
    %radius = arith.addi %growth, %c60 : i32
    %dx = arith.subi %x, %centre : i32
    %dy = arith.subi %y, %c540 : i32
    %dx2 = arith.muli %dx, %dx : i32
    %dy2 = arith.muli %dy, %dy : i32
    %distance2 = arith.addi %dx2, %dy2 : i32
    %radius2 = arith.muli %radius, %radius : i32
    %is_inside = arith.cmpi slt, %distance2, %radius2 : i32
    %disc = arith.uitofp %is_inside : i1 to f32
    %mixed = arith.muli %distance2, %prime : i32
    %random = arith.shrsi %mixed, %c16 : i32
    %unscaled = arith.sitofp %random : i32 to f32
    %noise = arith.mulf %unscaled, %noise_scale : f32
    %pixel = arith.addf %disc, %noise : f32
    linalg.yield %pixel : f32
  } -> !frame
  return %frame : !frame
}

// A 3x3 box blur, the gradient's squared length, and a soft threshold.
func.func private @find_edges(%frame: !frame) -> !image {
  %left = tensor.extract_slice %frame[0, 0] [1084, 1922] [1, 1] : !frame to !blurred_rows
  %middle = tensor.extract_slice %frame[0, 1] [1084, 1922] [1, 1] : !frame to !blurred_rows
  %right = tensor.extract_slice %frame[0, 2] [1084, 1922] [1, 1] : !frame to !blurred_rows
  %two = arith.addf %left, %middle : !blurred_rows
  %rows = arith.addf %two, %right : !blurred_rows

  %above = tensor.extract_slice %rows[0, 0] [1082, 1922] [1, 1] : !blurred_rows to !blurred
  %level = tensor.extract_slice %rows[1, 0] [1082, 1922] [1, 1] : !blurred_rows to !blurred
  %below = tensor.extract_slice %rows[2, 0] [1082, 1922] [1, 1] : !blurred_rows to !blurred
  %six = arith.addf %above, %level : !blurred
  %blurred = arith.addf %six, %below : !blurred

  %west = tensor.extract_slice %blurred[1, 0] [1080, 1920] [1, 1] : !blurred to !image
  %east = tensor.extract_slice %blurred[1, 2] [1080, 1920] [1, 1] : !blurred to !image
  %north = tensor.extract_slice %blurred[0, 1] [1080, 1920] [1, 1] : !blurred to !image
  %south = tensor.extract_slice %blurred[2, 1] [1080, 1920] [1, 1] : !blurred to !image
  %dx = arith.subf %east, %west : !image
  %dy = arith.subf %south, %north : !image
  %dx2 = arith.mulf %dx, %dx : !image
  %dy2 = arith.mulf %dy, %dy : !image
  %length2 = arith.addf %dx2, %dy2 : !image
  %edges = math.tanh %length2 : !image
  return %edges : !image
}

// The sum of the pixels under each character.
func.func private @shrink(%image: !image) -> !sketch {
  %zeros = arith.constant dense<0.0> : !sketch
  %window = tensor.empty() : tensor<54x27xf32>
  %sketch = linalg.generic {indexing_maps = [#cell, #inside, #character],
                            iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%image, %window : !image, tensor<54x27xf32>) outs(%zeros : !sketch) {
  ^bb0(%pixel: f32, %unused: f32, %sum: f32):
    %more = arith.addf %sum, %pixel : f32
    linalg.yield %more : f32
  } -> !sketch
  return %sketch : !sketch
}

func.func private @putchar(i32) -> i32

func.func private @draw(%sketch: !sketch) {
  %shades = arith.constant dense<[32, 46, 111, 35]> : tensor<4xi32>
  %per_shade = arith.constant 80.0 : f32
  %darkest = arith.constant 3 : i32
  affine.for %row = 0 to 20 {
    affine.for %column = 0 to 71 {
      %sum = tensor.extract %sketch[%row, %column] : !sketch
      %scaled = arith.divf %sum, %per_shade : f32
      %rounded = arith.fptosi %scaled : f32 to i32
      %shade = arith.minsi %rounded, %darkest : i32
      %index = arith.index_cast %shade : i32 to index
      %character = tensor.extract %shades[%index] : tensor<4xi32>
      %written = func.call @putchar(%character) : (i32) -> i32
    }
    vector.print punctuation <newline>
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %frames = arith.constant 8 : index
  %started, %blank = async.execute -> !async.value<!sketch> {
    %zeros = arith.constant dense<0.0> : !sketch
    async.yield %zeros : !sketch
  }
  %all = scf.for %number = %c0 to %frames step %c1 iter_args(%so_far = %blank) -> !async.value<!sketch> {
    %found, %sketch = async.execute -> !async.value<!sketch> {
      %frame = func.call @capture(%number) : (index) -> !frame
      %edges = func.call @find_edges(%frame) : (!frame) -> !image
      %small = func.call @shrink(%edges) : (!image) -> !sketch
      async.yield %small : !sketch
    }
    %added, %sum = async.execute(%so_far as %old: !async.value<!sketch>, %sketch as %new: !async.value<!sketch>)
        -> !async.value<!sketch> {
      %both = arith.addf %old, %new : !sketch
      async.yield %both : !sketch
    }
    scf.yield %sum : !async.value<!sketch>
  }
  %picture = async.await %all : !async.value<!sketch>
  call @draw(%picture) : (!sketch) -> ()
  return
}
