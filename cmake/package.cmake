# Compiles FUSE into an unmodified LAMMPS:
#   cmake -S lammps/cmake -B build -D PKG_FUSE=on -D CMAKE_PROJECT_lammps_INCLUDE=<this file>
# CMake runs this right after LAMMPS's project() line.
option(PKG_FUSE "Build the FUSE package" OFF)
if(NOT PKG_FUSE)
  return()
endif()

# cmake_minimum_required() would also change LAMMPS's policies.
if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "FUSE needs CMake 4.4; this is ${CMAKE_VERSION}")
endif()

get_filename_component(FUSE_LAMMPS_DIR "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
include("${CMAKE_CURRENT_LIST_DIR}/sources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/kokkos.cmake")
set(CMAKE_CXX_STANDARD 17 CACHE STRING "")

# LAMMPS only ever appends to these lists, and generates its style tables from them.
if(PKG_KOKKOS)
  set(FUSE_ALWAYS . kokkos)
else()
  set(FUSE_ALWAYS .)
endif()
foreach(package ${FUSE_ALWAYS} ${FUSE_PACKAGES})
  if(package IN_LIST FUSE_ALWAYS OR PKG_${package})
    fuse_find_styles(${package})
    list(APPEND FUSE_STYLE_SOURCES ${sources})
    list(APPEND FUSE_STYLE_FOLDERS "${folder}")
    foreach(kind IN LISTS FUSE_STYLE_KINDS)
      set_property(GLOBAL APPEND PROPERTY ${kind} ${headers_${kind}})
    endforeach()
  endif()
endforeach()

# LAMMPS's tests count these with its own packages.
list(APPEND EXTRA_PACKAGES FUSE)

function(fuse_join_lammps)
  fuse_add_engine("${CMAKE_BINARY_DIR}")
  target_sources(lammps PRIVATE ${FUSE_STYLE_SOURCES} $<TARGET_OBJECTS:fuse_engine>)
  target_include_directories(lammps PRIVATE ${FUSE_STYLE_FOLDERS})
  set_source_files_properties(${FUSE_STYLE_SOURCES} PROPERTIES INCLUDE_DIRECTORIES "${FUSE_DIR}/lib")
  target_link_libraries(lammps PRIVATE hwy::hwy PkgConfig::FUSE_FFTW OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
  if(PKG_KOKKOS)
    fuse_adapt_to_kokkos(${FUSE_STYLE_SOURCES})
  endif()
  # LAMMPS's list of packages is fixed, and its own tests expect to find each PKG_ option there.
  set(package_list "${LAMMPS_STYLE_HEADERS_DIR}/lmpinstalledpkgs.h")
  file(READ "${package_list}" text)
  string(REGEX REPLACE "\n  (NULL|nullptr)\n" "\n  \"FUSE\",\\0" text "${text}")
  file(WRITE "${package_list}" "${text}")
  # Device modules are looked for beside the binary that holds the engine.
  if(BUILD_SHARED_LIBS)
    set(destination "${CMAKE_INSTALL_LIBDIR}")
  else()
    set(destination "${CMAKE_INSTALL_BINDIR}")
  endif()
  set(devices cpu)
  foreach(backend opencl cuda hip)
    if(TARGET fuse_${backend})
      install(TARGETS fuse_${backend} LIBRARY DESTINATION "${destination}")
      list(APPEND devices ${backend})
    endif()
  endforeach()
  if(ENABLE_TESTING)
    include("${FUSE_DIR}/unittest/fuse_test.cmake")
    include("${FUSE_DIR}/unittest/references.cmake")
    fuse_test_references(fuse_ ${devices})
  endif()
endfunction()

# The lammps target does not exist yet.
cmake_language(DEFER CALL fuse_join_lammps)
