"""Names the system libraries that are missing, with the line that installs them."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).parent

# The Debian and Ubuntu packages that bring each library, whatever its version.
_DEBIAN_PACKAGES = {
    "libfmt": "libfmt-dev",
    "libgomp": "libgomp1",
    "libmetis": "libmetis-dev",
    "libmpi": "libopenmpi-dev",
    "libmuparser": "libmuparser-dev",
    "libopenblas": "libopenblas-openmp-dev",
    "libz": "zlib1g",
}


def advice_on(binary: Path) -> str:
    """What to install so that the binary loads; nothing if no library is missing."""
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=False).stdout
    missing = sorted(set(re.findall(r"(\S+) => not found", listing)))
    if not missing:
        return ""
    stems = [name.split(".so")[0] for name in missing]
    advice = [f"these system libraries are missing: {', '.join(missing)}"]
    if packages := [_DEBIAN_PACKAGES[stem] for stem in stems if stem in _DEBIAN_PACKAGES]:
        advice.append(f"on Debian or Ubuntu, run: sudo apt-get install {' '.join(packages)}")
    return "; ".join(advice)


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if error.path and (advice := advice_on(Path(error.path))):
            raise ImportError(f"lafem cannot start: {advice}") from error
        raise
