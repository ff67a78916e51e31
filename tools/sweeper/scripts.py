"""Rewrites LAMMPS input scripts, so that they are short and print all digits."""

import re
from dataclasses import dataclass

WORD = r"(?:\$\(.*?\)(?=\s|$)|\S+)"
EXACT_THERMO = "thermo_modify line one format none format float %.15g"
# The words ahead of the seed of each style whose noise is not stock's under FUSE.
SEEDS = (
    rf"fix\s+\S+\s+\S+\s+langevin(?:\s+{WORD}){{3}}",
    rf"pair_style\b.*?\sdpd(?:\s+{WORD}){{2}}",
    rf"pair_style\b.*?\sdpd/tstat(?:\s+{WORD}){{3}}",
)


@dataclass(frozen=True)
class Changes:
    steps: int
    # For inputs that use averages over more steps than are left.
    short_averages: bool = False
    # A twin of a stock run has its atoms moved by this part of their spacing.
    shake: float = 0.0
    seed: int = 0
    new_noise: bool = False


def at_most(word: str, limit: int) -> int:
    return min(int(word), limit) if word.isdigit() else limit


def preamble(line: str, changes: Changes) -> list[str]:
    if not changes.shake or re.search(r"\bpre\s+no", line):
        return [EXACT_THERMO]
    # Only upwards, since a lattice has atoms right on its lower walls.
    size = f"$({changes.shake}*(vol/(atoms+1))^(1/extract_setting(dimension)))"
    lines = [
        EXACT_THERMO,
        f"variable shaken_x atom {size}*(1+sin({changes.seed}*id))",
        f"variable shaken_y atom {size}*(1+cos({changes.seed}*id))",
        "displace_atoms all move v_shaken_x v_shaken_y 0 units box",
        f"variable shaken_vx atom vx*(1+{changes.shake}*sin({changes.seed}*id))",
        "velocity all set v_shaken_vx NULL NULL units box",
    ]
    # Rounded coefficients act on all pairs alike, as a strain does.
    scale = 1 + 0.1 * changes.shake
    return lines + [f"change_box all x scale {scale} y scale {scale} remap"] * (changes.seed % 2)


def rewrite_line(line: str, changes: Changes) -> list[str]:
    if found := re.match(rf"(run|prd|tad|hyper)\s+({WORD})(.*)", line):
        rest = re.sub(rf"\supto\b|\s(start|stop)\s+{WORD}", "", found[3])
        return [*preamble(line, changes), f"{found[1]} {at_most(found[2], changes.steps)}{rest}"]
    if found := re.match(rf"(minimize\s+{WORD}\s+{WORD})\s+({WORD})(.*)", line):
        iterations = at_most(found[2], changes.steps // 2)
        return [*preamble(line, changes), f"{found[1]} {iterations}{found[3]}"]
    if found := re.match(rf"(variable\s+\S+\s+loop)\s+({WORD})\s*(pad)?\s*(#.*)?$", line):
        return [f"{found[1]} {at_most(found[2], 3)} {found[3] or ''}"]
    if re.match(r"rerun\s", line):
        return [EXACT_THERMO, line]
    if changes.short_averages:
        line = re.sub(rf"^(fix\s+\S+\s+\S+\s+ave/(?!corr)\S+)(\s+{WORD}){{3}}", r"\1 10 1 10", line)
        line = re.sub(rf"(\save/correlate)(\s+{WORD}){{3}}", r"\1 5 2 10", line)
        line = re.sub(r'^print\s+("[^"]+"|\S+)$', "", line)
    for ahead in SEEDS if changes.new_noise else ():
        line = re.sub(rf"({ahead})\s+(\$\(.*?\)|[^\s\"']+)", rf"\1 {changes.seed}", line)
    # FUSE computes each Coulomb pair, and the tables of stock are off by 1e-6.
    if re.match(r"pair_(style|modify)\s.*(/long|\btable\s+\d+\s*$)", line):
        return [line, "pair_modify table 0"]
    return [line]


def rewrite(text: str, changes: Changes) -> str:
    lines = re.sub(r"&[ \t]*\n", " ", text).splitlines()
    return "".join(f"{new}\n" for line in lines for new in rewrite_line(line.strip(), changes))


def included(text: str) -> list[str]:
    return re.findall(r"^\s*(?:include|jump)\s+(\S+)", text, re.MULTILINE)
