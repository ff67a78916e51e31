# Builds FUSE as a plug-in for an existing LAMMPS. To compile it in, see cmake/package.cmake.
cmake_minimum_required(VERSION 4.4)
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

# These must be as they were for LAMMPS itself, or the plug-in stops when it is loaded.
set(LAMMPS_CXX_STANDARD 17 CACHE STRING "C++ standard of LAMMPS, if it is later than 17")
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
set(FUSE_INSTALL_DIR lib/fuse)

# From C++20 on, LAMMPS's functions can take the standard library's formatting types, so code that
# calls them needs the standard that LAMMPS has.
function(fuse_match_lammps target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD ${LAMMPS_CXX_STANDARD})
endfunction()

function(fuse_add_styles target type package)
  fuse_find_styles(${package})
  list(TRANSFORM headers REPLACE ".*/src/(.+)" "#include \"\\1\"\n")
  string(JOIN "" header_list ${headers})
  file(CONFIGURE OUTPUT generated/${target}/fuse_style_headers.h CONTENT "${header_list}")
  add_library(${target} ${type} ${sources} src/plugin/register_styles.cpp)
  target_include_directories(${target} PRIVATE src lib "${CMAKE_BINARY_DIR}/generated/${target}")
  target_link_libraries(${target} PRIVATE fuse_lammps_headers ${ARGN})
  fuse_configure(${target})
  fuse_match_lammps(${target})
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${FUSE_PLUGIN_DIR}"
                                             BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(fuseplugin ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${FUSE_INSTALL_DIR})
endfunction()

add_library(fuseplugin MODULE src/plugin/loader.cpp)
target_link_libraries(fuseplugin PRIVATE fuse_lammps_headers ${CMAKE_DL_LIBS})
target_include_directories(fuseplugin PRIVATE "${CMAKE_BINARY_DIR}/generated")
fuse_configure(fuseplugin)
fuse_match_lammps(fuseplugin)
set_target_properties(fuseplugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${FUSE_PLUGIN_DIR}")

fuse_add_styles(fuse_styles SHARED . fuse_engine)
foreach(package IN LISTS FUSE_PACKAGES)
  fuse_add_styles(fuse_styles_${package} MODULE ${package} fuse_styles)
endforeach()
include(cmake/kokkos.cmake)
fuse_add_kokkos_plugin()
list(JOIN FUSE_PACKAGES "\", \"" package_list)
file(CONFIGURE OUTPUT generated/fuse_packages.h CONTENT "#define FUSE_PACKAGES \"${package_list}\"\n")

foreach(target fuseplugin fuse_opencl fuse_cuda fuse_hip)
  if(TARGET ${target})
    install(TARGETS ${target} LIBRARY DESTINATION ${FUSE_INSTALL_DIR})
  endif()
endforeach()
install(DIRECTORY doc examples DESTINATION share/fuse PATTERN __pycache__ EXCLUDE PATTERN log.* EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/fuse)

# The name says which LAMMPS the archive fits.
file(STRINGS "${FUSE_LAMMPS_DIR}/src/version.h" version REGEX "LAMMPS_VERSION")
string(REGEX REPLACE ".*\"([0-9]+) (.+) (.+)\".*" "\\1\\2\\3" version "${version}")
set(CPACK_PACKAGE_FILE_NAME "fuse-lammps${version}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_GENERATOR TGZ)
include(CPack)

set(FUSE_TEST_LAMMPS "" CACHE PATH "Build folder of a shared LAMMPS library; enables the tests")
if(FUSE_TEST_LAMMPS)
  enable_testing()
  add_subdirectory(unittest)
endif()
