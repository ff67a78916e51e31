"""Sphinx's settings: sphinx-build -W doc build/manual"""

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Text
from sphinx.highlighting import lexers

project = "FUSE"
html_show_copyright = False


class InputLexer(RegexLexer):
    tokens = {"root": [(r"#.*", Comment), (r"^\w+", Keyword), (r"[^#\s]+|\s", Text)]}  # noqa: RUF012


lexers["LAMMPS"] = InputLexer()
