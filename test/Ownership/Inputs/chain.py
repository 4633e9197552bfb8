"""Prints a program in which each of 100 buffers is made from the one before."""
import sys

T = "memref<64xi32>"
STEPS = {
    "clone": f"%b{{i}} = bufferization.clone %b{{j}} : {T} to {T}",
    "call": f"%b{{i}} = call @step(%b{{j}}) : ({T}) -> {T}",
    "branch": f"""%b{{i}} = scf.if %c -> {T} {{{{
                    %new = func.call @step(%b{{j}}) : ({T}) -> {T}
                    scf.yield %new : {T}
                  }}}} else {{{{
                    scf.yield %b{{j}} : {T}
                  }}}}""",
    "select": f"""%n{{i}} = call @step(%b{{j}}) : ({T}) -> {T}
                  %b{{i}} = arith.select %c, %n{{i}}, %b{{j}} : {T}""",
}
chain = "\n".join(STEPS[sys.argv[1]].format(i=i, j=i - 1) for i in range(1, 100))
print(f"""
func.func private @step(%m: {T}) -> {T} {{
  %new = bufferization.clone %m : {T} to {T}
  return %new : {T}
}}
func.func private @chain(%c: i1) {{
  %seven = arith.constant 7 : i32
  %b0 = memref.alloc() : {T}
  affine.store %seven, %b0[63] : {T}
  {chain}
  %v = affine.load %b99[63] : {T}
  vector.print %v : i32
  return
}}
func.func @main() {{
  %true = arith.constant true
  call @chain(%true) : (i1) -> ()
  return
}}""")
