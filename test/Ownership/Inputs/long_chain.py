"""Prints a chain of 400 merges that each may free the buffer before, the first a parameter."""
T = "memref<i32>"
chain = "\n".join(f"""
  %b{i} = scf.if %c -> {T} {{
    %new = bufferization.clone %b{i - 1} : {T} to {T}
    memref.dealloc %b{i - 1} : {T}
    scf.yield %new : {T}
  }} else {{
    scf.yield %b{i - 1} : {T}
  }}""" for i in range(1, 401))
print(f"""
func.func private @chain(%c: i1, %b0: {T}) {{
  {chain}
  %v = memref.load %b400[] : {T}
  vector.print %v : i32
  return
}}
func.func @main() {{
  affine.for %i = 0 to 2 {{
    %k = arith.index_cast %i : index to i32
    %c = arith.trunci %k : i32 to i1
    %m = memref.alloc() : {T}
    memref.store %k, %m[] : {T}
    func.call @chain(%c, %m) : (i1, {T}) -> ()
  }}
  return
}}""")
