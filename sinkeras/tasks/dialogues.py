"""Dialogue acts, and any other tagging of the sentences of conversations."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sinkeras.backend import FIXED_SHAPES
from sinkeras.datasets.files import locate
from sinkeras.models import DialogueNetwork, PlusDialogueNetwork
from sinkeras.tasks.explanation import Explanation, explain
from sinkeras.tasks.labels import Labels
from sinkeras.tasks.task import Task
from sinkeras.text.packing import Dialogues
from sinkeras.text.sentences import Sentences
from sinkeras.text.vocabulary import Vocabulary

State = list[np.ndarray]
_PIECE = 32  # Sentences.


class DialogueActTagger(Task):
    """Tags each sentence of a dialogue, from it and the sentences before it.

    A table has the columns `dialogue`, `text` and `label`. A dialogue's rows are in
    spoken order, and may lie between those of others. The models are `"sin-plus"`,
    which also reads a column `speaker` if there is one, and `"lstm"`, `"sin"`,
    `"sin-conv"`, `"sin-ld"` and `"sin-conv-ld"` of section 4.2 in Liu et al. (2016).
    See `Task` for the arguments.

    Example:
        ```python
        conversation = DialogueActTagger().fit("dialogues.csv").start()
        conversation.add("Do you have a cat?")
        tag, score = conversation.add("Yeah.")
        ```
    """

    NAME, NETWORK, UNITS = "dialogues", DialogueNetwork, "dialogues"
    TEXTS, IDS, OPTIONAL = ("text",), ("dialogue",), ("speaker",)
    _COMMON: ClassVar = {"tune_vectors": True, "sort_batches": False}
    RECIPES: ClassVar[dict[str, dict[str, Any]]] = {
        "default": {
            **_COMMON,
            "model": "sin-plus",
            "batch_size": None,
            "learning_rate": 0.002,
        },
        "paper": {
            **_COMMON,
            "model": "sin-ld",
            "optimizer": "adadelta",
            "sum_loss": True,
            "batch_size": 3,
            "epochs": 30,
            "validate_every": 10,
            "max_words": 10_000,
            "add_words": False,
            "extra_words": 0,
        },
    }
    PLUS_NETWORK = PlusDialogueNetwork
    PLUS: ClassVar = {
        "units": 96,
        "dropout": 0.1,
        "max_words": 10_000,
        "learning_rate": 0.003,
        "decay": True,
        "batch_size": 16,
    }

    def start(self) -> "Conversation":
        """Begin a live conversation, to be tagged one sentence at a time."""
        if self.settings.look_ahead:
            raise ValueError(
                "This tagger reads later sentences, which a live conversation does not "
                "have. Use `predict`, or train one without `look_ahead`."
            )
        return Conversation(self)

    def explain(self, previous: str, text: str, phrases: bool = False) -> Explanation:
        """What each word of the `previous` sentence sends to each word of `text`.

        `phrases` needs a model with `conv` in its name.
        """
        names = ("previous sentence", "sentence")
        return explain(self.network, self.vocabulary, (previous, text), names, phrases)

    def _units(self, table: pd.DataFrame) -> pd.Series:
        return table["dialogue"]

    def _examples(self, table: pd.DataFrame, vocabulary: Vocabulary) -> Dialogues:
        place = partial(locate, table)
        sentences = Sentences(table["text"], vocabulary, place)
        dialogue = table["dialogue"]
        speakers = table["speaker"] if "speaker" in table else [""] * len(table)
        return self._dialogues(sentences, dialogue, speakers, place)

    def _dialogues(
        self, sentences: Sentences, dialogue: Any, speakers: Any, place: Any
    ) -> Dialogues:
        heard = speakers if self._plus else None
        return Dialogues(sentences, dialogue, self._window(), place, heard)

    def _lesson(
        self,
        table: pd.DataFrame,
        targets: np.ndarray,
        vocabulary: Vocabulary,
        labels: Labels,
    ) -> tuple[Dialogues, np.ndarray]:
        if self._plus:
            # Short pieces of many dialogues make a faster and more varied batch.
            dialogue = pd.factorize(table["dialogue"])[0]
            part = table.groupby(dialogue).cumcount().to_numpy() // _PIECE
            piece = pd.factorize(dialogue * len(table) + part)[0]
            table = table.assign(dialogue=piece)
            if "speaker" in table:  # So that it can also do without them.
                table["speaker"] = table["speaker"].where(piece % 10 < 9, "")
        return self._examples(table, vocabulary), targets

    def _window(self) -> int | None:
        return self.settings.window if "conv" in self.settings.model else None

    def _logits(self, table: pd.DataFrame) -> np.ndarray:
        dialogues = self._examples(table, self.vocabulary)
        logits = self._predictor.logits(dialogues)
        for pieces in dialogues.long_dialogues:  # Again, now without the cuts.
            state, before = self._first_state(), pieces[0][:0]
            for rows in pieces:
                logits[rows], state = self._go_on(dialogues, before, rows, state)
                before = rows[-1:]
        return logits

    def _first_state(self) -> State:
        zeros = np.zeros((1, self.network.units), "float32")
        return [] if self.network.lstm3 is None else [zeros, zeros]

    def _go_on(
        self, dialogues: Dialogues, before: np.ndarray, rows: np.ndarray, state: State
    ) -> tuple[np.ndarray, State]:
        """The logits of `rows`, which follow the row `before`, and the new state."""
        inputs, _ = dialogues.packed([np.r_[before, rows]], FIXED_SHAPES)
        for layout in (inputs[name] for name in inputs if name != "ids"):
            for name in layout.keys() & {"last", "spoken", "turns"}:
                layout[name] = layout[name][:1, len(before) : len(before) + len(rows)]
        inputs["state"] = state
        logits, state = self._predictor.function(inputs)(inputs)
        return logits[0], list(state)


class Conversation:
    """A dialogue in progress. A sentence costs the same however many came before."""

    def __init__(self, tagger: DialogueActTagger) -> None:
        self._tagger, self._state = tagger, tagger._first_state()
        self._previous: list[tuple[str, str]] = []

    def add(self, text: str, speaker: Any = None) -> tuple[Any, float]:
        """The next sentence's tag and score, as `predict` would give them."""
        if not isinstance(text, str):
            raise TypeError(f"`text` must be a string. Received: {text=!r:.100}")
        tagger, said = self._tagger, (text, "" if pd.isna(speaker) else str(speaker))
        texts, speakers = zip(*self._previous, said, strict=True)
        sentences = Sentences(texts, tagger.vocabulary, lambda _: "add")
        both = tagger._dialogues(sentences, [0] * len(texts), speakers, lambda _: "add")
        rows = np.arange(len(texts))
        logits, self._state = tagger._go_on(both, rows[:-1], rows[-1:], self._state)
        self._previous = [said]
        tags, scores = tagger.labels.decode(logits)
        return tags.tolist()[0], float(scores[0])
