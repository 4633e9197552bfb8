tenure_library(Analysis
  SOURCES
    Effects.cpp
    Roots.cpp
  LINK TenureDialect)
