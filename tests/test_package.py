"""The package as a whole: its imports, its requirements and its wheel."""

import ast
import configparser
import re
import shutil
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "sensetag"
SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg", "utf-8")
REQUIREMENTS = [
    *SETUP["options"]["install_requires"].split(),
    *(
        requirement
        for extra, requirements in SETUP["options.extras_require"].items()
        for requirement in requirements.split()
        if extra != "dev"
    ),
]


def normalised(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_libraries():
    for source in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


# Each part may import those before it. The others, such as `vectorizer`, may import any.
LAYERS = [
    "core",
    "corpora",
    "wordspace",
    "tagger",
    "similarity",
    "analysis",
    "reports",
    "pipeline",
    "cli",
]


def own_imports():
    """Return each module with the package's modules that it imports, wherever it does so."""
    sources = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in PACKAGE.glob("*/**/*.py")
    }
    imports = {module: set() for module in sources}
    for module, path in sources.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            for alias in node.names if isinstance(node, ast.ImportFrom) else ():
                submodule = f"{node.module}.{alias.name}"
                imports[module].add(submodule if submodule in sources else node.module)
    return {module: imported & sources.keys() for module, imported in imports.items()}


def test_imports_go_one_way():
    imports = own_imports()
    rank = {module: part for module in imports if (part := module.split(".")[1]) in LAYERS}
    assert not [
        (module, imported)
        for module in rank
        for imported in imports[module] & rank.keys()
        if LAYERS.index(rank[imported]) > LAYERS.index(rank[module])
    ]
    # This raises an error that names any cycle.
    assert list(TopologicalSorter(imports).static_order())


def test_every_imported_library_is_declared():
    declared = set(map(normalised, REQUIREMENTS)) | {"distributed"}  # As dask[distributed].
    libraries = set(imported_libraries()) - sys.stdlib_module_names - {"sensetag"}
    # Only an installed library's distribution is known, and an extra may be missing.
    providers = {
        name: found for name, found in packages_distributions().items() if name in libraries
    }
    assert "numpy" in providers
    assert not {
        name for name, found in providers.items() if declared.isdisjoint(map(normalised, found))
    }


def test_every_requirement_has_a_lower_bound():
    assert not [requirement for requirement in REQUIREMENTS if ">=" not in requirement]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A wheel built from a copy, so that the build leaves nothing in the checkout."""
    source = tmp_path_factory.mktemp("source")
    for folder in ("sensetag", "licences"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, source / folder, ignore=ignored)
    for name in ("setup.cfg", "pyproject.toml", "README.md", "NOTICE.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    script = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", script], cwd=source, check=True, capture_output=True)
    (path,) = source.glob("dist/*.whl")
    return path


def names_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return set(archive.namelist())


def test_the_wheel_has_every_file_of_the_package_and_is_under_100_mb(wheel):
    paths = (path for path in PACKAGE.rglob("[!.]*") if "__pycache__" not in path.parts)
    files = filter(Path.is_file, paths)
    packed = {name for name in names_in(wheel) if ".dist-info/" not in name}
    assert packed == {path.relative_to(ROOT).as_posix() for path in files}
    assert wheel.stat().st_size < 100_000_000


def test_the_wheel_has_every_licence_text_that_the_notice_links(wheel):
    folder = ".dist-info/licenses/"
    shipped = {name.partition(folder)[2] for name in names_in(wheel) if folder in name}
    links = re.findall(r"\]\((?!http)([^)]+)\)", (ROOT / "NOTICE.md").read_text("utf-8"))
    assert shipped == {"NOTICE.md", *links}


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("WordNet-3.0", "WordNet 3.0 Copyright 2006 by Princeton University."),
        ("SemCor-3.0", "WordNet 1.6 Copyright 1997 by Princeton University."),
    ],
)
def test_princetons_notices_have_their_disclaimers(name, notice):
    text = (ROOT / f"licences/{name}.txt").read_text("utf-8")
    assert notice in text
    assert 'THIS SOFTWARE AND DATABASE IS PROVIDED "AS IS"' in text


def test_the_notice_gives_the_sources_of_every_built_in_model():
    notice = (ROOT / "NOTICE.md").read_text("utf-8")
    names = [manifest.parent.name for manifest in PACKAGE.glob("builtin/*/manifest.json")]
    assert "en" in names
    assert not [name for name in names if f"`{name}`" not in notice]
