"""The keys of one part's instances: of its frames, its dictionaries and its codes."""

from dataclasses import dataclass, replace

from tagbag.dataset.splits import EVERYTHING
from tagbag.features.base import Features
from tagbag.features.character import Character
from tagbag.kinds import PRECOMPUTED, module_of
from tagbag.pipeline.recipe import Part
from tagbag.planning.datasets import DataSet
from tagbag.planning.store import Store, key
from tagbag.settings.words import WordsInUse
from tagbag.words.corpus import corpus_clips

# Spectra are larger than the audio, and cheap beside their codes. More than this are not kept.
KEPT_FRAME_BYTES = 150e6


@dataclass(frozen=True)
class Framing:
    key: str
    features: Features
    made_by: dict[str, str]
    kept: bool = True

    def for_one_use(self, store: Store, *user: object) -> "Framing":
        """Return frames that are deleted once ``user`` has read them.

        They have a key of their own: made again for another user, they would be newer than this
        one's results, and Snakemake would redo those.
        """
        passing = replace(self, key=key(self.features.kind, self.key, user), kept=False)
        return store.name(passing.key, passing)


@dataclass(frozen=True)
class Dictionary:
    key: str
    framing: Framing
    shards: list[str]
    folds: str | None  # the key of the folds whose training clips it learns from; None: a corpus
    settings: WordsInUse
    made_by: dict[str, str]


@dataclass(frozen=True)
class Coding:
    key: str
    framing: Framing
    dictionary: Dictionary
    folds: list[str]  # the positions of those that have a codebook
    settings: WordsInUse
    made_by: dict[str, str]


def environment_of(solver: str) -> str:
    return "reference" if solver == "reference" else "core"


def _framing(store: Store, features: Features) -> Framing:
    features = features.pinned()
    job = "read_features" if features.kind == PRECOMPUTED else "frame"
    module = module_of("features", features.kind)
    made_by = store.made_by(job, module, environment=features.environment)
    if fingerprint := features.fingerprint():
        made_by = made_by | {"outside": fingerprint}
    name = key(features.kind, features, made_by)
    return store.name(name, Framing(name, features, made_by))


def character(part: Part, data: DataSet) -> Framing | None:
    """Name the frames that tell an exported model what its clips are, where they are audio."""
    if part.features.kind == PRECOMPUTED:
        return None
    return _framing(data.store, Character.beside(part.features))


def _corpus_shards(corpus: DataSet, data: DataSet) -> tuple[list[str], float]:
    """Return the shards of the corpus's clips that serve, named by hash, and their seconds."""
    if corpus.pending or data.pending:
        return corpus.sharded([]), 0
    clips = {clip["hash"]: clip | {"name": clip["hash"]} for clip in corpus.listing}
    own = {clip["hash"] for clip in data.listing}
    chosen, seconds = corpus_clips(clips, own, corpus.collection.root)
    shards = corpus.sharded([clips[content] for content in sorted(chosen)], seconds)
    return shards, len(chosen) * min(seconds, corpus.seconds / len(corpus.listing))


def stream(
    part: Part, data: DataSet, corpus: DataSet | None, folds: list[str], seed: int, solver: str
) -> Framing | Coding:
    """Name the instances that ``part`` gives for training in ``folds`` of ``data``."""
    store, framing = data.store, _framing(data.store, part.features)
    if not part.words:
        return framing

    def frames_for(seconds: float, *user: object) -> Framing:
        small = seconds * part.features.bytes_per_second <= KEPT_FRAME_BYTES
        return framing if small else framing.for_one_use(store, *user)

    learner = part.learner or solver
    learning = WordsInUse(words=part.words.changed(share=1.0), seed=seed, solver=learner)
    made_by = store.made_by(
        "dictionary", module_of("learner", learner), environment=environment_of(learner)
    )
    shards, seconds = _corpus_shards(corpus, data) if corpus else (data.shards, data.seconds)
    folds_key, folds = (None, [EVERYTHING]) if corpus else (data.folds, folds)
    name = key("dictionary", framing.key, shards, folds_key, folds, learning, made_by)
    own_frames = frames_for(seconds, name, learning)
    dictionary = store.name(
        name, Dictionary(name, own_frames, shards, folds_key, learning, made_by)
    )

    settings = WordsInUse(words=part.words, seed=seed, solver=solver)
    made_by = store.made_by(
        "encode", module_of("lasso", solver), environment=environment_of(solver)
    )
    frames = frames_for(data.seconds, dictionary.key, settings)
    name = key("audio-words", frames.key, dictionary.key, settings, made_by)
    return store.name(name, Coding(name, frames, dictionary, folds, settings, made_by))
