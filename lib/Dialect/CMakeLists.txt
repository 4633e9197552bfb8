tenure_tablegen(Dialect/Tenure.td Dialect/Dialect.h.inc -gen-dialect-decls -dialect=tenure)
tenure_tablegen(Dialect/Tenure.td Dialect/Dialect.cpp.inc -gen-dialect-defs -dialect=tenure)
tenure_tablegen(Dialect/Tenure.td Dialect/Types.h.inc -gen-typedef-decls -typedefs-dialect=tenure)
tenure_tablegen(Dialect/Tenure.td Dialect/Types.cpp.inc -gen-typedef-defs -typedefs-dialect=tenure)
tenure_tablegen(Dialect/Tenure.td Dialect/Ops.h.inc -gen-op-decls)
tenure_tablegen(Dialect/Tenure.td Dialect/Ops.cpp.inc -gen-op-defs)
tenure_tablegen(Dialect/OwnershipInterface.td Dialect/OwnershipInterface.h.inc
  -gen-op-interface-decls)
tenure_tablegen(Dialect/OwnershipInterface.td Dialect/OwnershipInterface.cpp.inc
  -gen-op-interface-defs)
tenure_library(Dialect SOURCES OwnershipInterface.cpp Tenure.cpp)
