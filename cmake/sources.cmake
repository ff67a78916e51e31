# FUSE's sources and its engine, for the plug-in and for the compiled-in package alike.
get_filename_component(FUSE_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
option(FUSE_WERROR "Treat warnings in FUSE's sources as errors" OFF)

# nvcc 13.0 refuses a host compiler after GCC 15, and a LAMMPS with Kokkos on CUDA has only that one.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16 AND
   NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "FUSE needs GCC 16; ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

# FUSE reads the private state of stock classes, so that it compiles proves little.
file(STRINGS "${FUSE_LAMMPS_DIR}/src/version.h" fuse_is_tested REGEX "\"4 (Feb 2025|Jul 2026)\"")
if(NOT fuse_is_tested)
  message(WARNING "FUSE has only been checked against LAMMPS 4Feb2025 and 4Jul2026")
endif()

# Styles whose stock parents are in an optional package of LAMMPS are in a folder of that name.
file(GLOB FUSE_PACKAGES CONFIGURE_DEPENDS RELATIVE "${FUSE_DIR}/src" "${FUSE_DIR}/src/[A-Z]*")
set(FUSE_STYLE_KINDS PAIR BOND ANGLE DIHEDRAL IMPROPER KSPACE FIX COMPUTE COMMAND INTEGRATE)

# Sets `sources` and `headers` for a package, or for the core with ".", and `headers_KIND` for each
# kind of style. A header declares styles as in LAMMPS, and that is all the registration there is.
macro(fuse_find_styles package)
  get_filename_component(folder "${FUSE_DIR}/src/${package}" ABSOLUTE)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/gpu/*.cpp" "${folder}/stages/*.cpp")
  # Styles take their settings and state from stock objects, which LAMMPS can make before FUSE can
  # offer a subclass, and some of which keep them private. The option changes no layout.
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-access-control)
  file(GLOB candidates CONFIGURE_DEPENDS "${folder}/*.h")
  set(headers "")
  foreach(kind IN LISTS FUSE_STYLE_KINDS)
    set(headers_${kind} "")
    foreach(header IN LISTS candidates)
      file(STRINGS "${header}" declares LIMIT_COUNT 1 REGEX "^#ifdef ${kind}_CLASS")
      if(declares)
        list(APPEND headers_${kind} "${header}")
        list(APPEND headers "${header}")
      endif()
    endforeach()
  endforeach()
endmacro()

function(fuse_configure target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 23 CXX_STANDARD_REQUIRED ON
                                             CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON)
  # In a shared library, GCC would otherwise inline no function that has a name outside its file.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  # Formulas' structs are filled from flat lists, which only Clang warns of.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-braces
                                           $<$<BOOL:${FUSE_WERROR}>:-Werror>)
endfunction()

# A device API goes into a module of its own, so that FUSE loads where the driver is missing.
# Its symbols are hidden because LAMMPS's GPU package has the same classes, built otherwise.
function(fuse_add_backend name folder)
  add_library(fuse_${name} MODULE "${FUSE_DIR}/lib/gpu/backends/${name}.cpp")
  fuse_configure(fuse_${name})
  target_include_directories(fuse_${name} PRIVATE "${FUSE_DIR}/lib")
  target_include_directories(fuse_${name} SYSTEM PRIVATE "${FUSE_LAMMPS_DIR}/lib/gpu/geryon")
  target_link_libraries(fuse_${name} PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
  set_target_properties(fuse_${name} PROPERTIES CXX_VISIBILITY_PRESET hidden
                        VISIBILITY_INLINES_HIDDEN ON LIBRARY_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(fuse_engine fuse_${name})
  message(STATUS "FUSE: building the ${name} back end")
endfunction()

# Defines fuse_hip_api if HIP is installed. HIP's own CMake package would want hipcc, and the host's
# compiler is enough. Before ROCm 5.3, hipRTC is part of the runtime library.
function(fuse_find_hip)
  set(places HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm)
  find_path(FUSE_HIP_DIR hip/hiprtc.h ${places} PATH_SUFFIXES include)
  find_library(FUSE_HIP_LIBRARY amdhip64 ${places} PATH_SUFFIXES lib)
  find_library(FUSE_HIPRTC_LIBRARY NAMES hiprtc amdhip64 NAMES_PER_DIR ${places} PATH_SUFFIXES lib)
  if(FUSE_HIP_DIR AND FUSE_HIP_LIBRARY)
    add_library(fuse_hip_api INTERFACE)
    target_include_directories(fuse_hip_api SYSTEM INTERFACE "${FUSE_HIP_DIR}")
    target_compile_definitions(fuse_hip_api INTERFACE __HIP_PLATFORM_AMD__)
    target_link_libraries(fuse_hip_api INTERFACE "${FUSE_HIPRTC_LIBRARY}" "${FUSE_HIP_LIBRARY}")
  endif()
endfunction()

# Defines the object library fuse_engine, and builds the device modules into `folder`.
function(fuse_add_engine folder)
  find_package(hwy 1.0 CONFIG REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FUSE_FFTW REQUIRED IMPORTED_TARGET GLOBAL fftw3 fftw3f)

  set(lib "${FUSE_DIR}/lib")
  file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE "${lib}" "${lib}/formula/*" "${lib}/space/*"
       "${lib}/gpu/kernels/*")
  list(TRANSFORM kernel_files PREPEND "${lib}/" OUTPUT_VARIABLE kernel_paths)
  set(embedded "${CMAKE_BINARY_DIR}/generated/fuse_embedded_files.cpp")
  add_custom_command(OUTPUT "${embedded}"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${lib}" "-DFILES=${kernel_files}" "-DOUTPUT=${embedded}"
            -P "${FUSE_DIR}/cmake/embed.cmake"
    DEPENDS ${kernel_paths} "${FUSE_DIR}/cmake/embed.cmake" VERBATIM)

  file(GLOB sources CONFIGURE_DEPENDS "${lib}/*.cpp" "${lib}/plan/*.cpp" "${lib}/cpu/*.cpp" "${lib}/gpu/*.cpp")
  add_library(fuse_engine OBJECT ${sources} "${embedded}")
  fuse_configure(fuse_engine)
  target_include_directories(fuse_engine PUBLIC "${lib}")
  target_link_libraries(fuse_engine PRIVATE hwy::hwy PkgConfig::FUSE_FFTW OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
  # Formulas are plain products and sums, which the compiler may fuse.
  target_compile_options(fuse_engine PRIVATE -ffp-contract=fast -fno-math-errno)
  # GCC would copy any struct of more than a few vectors through memory.
  target_compile_options(fuse_engine PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
  # A tile needs vectors of a fixed size, and the newest AVX-512 extensions add nothing to it.
  # The last resort is the scalar target, since emulated vectors take far longer to compile.
  target_compile_definitions(fuse_engine PRIVATE HWY_BROKEN_EMU128=1
    "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_SCALAR)")

  # Highway's NEON target has this extension, and GCC does not give it to implicit constructors.
  # No instruction of it is used.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(fuse_engine PRIVATE -march=armv8-a+crypto)
  endif()

  find_package(OpenCL QUIET)
  find_path(FUSE_VKFFT_DIR vkFFT.h PATH_SUFFIXES vkFFT)
  if(OpenCL_FOUND AND FUSE_VKFFT_DIR)
    fuse_add_backend(opencl "${folder}" OpenCL::OpenCL)
    target_include_directories(fuse_opencl SYSTEM PRIVATE "${FUSE_VKFFT_DIR}")
  endif()
  find_package(CUDAToolkit 11.2 QUIET)
  if(TARGET CUDA::nvrtc AND TARGET CUDA::cufft AND TARGET CUDA::cuda_driver)
    fuse_add_backend(cuda "${folder}" CUDA::nvrtc CUDA::cufft CUDA::cuda_driver)
    # CMake would add the folder of the toolkit's stand-in for the driver too.
    get_filename_component(nvrtc_folder "${CUDA_nvrtc_LIBRARY}" DIRECTORY)
    set_target_properties(fuse_cuda PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                                               INSTALL_RPATH "${nvrtc_folder}")
  endif()
  fuse_find_hip()
  if(TARGET fuse_hip_api AND FUSE_VKFFT_DIR)
    fuse_add_backend(hip "${folder}" fuse_hip_api)
    target_include_directories(fuse_hip SYSTEM PRIVATE "${FUSE_VKFFT_DIR}")
    set_target_properties(fuse_hip PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endfunction()
