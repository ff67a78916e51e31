# LAMMPS's own force-style and fix-timestep tests, on FUSE's kernels. It takes every reference whose
# prerequisites name a style that FUSE has.

set(upstream "${FUSE_LAMMPS_DIR}/unittest/force-styles")
add_library(under_the_suffix OBJECT "${CMAKE_CURRENT_LIST_DIR}/test_reference.cpp")
fuse_configure(under_the_suffix)
# LAMMPS's standard, which is not the compiler's default; see fuse_match_lammps().
get_target_property(lammps_standard style_tests CXX_STANDARD)
set_target_properties(under_the_suffix PROPERTIES CXX_STANDARD ${lammps_standard})
target_include_directories(under_the_suffix SYSTEM PUBLIC "${upstream}" "${FUSE_LAMMPS_DIR}/unittest")
target_link_libraries(under_the_suffix PUBLIC style_tests)
foreach(tester pair_style bond_style angle_style dihedral_style improper_style fix_timestep)
  add_executable(fused_${tester} "${upstream}/test_${tester}.cpp")
  target_compile_options(fused_${tester} PRIVATE -O0 -w)
  target_link_libraries(fused_${tester} PRIVATE under_the_suffix)
  set_target_properties(fused_${tester} PROPERTIES BUILD_RPATH_USE_ORIGIN ON CXX_STANDARD ${lammps_standard})
endforeach()

# What the summary has to say of some references. For all others, it is that the pair kernel ran, or
# a pass with the tested fix.
macro(fuse_expect pattern)
  foreach(reference ${ARGN})
    set(expected_${reference} "${pattern}")
  endforeach()
endmacro()
macro(fuse_expect_kernel name)
  fuse_expect("kernel: ${name} ran [345] times" ${ARGN})
endmacro()
fuse_expect_kernel(bond_harmonic bond-harmonic)
fuse_expect_kernel(bond_fene bond-fene)
fuse_expect_kernel(angle_harmonic angle-harmonic)
fuse_expect_kernel(angle_charmm angle-charmm)
fuse_expect_kernel(angle_cosine angle-cosine)
fuse_expect_kernel(pair_14 dihedral-charmm)
fuse_expect_kernel(torsion_powers dihedral-opls dihedral-multi_harmonic improper-cvff)
fuse_expect_kernel(torsion_wave dihedral-harmonic dihedral-fourier dihedral-hybrid)
fuse_expect_kernel(torsion_harmonic improper-harmonic)
# A stock style beside the tested one leaves the atoms in LAMMPS's arrays.
fuse_expect("held back: [a-z]+ style [a-z/]+ is stock code" bond-hybrid angle-hybrid improper-hybrid
            dihedral-charmmfsw)
fuse_expect_kernel(pppm fix-timestep-adapt_coul)
fuse_expect_kernel(shake_2 fix-timestep-shake_bond)
fuse_expect_kernel("(settle|shake_triangle)" fix-timestep-shake_angle)
fuse_expect("pass: forces, all: " fix-timestep-deform_noremap)
fuse_expect("pass: forces, move: " fix-timestep-recenter-coords fix-timestep-recenter-init
            fix-timestep-recenter-null)
fuse_expect("ran 0 times in mixed and 5 in double" atomic-pair-table_lookup)
# The manual leaves these keywords to the stock code.
fuse_expect("stock [^\n]*, because" atomic-pair-table_bitmap kspace-pppm_ad kspace-pppm_tip4p_ad
            fix-timestep-addforce_variable fix-timestep-setforce_region_block
            fix-timestep-setforce_region_sphere fix-timestep-setforce_variable
            fix-timestep-spring_self_atom)
fuse_expect("hybrid/molecular is stock code" mol-pair-hybrid_molecular
            mol-pair-hybrid_molecular_lj_morse)

# The lines of prerequisites that name our styles, such as "pair lj/cut".
function(fuse_find_prerequisites result)
  file(GLOB_RECURSE headers "${FUSE_DIR}/src/*.h")
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" lines REGEX "^[A-Za-z]+Style\\([^,]+/fuse,")
    string(REGEX MATCHALL "[A-Za-z]+Style\\([^,]+/fuse" lines "${lines}")
    list(TRANSFORM lines REPLACE "Style\\((.+)/fuse" " \\1")
    list(APPEND all ${lines})
  endforeach()
  list(JOIN all "|" all)
  string(TOLOWER "^ +(${all}) *$" ${result})
  set(${result} "${${result}}" PARENT_SCOPE)
endfunction()

# Each test's name is `prefix`, the device, the precision and the reference.
function(fuse_test_references prefix)
  fuse_find_prerequisites(ours)
  file(GLOB files "${upstream}/tests/*.yaml")
  list(FILTER files INCLUDE REGEX "/([a-z]+-pair|kspace|bond|angle|dihedral|improper|fix-timestep)-[^/]*$")
  # These have stock's random numbers. test_dpd.cpp stands in for them.
  list(FILTER files EXCLUDE REGEX "mol-pair-dpd[^/]*$|langevin[^/]*$")
  # 4Jul2026's own tester cannot load this one.
  list(FILTER files EXCLUDE REGEX "ilves_angle[^/]*$")
  foreach(file IN LISTS files)
    file(STRINGS "${file}" named REGEX "${ours}")
    if(NOT named)
      continue()
    endif()
    get_filename_component(reference "${file}" NAME_WLE)
    string(REGEX MATCH "^[a-z]+" kind ${reference})
    if(kind STREQUAL fix)
      set(tester fix_timestep)
    elseif(TARGET fused_${kind}_style)
      set(tester ${kind}_style)
    else()
      set(tester pair_style)
    endif()
    if(DEFINED expected_${reference})
      # It is listed above.
    elseif(kind STREQUAL fix)
      fuse_expect("pass: [^\n]*test: " ${reference})
    elseif(kind STREQUAL kspace AND named MATCHES kspace)
      fuse_expect_kernel(pppm ${reference})
    elseif(kind STREQUAL kspace)
      # These name our style only for its parameters.
      fuse_expect("pair_modify compute is no" ${reference})
    elseif(NOT named MATCHES "${kind} |pair ")
      fuse_expect("kspace_modify compute is no" ${reference})
    endif()

    foreach(device IN LISTS ARGN)
      foreach(precision mixed double)
        # The testers bound the relative error of each number. That cannot hold for references with
        # Coulomb tables, nor in float for aveforce's sum, in which forces of 100 cancel to 0.02.
        set(filter Fuse.*:*.plain:*.extract)
        if("${reference} ${precision}" MATCHES "(coul|tip4p)_table |adapt_coul |aveforce_[a-z]+ mixed")
          set(filter Fuse.*)
        endif()
        set(way ${prefix}${device}_${precision})
        file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${way}")
        fuse_test(${way}_${reference} LABEL ${device}
                  ENV "FUSE_OPTIONS=device ${device} precision ${precision} tune off"
                      "FUSE_TEST_SUMMARY=${expected_${reference}}"
                      "LAMMPS_POTENTIALS=${FUSE_LAMMPS_DIR}/potentials"
                  COMMAND fused_${tester} "${file}" --gtest_filter=${filter})
        set_tests_properties(${way}_${reference} PROPERTIES
                             WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${way}")
        if(device STREQUAL opencl AND (precision STREQUAL mixed OR kind MATCHES "fix|kspace"))
          fuse_mark_long(${way}_${reference})
        endif()
      endforeach()
    endforeach()
  endforeach()
endfunction()
