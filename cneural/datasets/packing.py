"""gzip and its checksum: from isal, which is faster, wherever it can be installed."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # isal copies the standard library's interface
    import gzip
    import zlib
else:
    try:
        from isal import igzip as gzip
        from isal import isal_zlib as zlib
    except ImportError:  # it has no wheel for Windows on ARM
        import gzip
        import zlib

crc32, open_gzip = zlib.crc32, gzip.open
GZIP_ERRORS = (gzip.BadGzipFile, zlib.error)
