# Compiler settings, and the functions that declare Tenure's targets.

# One PIC setting for every target, so that all can share one precompiled header.
add_compile_options(-fPIC -Wall -Wextra $<$<BOOL:${TENURE_WERROR}>:-Werror>)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${CCACHE})
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# What every target that includes MLIR needs.
add_library(TenureMLIR INTERFACE)
target_include_directories(TenureMLIR INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}/lib>")
target_include_directories(TenureMLIR SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
target_compile_options(TenureMLIR INTERFACE $<BUILD_INTERFACE:-fno-exceptions>)
target_link_libraries(TenureMLIR INTERFACE MLIR LLVM)
if(TENURE_SANITIZE)
  # The sanitizer's library is shared, since the plugin needs it in stock's mlir-opt.
  target_compile_options(TenureMLIR INTERFACE
    -g1 -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE sanitizer COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET sanitizer PARENT_PATH folder)
  target_link_options(TenureMLIR INTERFACE
    -fsanitize=address,undefined -shared-libsan LINKER:-rpath,${folder})
endif()

file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(TenurePrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(TenurePrecompiled PRIVATE TenureMLIR)
target_precompile_headers(TenurePrecompiled PRIVATE
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Async/IR/Async.h>
  <mlir/Dialect/Bufferization/IR/Bufferization.h>
  <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/Dominance.h>
  <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h>
  <mlir/IR/Remarks.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/DialectConversion.h>)

# Everything generated from TableGen; sources wait for it.
add_custom_target(TenureGenerated)

# tenure_tablegen(Area/File.td Area/File.h.inc FLAGS...) runs mlir-tblgen on a
# file in include/tenure.
function(tenure_tablegen source output)
  set(from ${PROJECT_SOURCE_DIR}/include/tenure/${source})
  set(to ${PROJECT_BINARY_DIR}/include/tenure/${output})
  cmake_path(GET to PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${to} DEPENDS ${from} DEPFILE ${to}.d
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR}/include ${from} --write-if-changed -d ${to}.d -o ${to})
  string(MAKE_C_IDENTIFIER "generate_${output}" name)
  add_custom_target(${name} DEPENDS ${to})
  add_dependencies(TenureGenerated ${name})
endfunction()

# Makes TARGET compile against MLIR, with the precompiled header.
function(tenure_use_mlir target)
  target_link_libraries(${target} PUBLIC TenureMLIR)
  target_precompile_headers(${target} REUSE_FROM TenurePrecompiled)
  add_dependencies(${target} TenureGenerated)
endfunction()

# tenure_library(Area [PASSES] SOURCES... LINK...) declares TenureArea. PASSES
# generates from include/tenure/Area/Passes.td.
function(tenure_library area)
  cmake_parse_arguments(ARG "PASSES" "" "SOURCES;LINK" ${ARGN})
  if(ARG_PASSES)
    tenure_tablegen(${area}/Passes.td ${area}/Passes.h.inc -gen-pass-decls -name ${area})
  endif()
  add_library(Tenure${area} STATIC ${ARG_SOURCES})
  tenure_use_mlir(Tenure${area})
  target_link_libraries(Tenure${area} PUBLIC ${ARG_LINK})
  set_property(GLOBAL APPEND PROPERTY TENURE_LIBRARIES Tenure${area})
endfunction()
