"""The manual's lists of styles and keywords, against the code."""

import re
import tempfile
import unittest

from test_programs import LAMMPS, MELT, ROOT, lmp


def page(name):
    return (ROOT / "doc" / f"{name}.rst").read_text()


def styles_table():
    rows = re.findall(r"^   \* - (.*\n(?:     .*\n)*)", page("fuse_styles"), re.MULTILINE)
    return [[" ".join(cell.split()) for cell in re.split(r"\n     -", row)] for row in rows[1:]]


def stock_fixes(file, word_list):
    """The styles of the classes in one of the audit's lists."""
    source = (ROOT / "src" / file).read_text()
    classes = re.findall(r"Fix\w+", source.split(f"FuseWords {word_list}(")[1].split(";")[0])
    headers = "".join(path.read_text() for path in (LAMMPS / "src").rglob("fix_*.h"))
    return {re.search(rf"FixStyle\(([^,]+), ?{name}\)", headers)[1] for name in classes}


class Manual(unittest.TestCase):
    def test_table_has_exactly_the_registered_styles(self):
        with tempfile.NamedTemporaryFile("w", suffix=".in") as script:
            script.write("info styles all\n")
            script.flush()
            listing = lmp("-in", script.name).stdout
        registered = {
            (kind.lower(), name.removesuffix("/fuse"))
            for kind, names in re.findall(r"^(\w+) styles:\n\n((?:.+\n)+)", listing, re.MULTILINE)
            for name in names.split()
            if name.endswith("/fuse") and kind not in ("Command", "Integrate")
        }
        listed = {(row[0], name) for row in styles_table() for name in row[1].split(", ")}
        self.assertEqual(listed, registered)

    def test_pages_of_commands_name_those_styles(self):
        pages = {"pair": "pair_fuse", "kspace": "kspace_fuse", "fix": "fix_fuse"}
        for kind, names, *_ in styles_table():
            text = page(pages.get(kind, "fix_fuse" if kind == "compute" else "bonded_fuse"))
            for name in set(names.split(", ")) - {"sph/iad"}:
                self.assertRegex(text, rf"(?<![\w/]){name}(/fuse)?(?![\w/])")

    def test_modes_name_the_audited_fixes(self):
        sections = re.split(r'\n"+\n', page("fuse_modes"))
        resident, synced = (set(re.findall(r"\*([a-z0-9/]+)\*", text)) for text in sections[1:3])
        self.assertEqual(resident - {"dt/reset", "shake"}, stock_fixes("fuse_needs.cpp", "READERS"))
        self.assertEqual(synced, stock_fixes("fuse_audit.cpp", "AUDITED"))

    def test_fuse_command_has_every_keyword_and_value(self):
        def offered(words):
            output = lmp("-in", MELT, FUSE_OPTIONS=words).stdout
            return set(re.search(r"are: (.*) \(", output)[1].split())

        syntax = dict(re.findall(r"\*(\w+)\* value = (.*)", page("fuse")))
        self.assertEqual(set(syntax), offered("unknown word"))
        for keyword in set(syntax) - {"check"}:
            values = set(syntax[keyword].replace("*", "").split(" or "))
            self.assertEqual(values, offered(f"{keyword} unknown"), keyword)


if __name__ == "__main__":
    unittest.main()
