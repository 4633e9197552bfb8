tenure_tablegen(Dialect/Tenure.td Dialect/Dialect.h.inc -gen-dialect-decls -dialect=tenure)
tenure_tablegen(Dialect/Tenure.td Dialect/Dialect.cpp.inc -gen-dialect-defs -dialect=tenure)
tenure_library(Dialect SOURCES Tenure.cpp)
