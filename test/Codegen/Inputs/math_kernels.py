"""Prints, for each math function and float type, kernels that apply it to an array."""

UNARY = ("exp log tanh erf acos acosh asin asinh atan atanh cbrt cos cosh erfc exp2 expm1 log10 log1p log2 "
         "sin sinh tan").split()


def kernel(name, element, lanes):
    """With 0 lanes, a scalar kernel."""
    value = f"vector<{lanes}x{element}>" if lanes else element
    operands = "%a" if name in UNARY else "%a, %b"
    return f"""
func.func @{name}_{element}_{lanes}(%x: !llvm.ptr, %y: !llvm.ptr, %out: !llvm.ptr, %n: i64) {{
  %zero = arith.constant 0 : i64
  %step = arith.constant {lanes or 1} : i64
  scf.for %i = %zero to %n step %step : i64 {{
    %px = llvm.getelementptr %x[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
    %py = llvm.getelementptr %y[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
    %pout = llvm.getelementptr %out[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {element}
    %a = llvm.load volatile %px {{alignment = 4}} : !llvm.ptr -> {value}
    %b = llvm.load %py {{alignment = 4}} : !llvm.ptr -> {value}
    %r = math.{name} {operands} : {value}
    llvm.store %r, %pout {{alignment = 4}} : {value}, !llvm.ptr
  }}
  return
}}"""


for name in [*UNARY, "powf", "atan2"]:
    for element in ("f32", "f64"):
        for lanes in (0, 3, 16):
            print(kernel(name, element, lanes))
