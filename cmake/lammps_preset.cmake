# The unmodified LAMMPS that tools/quickstart builds: MPI, plug-in loading, and the stock packages
# that the workloads in examples/ and the tests use.
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
set(CMAKE_CXX_STANDARD 17 CACHE STRING "")
foreach(option BUILD_MPI BUILD_SHARED_LIBS)
  set(${option} ON CACHE BOOL "")
endforeach()
foreach(option DOWNLOAD_POTENTIALS WITH_JPEG WITH_PNG WITH_FFMPEG)
  set(${option} OFF CACHE BOOL "")
endforeach()
foreach(package CLASS2 DPD-BASIC EXTRA-FIX EXTRA-MOLECULE EXTRA-PAIR GRAPHICS KSPACE MANYBODY MC
                MOLECULE PHONON PLUGIN RIGID SPH)
  # 4Feb2025 has no GRAPHICS.
  if(EXISTS "${CMAKE_SOURCE_DIR}/../src/${package}")
    set(PKG_${package} ON CACHE BOOL "")
  endif()
endforeach()
set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/precompile.cmake" CACHE FILEPATH "")
