"""Threads, signals, progress, ranks, and the package as a whole."""

import inspect
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lafem
import numpy as np
import pytest
import scipy.sparse as sp
from conftest import error, grid

ROOT = Path(__file__).parents[2]


def endless_solve():
    """CG needs as many iterations as a chain has unknowns, which here takes hours."""
    n = 3_000_000
    chain = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n), format="csr")
    solver = lafem.Solver(chain, solver="cg", precond="none", precision="double", max_iter=n)
    return lambda: solver.solve(np.ones(n))


def test_another_thread_runs_and_its_ctrl_c_ends_the_solve():
    solve = endless_solve()
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solve()


def test_threads_take_turns_at_a_solver_and_at_a_part():
    A = grid(60)
    part = lafem.preconditioner(A, precond="amg")
    solvers = [lafem.Solver(A, precond=part) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda k: solvers[k % 2].solve(A @ np.full(3600, k + 1.0)).x, range(16)))
    assert all(error(x, np.full(3600, k + 1.0)) < 3600 * 1e-8 for k, x in enumerate(results))


def test_progress_and_plot(capsys):
    pytest.importorskip("tqdm")
    pytest.importorskip("matplotlib").use("agg")
    A, b, seen = grid(20), np.ones(400), []
    result = lafem.solve(A, b, precond="jacobi", progress=lambda *step: seen.append(step) or "ignored")
    assert seen == list(enumerate(result.history))[1:]
    lafem.solve(A, b, precond="jacobi", progress=True)
    assert f"iteration {result.iterations}, residual" in capsys.readouterr().err
    axes = result.plot()
    assert axes.get_yscale() == "log" and np.array_equal(axes.lines[0].get_ydata(), result.history)


@pytest.mark.parametrize("ranks", [1, 3])
def test_on_ranks(ranks):
    pytest.importorskip("mpi4py")
    if not shutil.which("mpiexec"):
        pytest.skip("there is no mpiexec")
    subprocess.run(
        ["mpiexec", "-n", str(ranks), sys.executable, "-m", "mpi4py", Path(__file__).with_name("on_ranks.py")],
        check=True,
        timeout=120,
    )


def test_a_missing_library_is_named_with_its_package(tmp_path):
    """The library's copy asks for an OpenBLAS that does not exist. It has another name, because the module's RPATH may
    come before LD_LIBRARY_PATH."""
    listing = subprocess.run(["ldd", lafem._core.__file__], capture_output=True, text=True, check=True).stdout
    name, _, path = next(line.split()[:3] for line in listing.splitlines() if "liblafem" in line)
    new_name = name.replace("lafem", "LAFEM")
    (tmp_path / new_name).write_bytes(Path(path).read_bytes().replace(b"libopenblas.so.0", b"libopenblas.so.X"))
    package = shutil.copytree(Path(lafem.__file__).parent, tmp_path / "lafem")
    module = package / Path(lafem._core.__file__).name
    module.write_bytes(module.read_bytes().replace(name.encode(), new_name.encode()))
    environment = os.environ | {
        "LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}",
        "PYTHONPATH": str(tmp_path),
    }
    outcome = subprocess.run(
        [sys.executable, "-c", "import lafem"], env=environment, capture_output=True, text=True, check=False
    )
    assert (
        "missing: libopenblas.so.X; on Debian or Ubuntu, run: sudo apt-get install libopenblas-openmp-dev"
        in outcome.stderr
    )


def test_every_public_name_has_a_docstring():
    public = [getattr(module, name) for module in (lafem, lafem.precond) for name in module.__all__]
    members = [
        member
        for each in public
        if inspect.isclass(each)
        for name, member in vars(each).items()
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property | classmethod))
    ]
    assert len(members) > 20 and [each for each in public + members if not each.__doc__] == []


@pytest.mark.parametrize(
    "script", [ROOT / "applications/examples/with_scikit_fem.py", ROOT / "../shared/contract/first_script.py"]
)
def test_script(script):
    if not script.exists():
        pytest.skip(f"{script} is absent")
    if "scikit_fem" in script.name:
        pytest.importorskip("skfem")
    subprocess.run([sys.executable, script], check=True)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/recipes.md"])
def test_the_manuals_samples(page, tmp_path, monkeypatch):
    """A page's samples run one after the other, as far as the libraries that they import are installed."""
    monkeypatch.chdir(tmp_path)
    samples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert samples
    names = {}
    for sample in samples:
        for library in re.findall(r"^import (\w+)", sample, re.MULTILINE):
            pytest.importorskip(library)
        exec(sample, names)  # noqa: S102 (the manual is ours)
