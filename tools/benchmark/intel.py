"""Builds the peer on CPUs: LAMMPS's INTEL package, with Intel's compiler."""

import os
import shutil
import subprocess
from pathlib import Path

from .runs import BUILD, ROOT, BenchError, Program

FOLDER = BUILD / "peers" / "intel"
PROGRAM = Program(
    "intel", [str(FOLDER / "lmp"), "-sf", "intel", "-pk", "intel", "0", "mode", "mixed"]
)


def find_compiler() -> Path:
    if found := shutil.which("icpx"):
        return Path(found)
    prefix = BUILD / "peers" / "icpx"
    if not (prefix / "bin" / "icpx").exists():
        conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
        if not conda:
            raise BenchError("the INTEL peer needs icpx on the PATH, or micromamba to install it")
        create = [conda, "create", "-y", "-p", str(prefix), "-c", "conda-forge", "dpcpp_linux-64"]
        subprocess.run(create, check=True)
    return prefix / "bin" / "icpx"


def build() -> None:
    compiler = find_compiler()
    wide = "avx512f" in Path("/proc/cpuinfo").read_text()
    target = "-march=icelake-server -mprefer-vector-width=512" if wide else "-march=core-avx2"
    settings = {
        "CMAKE_CXX_COMPILER": compiler,
        # LAMMPS asks for the precise model in CMAKE_CXX_FLAGS or in these, and the last one counts.
        "CMAKE_TUNE_FLAGS": "",
        "CMAKE_CXX_FLAGS_RELEASE": f"-O3 -DNDEBUG -ffp-model=fast -qopenmp-simd {target}",
        "CMAKE_BUILD_RPATH": compiler.parent.parent / "lib",
        "BUILD_SHARED_LIBS": "off",
        "BUILD_OMP": "off",
        "FFT_SINGLE": "on",
        "INTEL_LRT_MODE": "none",
        "PKG_INTEL": "on",
    }
    configure = ["cmake", "-G", "Ninja", "-S", str(BUILD / "lammps" / "cmake"), "-B", str(FOLDER)]
    configure += [f"-D{name}={value}" for name, value in settings.items()]
    # The preset fills in only what is not set above.
    subprocess.run([*configure, "-C", str(ROOT / "cmake" / "lammps_preset.cmake")], check=True)
    subprocess.run(["cmake", "--build", str(FOLDER), "-j", str(os.cpu_count())], check=True)
