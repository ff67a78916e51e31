# src/kokkos, for the compiled-in package and for the plug-in.

# Later versions of LAMMPS have other types of views.
set(FUSE_KNOWS_KOKKOS "")
if(EXISTS "${FUSE_LAMMPS_DIR}/src/KOKKOS/kokkos_type.h")
  file(STRINGS "${FUSE_LAMMPS_DIR}/src/KOKKOS/kokkos_type.h" FUSE_KNOWS_KOKKOS LIMIT_COUNT 1
       REGEX "tdual_x_array")
endif()

# Only files named *_kokkos.cpp hold device code. nvcc cannot switch access control off, nor compile
# Highway, so its wrapper is told to pass all others on to the host's compiler.
function(fuse_adapt_to_kokkos)
  if(NOT FUSE_KNOWS_KOKKOS)
    message(WARNING "FUSE does not know this version of KOKKOS, and will fuse no fixes with -k on")
  endif()
  foreach(source IN LISTS ARGN)
    if(source MATCHES "_kokkos\\.cpp$")
      set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS "")
    elseif(Kokkos_ENABLE_CUDA AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS --host-only)
    endif()
  endforeach()
  if(NOT CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper$")
    return()
  endif()
  foreach(target fuse_engine fuse_opencl fuse_cuda fuse_hip)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE --host-only)
    endif()
  endforeach()
  # The wrapper garbles a definition with brackets in it, so they go by file.
  get_property(definitions TARGET fuse_engine PROPERTY COMPILE_DEFINITIONS)
  list(TRANSFORM definitions REPLACE "^([^=]+)=?(.*)$" "#define \\1 \\2\n")
  string(JOIN "" text ${definitions})
  set(header "${CMAKE_BINARY_DIR}/generated/fuse_definitions.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "${text}")
  set_property(TARGET fuse_engine PROPERTY COMPILE_DEFINITIONS "")
  target_compile_options(fuse_engine PRIVATE "SHELL:-include \"${header}\"")
endfunction()

# The library takes Kokkos's code from the LAMMPS that loads it, so it needs only the headers.
function(fuse_add_kokkos_plugin)
  set(FUSE_KOKKOS_BUILD "" CACHE PATH "Build folder of a LAMMPS with KOKKOS on a CPU back end")
  if(NOT FUSE_KOKKOS_BUILD)
    return()
  endif()
  set(source "${FUSE_LAMMPS_DIR}/lib/kokkos")
  set(generated "${FUSE_KOKKOS_BUILD}/lib/kokkos")
  if(NOT EXISTS "${source}/core" OR NOT EXISTS "${generated}/KokkosCore_config.h")
    message(FATAL_ERROR "FUSE_KOKKOS_BUILD needs a LAMMPS that was built with its own lib/kokkos")
  elseif(NOT FUSE_KNOWS_KOKKOS)
    message(FATAL_ERROR "FUSE does not know this version of KOKKOS; unset FUSE_KOKKOS_BUILD")
  endif()
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  fuse_add_styles(fuse_styles_KOKKOS MODULE kokkos fuse_styles OpenMP::OpenMP_CXX)
  target_compile_definitions(fuse_styles_KOKKOS PRIVATE LMP_KOKKOS)
  # GCC 12 misreads Kokkos's reference counts.
  target_compile_options(fuse_styles_KOKKOS PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
  target_include_directories(fuse_styles_KOKKOS SYSTEM PRIVATE "${FUSE_LAMMPS_DIR}/src/KOKKOS"
    "${generated}" "${generated}/core/src" "${source}/core/src" "${source}/containers/src"
    "${source}/algorithms/src" "${source}/tpls/desul/include" "${source}/tpls/mdspan/include")
  set(FUSE_PACKAGES ${FUSE_PACKAGES} KOKKOS PARENT_SCOPE)
endfunction()
