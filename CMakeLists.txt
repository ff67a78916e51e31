# Builds FUSE as a plug-in for an existing LAMMPS. To compile it in, see cmake/package.cmake.
cmake_minimum_required(VERSION 3.21)
project(fuse LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(LAMMPS_SOURCE_DIR "" CACHE PATH "The LAMMPS source tree, or its src folder")
find_path(lammps_headers lammps.h PATHS "${LAMMPS_SOURCE_DIR}" PATH_SUFFIXES src NO_DEFAULT_PATH
          NO_CACHE)
if(NOT lammps_headers)
  message(FATAL_ERROR "Set -D LAMMPS_SOURCE_DIR=... to the source of the LAMMPS that will load FUSE")
endif()
get_filename_component(FUSE_LAMMPS_DIR "${lammps_headers}" DIRECTORY)

# These two must be as they were for LAMMPS itself. The plug-in checks them when it is loaded.
set(LAMMPS_SIZES smallbig CACHE STRING "Integer sizes of LAMMPS: smallbig, bigbig or smallsmall")
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
option(BUILD_MPI "LAMMPS was built with MPI" ${MPI_CXX_FOUND})

string(TOUPPER "LAMMPS_${LAMMPS_SIZES}" sizes_macro)
add_library(fuse_lammps_headers INTERFACE)
target_include_directories(fuse_lammps_headers SYSTEM INTERFACE "${FUSE_LAMMPS_DIR}/src")
target_compile_definitions(fuse_lammps_headers INTERFACE ${sizes_macro})
if(BUILD_MPI)
  # Only the headers: the library is the one that LAMMPS has loaded.
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_include_directories(fuse_lammps_headers SYSTEM INTERFACE ${MPI_CXX_INCLUDE_DIRS})
  target_compile_definitions(fuse_lammps_headers INTERFACE ${MPI_CXX_COMPILE_DEFINITIONS})
else()
  target_include_directories(fuse_lammps_headers SYSTEM INTERFACE "${FUSE_LAMMPS_DIR}/src/STUBS")
endif()

set(FUSE_PLUGIN_DIR "${CMAKE_BINARY_DIR}/plugins" CACHE PATH "Where the plug-in's files go")
include(cmake/sources.cmake)
fuse_add_engine("${FUSE_PLUGIN_DIR}")

set(header_list "")
foreach(header IN LISTS FUSE_STYLE_HEADERS)
  get_filename_component(name "${header}" NAME)
  string(APPEND header_list "#include \"${name}\"\n")
endforeach()
file(CONFIGURE OUTPUT generated/fuse_style_headers.h CONTENT "${header_list}")

add_library(fuse_styles MODULE ${FUSE_STYLE_SOURCES} src/plugin/register_styles.cpp)
target_include_directories(fuse_styles PRIVATE src "${CMAKE_BINARY_DIR}/generated")
target_link_libraries(fuse_styles PRIVATE fuse_engine fuse_lammps_headers)

add_library(fuseplugin MODULE src/plugin/loader.cpp)
target_link_libraries(fuseplugin PRIVATE fuse_lammps_headers ${CMAKE_DL_LIBS})
set_target_properties(fuseplugin PROPERTIES PREFIX "")

foreach(target fuse_styles fuseplugin)
  fuse_configure(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${FUSE_PLUGIN_DIR}")
endforeach()

set(FUSE_TEST_LAMMPS "" CACHE PATH "Build folder of a shared LAMMPS library; enables the tests")
if(FUSE_TEST_LAMMPS)
  enable_testing()
  add_subdirectory(unittest)
endif()
