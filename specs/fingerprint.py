import hashlib
from functools import cache
from pathlib import Path


@cache
def compiler_fingerprint() -> str:
    """Changes whenever the compiler or a pack does, so that no release can forget to rebuild stored tools."""
    here = Path(__file__).parent
    files = sorted([*here.glob("compiler/*.py"), *here.glob("packs/**/*.yaml")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
