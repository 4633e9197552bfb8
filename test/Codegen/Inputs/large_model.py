"""Prints a program with large constants and many nests. With `expected`, prints its result instead."""
import struct
import sys

SIZE, LAYERS = 48, 24
MATRIX = f"tensor<{SIZE}x{SIZE}xi32>"


def weights(layer):
    return [(index * index + layer) % 7 - 3 for index in range(SIZE * SIZE)]


def expected():
    row = [1] * SIZE
    for layer in range(LAYERS):
        matrix = weights(layer)
        row = [(sum(row[k] * matrix[k * SIZE + j] for k in range(SIZE)) + layer % 12) & 255 for j in range(SIZE)]
    return row[5]


def program():
    yield f"func.func @main() {{\n%x0 = arith.constant dense<1> : {MATRIX}"
    yield f"%zeros = arith.constant dense<0> : {MATRIX}\n%mask = arith.constant dense<255> : {MATRIX}"
    for layer in range(LAYERS):
        data = struct.pack(f"<{SIZE * SIZE}i", *weights(layer)).hex()
        yield f'%w{layer} = arith.constant dense<"0x{data}"> : {MATRIX}'
        yield f"%b{layer} = arith.constant dense<{layer % 12}> : {MATRIX}"
        yield (f"%p{layer} = linalg.matmul ins(%x{layer}, %w{layer} : {MATRIX}, {MATRIX})"
               f" outs(%zeros : {MATRIX}) -> {MATRIX}")
        yield f"%s{layer} = arith.addi %p{layer}, %b{layer} : {MATRIX}"
        yield f"%x{layer + 1} = arith.andi %s{layer}, %mask : {MATRIX}"
    yield f"%i = arith.constant 5 : index\n%y = tensor.extract %x{LAYERS}[%i, %i] : {MATRIX}"
    yield "vector.print %y : i32\nreturn\n}"


print(expected() if sys.argv[1:] == ["expected"] else "\n".join(program()))
