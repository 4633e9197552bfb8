configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
set(lit ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME lit COMMAND ${lit})
add_custom_target(check-lit COMMAND ${lit} USES_TERMINAL)
