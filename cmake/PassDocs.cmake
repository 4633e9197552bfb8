# The target `pass-docs` writes passes.md, from every Passes.td.
file(GLOB tables CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/tenure/*/Passes.td)
list(TRANSFORM tables REPLACE ".+" "include \"\\0\"\n" OUTPUT_VARIABLE lines)
string(JOIN "" everyTable ${lines})
file(CONFIGURE OUTPUT AllPasses.td CONTENT "${everyTable}")
file(CONFIGURE OUTPUT passes-head.md CONTENT [[
# Passes

`make docs` generates this page from `include/tenure/*/Passes.td`.
`--tenure-pipeline` runs them all; see [commands](commands.md#tenure-opt).

## Reference
]])
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
add_custom_target(pass-docs
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen -gen-pass-doc ${includes} AllPasses.td -o passes-body.md
  COMMAND ${CMAKE_COMMAND} -E cat passes-head.md passes-body.md > passes.md)
