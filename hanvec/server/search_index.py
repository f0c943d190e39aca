"""The documents that the server searches, and their index on disk."""

from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path
from scipy import sparse

from hanvec.errors import describe, warn
from hanvec.io import digests
from hanvec.io.files import staged
from hanvec.model.folder import own_space
from hanvec.model.query import Vectors
from hanvec.model.search import Bm25, Index, read_passages
from hanvec.registry.locate import find_workspace


class Documents:
    """A file or folder, read once. Its latest index is kept, which holds numbers only and no text."""

    def __init__(self, path: Path) -> None:
        path = path.expanduser().resolve()
        # Places start at the folder's own name, so that no answer shows this machine's paths.
        self.passages = read_passages(Path(path.name), path.parent)
        workspace = find_workspace()
        store = workspace / ".work" if workspace else user_cache_path("hanvec")
        self.file = store / "search" / f"{digests.of_value(str(path))[:16]}.npz"

    def index(self, vectors: Vectors) -> Index:
        """Return the index for this model: from the disk if it is there, or else newly built and saved."""
        code = digests.of_code(["model", "text"], ["jieba", "opencc", "rjieba", "zhconv"])
        model = [own_space(vectors.model), vectors.model.info, repr(vectors.tokenizer)]
        key = digests.of_value([self.passages, model, code])
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(self.file) as saved:
            if saved["key"] == key:
                shape = len(saved["terms"]), len(self.passages)
                weights = sparse.csr_array((saved["data"], saved["indices"], saved["indptr"]), shape)
                bm25 = Bm25(vectors.tokenizer, saved["terms"], weights)
                return Index(vectors, self.passages, saved["rows"], bm25)
        print(f"Indexing {len(self.passages):,} passages", flush=True)
        index = Index.build(vectors, self.passages)
        arrays = {name: getattr(index.bm25.weights, name) for name in ("data", "indices", "indptr")}
        try:
            with staged(self.file) as draft, draft.open("wb") as file:
                np.savez(file, key=key, rows=index.rows, terms=index.bm25.terms, **arrays)
        except OSError as error:
            warn(f"the index is not kept, and will be built again at the next start: {describe(error)}")
        return index
