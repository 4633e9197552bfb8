tenure_library(Schedule PASSES
  SOURCES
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
    Threads.cpp
    Tile.cpp
    TileEmitter.cpp
    TileReductions.cpp
    TileStatements.cpp
  LINK TenureFusion)
