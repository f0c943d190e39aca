"""What a model is, in words that a newcomer can read."""

from dataclasses import dataclass
from typing import Any

from hanvec.model.folder import Model

ALGORITHMS = {
    "skipgram": "Skip-gram word2vec, which learns by predicting the words around each word.",
    "cbow": "CBOW word2vec, which learns by predicting each word from the words around it.",
    "glove": "GloVe, which is fitted to how often words occur near each other.",
    "bert": "Vectors distilled from a pretrained encoder. Only the list of words comes from the corpus.",
    "imported": "Someone else's vectors, which were scored here but not trained here.",
}
# What a setting adds to that, when it is on.
ADDITIONS = {
    "init_from": "It continues from an earlier model.",
    "characters": "Each word's vector is blended with one made of its characters.",
    "encoder_weight": "What a pretrained encoder knows is blended in.",
}


@dataclass(frozen=True)
class About:
    """What the page and the card say of a model. It holds none of the model's arrays."""

    description: str
    words: int
    size: int
    settings: dict[str, Any]
    losses: list[float]

    @classmethod
    def of(cls, model: Model) -> "About":
        parameters = model.info["parameters"]
        sentences = [ALGORITHMS.get(parameters["algorithm"], f"Trained by {parameters['algorithm']}.")]
        if parameters.get("engine") == "gensim":
            sentences.append("It was trained by gensim.")
        sentences += [sentence for key, sentence in ADDITIONS.items() if parameters.get(key)]
        if parameters.get("pooling") == "weighted":
            sentences.append("In a sentence's vector, rare words count for more than common ones.")
        unseen = "gets a vector from its characters" if "chars" in model.arrays else "has no vector"
        sentences.append(f"An unseen word {unseen}.")
        text = model.info["text"]
        settings = parameters | {f"{stage}.{key}": text[stage][key] for stage in text for key in text[stage]}
        return cls(
            description=" ".join(sentences),
            words=len(model.words),
            size=model.vectors.shape[1],
            settings={key: value for key, value in settings.items() if value is not None},
            losses=model.info["loss"],
        )
