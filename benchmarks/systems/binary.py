"""Writes matrices in forms that load at the speed of memory: checkpoints for lafem, and NumPy's files for the peers."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from system import Matrix

TYPE_CODES = {"float64": 3, "complex128": 5, "int32": 32, "int64": 33}
BYTES_PER_CHECKSUM = 4 << 20


def write_arrays(stem: Path, a: Matrix) -> None:
    """`worker.read_rows` reads them."""
    np.save(f"{stem}.offsets.npy", a.indptr.astype(np.int32, copy=False))
    np.save(f"{stem}.columns.npy", a.indices.astype(np.int32, copy=False))
    np.save(f"{stem}.values.npy", a.data)


def write_checkpoint(file: Path, item: Matrix | NDArray[Any]) -> Path:
    """One sparse matrix or vector, in version 1 of the format that docs/files.md describes."""
    arrays: list[NDArray[Any]]
    if isinstance(item, np.ndarray):
        kind, shape, arrays = b"vector", (item.size, 1), [item]
    else:
        kind, shape, arrays = b"csr", item.shape, [item.indptr, item.indices.astype(np.int32, copy=False), item.data]
    header = b"\x89LAFEM\r\n" + struct.pack("<I", 1)
    table = struct.pack("<IB1sB", 1, 1, b"a", len(kind)) + kind
    table += struct.pack("<BI2qI", TYPE_CODES[arrays[-1].dtype.name], 2, *shape, len(arrays))
    with open(file, "wb") as out:
        out.write(header + struct.pack("<I", zlib.crc32(header)))
        for array in arrays:
            data = np.ascontiguousarray(array).view(np.uint8).data
            out.write(data)
            table += struct.pack("<Bq", TYPE_CODES[array.dtype.name], array.size)
            for start in range(0, len(data), BYTES_PER_CHECKSUM):
                table += struct.pack("<I", zlib.crc32(data[start : start + BYTES_PER_CHECKSUM]))
        table += struct.pack("<q", out.tell())
        out.write(table + struct.pack("<I", zlib.crc32(table)) + b"LAFEMEND")
    return file
