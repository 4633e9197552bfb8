tenure_library(Schedule PASSES
  SOURCES
    Coalesce.cpp
    Cycles.cpp
    Distribute.cpp
    Guards.cpp
    Kernel.cpp
    Legality.cpp
    Pack.cpp
    Promote.cpp
    Schedule.cpp
    Search.cpp
    Shuffles.cpp
    Skew.cpp
    Threads.cpp
    Tile.cpp
    TileEmitter.cpp
    TileReductions.cpp
    TileStatements.cpp
  LINK TenureFusion)
