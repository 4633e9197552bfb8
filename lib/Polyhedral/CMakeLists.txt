find_path(ISL_INCLUDE_DIR isl/set.h REQUIRED)
find_library(ISL_LIBRARY isl REQUIRED)

tenure_library(Polyhedral
  SOURCES
    Dependences.cpp
    Emitter.cpp
    Estimates.cpp
    Expr.cpp
    IndexEmitter.cpp
    IndexReader.cpp
    IntegerSets.cpp
    Model.cpp
    NestReader.cpp
    Read.cpp
    StatementReader.cpp
    Tree.cpp
  LINK TenureAnalysis ${ISL_LIBRARY})
target_include_directories(TenurePolyhedral SYSTEM PRIVATE ${ISL_INCLUDE_DIR})
