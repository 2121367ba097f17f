"""Sphinx's settings for the site. docs/site/build runs it on a copy of the tree, to which it adds the reference."""

import fnmatch
import re
import subprocess
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments.lexers.c_cpp import CppLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.domains.c import CDomain
from sphinx.domains.cpp import CPPDomain
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

warn = logging.getLogger(__name__).warning

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "kernel/lafem"
PACKAGE = ROOT / "bindings/python/lafem"
PUBLIC_HEADERS = ["lafem.hpp", "mpi.hpp", "fused.hpp", "quad.hpp", "eigen.hpp"]

# The pages of the C++ reference. A header goes where it matches first.
TOPICS = {
    "Contexts, numbers and errors": "runtime/context* runtime/* scalar/[ef]* scalar/half* util/*",
    "Vectors and filters": "container/dense_vector* container/*_vector* container/index* container/filter* */fused.hpp",
    "Sparse matrices": "*/linear_operator* */sparse_matrix_csr* container/sparse/sparse* container/sparse/*",
    "Dense matrices": "container/dense_matrix* arch/dense/* container/*",
    "Quadruple precision": "*quad*",
    "Preconditioners": "precond/parts* multigrid/* coupled/* driver/chosen_part* precond/*",
    "Solvers": "driver/solver* solver/* driver/* analysis/* eigen/* gallery/*",
    "Distributed containers": "global/comm* global/partition* global/global_matrix* global/*",
    "Reading and writing": "io/matrix* io/*",
    "Eigen's interface": "eigen.hpp",
}

# Classes in `detail` whose members users reach through a public name.
INHERITED = {"container/factorization.hpp": "Factorization", "scalar/half.hpp": "float16::Float16"}

# These kinds of names are left out of a page's table of contents.
SMALL_NAMES = ("enumerator", "member", "var", "attribute")

project = html_title = "lafem"
extensions = ["myst_parser", "breathe", "autoapi.extension"]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "reference/**"]
myst_heading_anchors = 4
smartquotes = False
default_role = "code"
html_theme = "furo"
html_show_copyright = html_copy_source = html_use_index = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]
toc_object_entries_show_parents = "hide"

breathe_projects = {name: str(ROOT.parent / f"xml-{name}") for name in ("cpp", "inherited", "c")}
breathe_default_project = "cpp"
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False
breathe_default_members = ("members", "undoc-members")

autoapi_dirs = [str(PACKAGE)]
autoapi_root = "reference/python"
autoapi_add_toctree_entry = False
autoapi_options = ["members", "undoc-members", "imported-members", "show-inheritance"]
autoapi_python_class_content = "both"

# AutoAPI cannot follow some private imports, and each C++ header opens the namespace anew.
suppress_warnings = ["autoapi.python_import_resolution", "duplicate_declaration.cpp"]


def public_headers() -> list[str]:
    """The headers that the public ones bring in, and that open a namespace outside `detail`."""
    headers = list(PUBLIC_HEADERS)
    for header in headers:
        for name in re.findall(r"#include <lafem/(.+)>", (SOURCES / header).read_text()):
            name += "" if (SOURCES / name).exists() else ".in"
            if name not in headers:
                headers.append(name)
    headers = [h for h in headers if not h.startswith("container/any_")]  # they only declare classes ahead
    return sorted(
        h for h in headers if re.search(r"^namespace lafem(?!::detail)", (SOURCES / h).read_text(), re.MULTILINE)
    )


def run_doxygen(name: str, headers: list[str], more: str = "") -> None:
    """It runs in a folder from which it cannot follow includes, since it misreads some internal headers."""
    inputs = " ".join(headers)
    settings = (
        f'@INCLUDE = ../../docs/site/Doxyfile\nINPUT = {inputs}\nXML_OUTPUT = "{breathe_projects[name]}"\n{more}\n'
    )
    subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=SOURCES, check=True)


def opening_comment(header: str) -> str:
    comment = re.findall(r"\A(?://.*\n)*(?:/\*[\s\S]*?\*/)?", (SOURCES / header).read_text())[0]
    return re.sub(r"^(//|/\*| \*) ?| \*/$", "", comment, flags=re.MULTILINE)


def directive(name: str, argument: str, *lines: str) -> str:
    return "\n".join([f"\n```{{{name}}} {argument}", *lines, "```\n"])


def cpp_pages() -> dict[str, str]:
    """One page for each topic, with a section for each header."""
    headers = public_headers()
    run_doxygen("cpp", headers)
    run_doxygen("inherited", list(INHERITED), "EXCLUDE_SYMBOLS =")
    pages = {}
    for title, patterns in TOPICS.items():
        text = f"# C++: {title}\n"
        for pattern in patterns.split():
            for header in fnmatch.filter(headers, pattern):
                headers.remove(header)
                text += f"\n## {header.removesuffix('.in')}\n\n{opening_comment(header)}"
                text += directive("doxygenfile", Path(header).name)
                if header in INHERITED:
                    text += directive("doxygenclass", f"lafem::detail::{INHERITED[header]}", ":project: inherited")
        pages["cpp/" + re.sub(r"\W+", "-", title.lower())] = text
    if headers:
        raise ValueError(f"no entry of TOPICS takes {headers}")
    contents = directive("toctree", "", ":maxdepth: 1", *pages)
    return pages | {"cpp": f"# C++ reference\n\n{opening_comment('lafem.hpp')}{contents}"}


def c_page() -> str:
    """lafem.h is cut at its comments `/* ---- Title. Text ---- */`, and each piece is a section."""
    code = re.sub(r"^(#if.*|#endif|})$", "", (SOURCES / "c_api/lafem.h").read_text(), flags=re.MULTILINE)
    text = f"# C reference\n\n{opening_comment('c_api/lafem.h')}\n"
    for number, piece in enumerate(code.split("/* ---- ")[1:]):
        heading, declarations = re.split(r"---- \*/", piece)
        title, _, remark = re.sub(r"\n \*", "", heading).partition(". ")
        (SOURCES / f"c_api/piece{number}.h").write_text(declarations)
        text += f"\n## {title}\n\n{remark}" + directive("doxygenfile", f"piece{number}.h", ":project: c")
    run_doxygen("c", ["c_api"], "FILE_PATTERNS = piece*.h")
    return text


def with_contents(readme: str) -> str:
    """The manual's pages come in the order of the README's last links to them, and then those without one."""
    pages = sorted(str(page.relative_to(ROOT)) for page in [*ROOT.glob("docs/*.md"), ROOT / "CONTRIBUTING.md"])
    pages.sort(key=lambda page: readme.rfind(f"({page})") % len(readme))
    reference = ["C++ <reference/cpp>", "C <reference/c>", "Python <reference/python/lafem/index>"]
    for caption, entries in {"Manual": pages, "Reference": reference}.items():
        readme += directive("toctree", "", ":hidden:", f":caption: {caption}", *entries)
    return readme


def name_of(entry: addnodes.desc) -> str:
    *_template_parameters, name = next(entry.findall(addnodes.desc_signature)).findall(addnodes.desc_name)
    return name.astext()


def has_comment(entry: addnodes.desc) -> bool:
    paragraphs = [part.astext() for part in entry.children[-1].children if isinstance(part, nodes.paragraph)]
    return any(text.strip() and not text.startswith(("Bases:", "Subclassed by", "Values:")) for text in paragraphs)


def require_comments(app: Sphinx, page: nodes.document) -> None:
    """Warns of each name without a comment. An overload, an assignment or a destructor may share the one above it."""
    for section in page.findall(nodes.section):
        if section.children[0].astext().endswith(".hpp") and not list(section.findall(addnodes.desc)):
            warn("Doxygen found no name in %s", section.children[0].astext())
    for entry in list(page.findall(addnodes.desc)):
        name, declaration = name_of(entry), entry.children[0].astext().strip()
        is_namespace = declaration.startswith("namespace")
        entry["no-contents-entry"] = is_namespace or "anonymous" in name or entry["objtype"] in SMALL_NAMES
        if is_namespace or has_comment(entry):
            continue
        earlier = entry.parent.children[: entry.parent.index(entry)]
        above = next((other for other in reversed(earlier) if isinstance(other, addnodes.desc)), None)
        if above and (name in (name_of(above), "operator=") or name[0] == "~"):
            signature = next(entry.findall(addnodes.desc_signature))
            signature["_toc_name"] = ""
            above.insert(len(above) - 1, signature)
            entry.parent.remove(entry)
        else:
            warn("no comment on %s", declaration, location=app.env.docname)


def require_python_names(app: Sphinx, env: BuildEnvironment) -> None:
    """AutoAPI leaves out a name whose import it cannot follow."""
    found = env.domains.python_domain.objects
    for name in re.findall(r'^    "(\w+)",$', (PACKAGE / "__init__.py").read_text(), re.MULTILINE):
        if f"lafem.{name}" not in found:
            warn("lafem.%s is missing from the reference", name)


def hide_parameters(domain: Any) -> None:
    """Spares the search a result for each parameter of each function."""
    get_objects = domain.get_objects
    domain.get_objects = lambda self: [item for item in get_objects(self) if not item[2].endswith("Param")]


def escape_bars(app: Sphinx, what: str, name: str, item: object, options: object, lines: list[str]) -> None:
    """In a docstring |x| is a norm, which reStructuredText would take for a substitution."""
    lines[:] = [line.replace("|", r"\|") for line in lines]


def setup(app: Sphinx) -> None:
    (ROOT / "reference/cpp").mkdir(parents=True)
    for name, text in (cpp_pages() | {"c": c_page()}).items():
        (ROOT / f"reference/{name}.md").write_text(text)
    (ROOT / "README.md").write_text(with_contents((ROOT / "README.md").read_text()))
    app.connect("doctree-read", require_comments, priority=400)
    app.add_lexer("cxx", CppLexer)  # the samples that the tests do not compile
    hide_parameters(CDomain)
    hide_parameters(CPPDomain)
    app.connect("env-check-consistency", require_python_names)
    app.connect("autodoc-process-docstring", escape_bars)
