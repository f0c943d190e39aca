"""What a model is, in words that a newcomer can read."""

from typing import Any

from hanvec.model.folder import Model

ALGORITHMS = {
    "skipgram": "Skip-gram word2vec, which learns by predicting the words around each word.",
    "cbow": "CBOW word2vec, which learns by predicting each word from the words around it.",
    "glove": "GloVe, which is fitted to how often words occur near each other.",
    "bert": "Vectors distilled from a pretrained encoder. Only the list of words comes from the corpus.",
    "imported": "Someone else's vectors, which were scored here but not trained here.",
}
# The settings that name a user's own files.
FILES = ("tune", "segment.dictionary", "filter.stopwords")


def describe(model: Model) -> dict[str, Any]:
    """Return what the page and the card say of a model. It holds none of the model's arrays."""
    parameters, text = model.info["parameters"], model.info["text"]
    applies = {
        ALGORITHMS[parameters["algorithm"]]: True,
        "It was trained by gensim.": parameters.get("engine") == "gensim",
        "It continues from an earlier model.": parameters.get("init_from"),
        "Each word's vector is blended with one made of its characters.": parameters.get("characters"),
        "What a pretrained encoder knows is blended in.": parameters.get("encoder_weight"),
        "In a sentence's vector, rare words count for more than common ones.": "pooling" in model.arrays,
        "Its sentence vectors are tuned on your own documents or pairs.": "tuned" in model.arrays,
        "An unseen word gets a vector from its characters.": "chars" in model.arrays,
        "An unseen word has no vector.": "chars" not in model.arrays,
    }
    settings = parameters | {f"{stage}.{key}": text[stage][key] for stage in text for key in text[stage]}
    return {
        "description": " ".join(sentence for sentence in applies if applies[sentence]),
        "words": len(model.words),
        "size": model.vectors.shape[1],
        "settings": {
            key: "set, to files whose names are withheld" if key in FILES else value
            for key, value in settings.items()
            if value is not None
        },
        "losses": model.info["loss"],
        "corpus": model.info["corpus"],
    }
