tenure_library(Analysis
  SOURCES
    Effects.cpp
    Overlap.cpp
    Roots.cpp
  LINK TenureDialect)
