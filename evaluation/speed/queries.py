"""`python -m evaluation.speed.queries MODEL`: time neighbours and analogies beside gensim's exact search."""

import time

import numpy as np
import typer
from gensim.models import KeyedVectors

import hanvec
from hanvec.errors import clean_exit


def main(model: str, queries: int = 200) -> None:
    """Print the time of a query, and the share of gensim's top ten that we find, for words drawn evenly."""
    ours = hanvec.load(model)
    theirs = KeyedVectors(ours.vector_size)
    theirs.add_vectors(ours.index_to_key, ours.vectors)
    drawn = np.random.RandomState(1).choice(np.array(ours.index_to_key, object), (queries, 3))
    neighbours, analogies = [[[a]] for a in drawn[:, 0]], [[[a, b], [c]] for a, b, c in drawn]
    for kind, asked in ("first query", neighbours[:1]), ("neighbours", neighbours), ("analogies", analogies):
        (own, found), (peer, exact) = _answer(ours, asked), _answer(theirs, asked)
        print(
            f"{kind}: {own * 1000:.1f} ms against {peer * 1000:.1f} ms, {peer / own:.1f} times as fast,"
            f" with {len(found & exact) / len(exact):.1%} of its answers"
        )


def _answer(vectors: KeyedVectors, asked: list[list[list[str]]]) -> tuple[float, set[object]]:
    """Return the seconds that a query takes, and each answer with the number of its query.

    A query is a list of positive words, and maybe one of negative words.
    """
    began = time.perf_counter()
    answers: set[object] = {
        (n, word) for n, query in enumerate(asked) for word, _ in vectors.most_similar(*query)
    }
    return (time.perf_counter() - began) / len(asked), answers


if __name__ == "__main__":
    with clean_exit():
        typer.run(main)
