"""One measurement, in a process of its own: `python cases.py NAME [ARGUMENT ...]`.

Prints a JSON object. `speed.py` runs the cases and compares them.
"""

import json
import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from sinkeras.datasets.glove import load_vectors
from sinkeras.datasets.swda import load_swda
from sinkeras.datasets.wikiqa import load_wikiqa
from sinkeras.text.sentences import Sentences, common_words
from sinkeras.text.vectors import choose_embeddings

now = time.perf_counter


def seconds(function, *args, **kwargs):
    start = now()
    function(*args, **kwargs)
    return now() - start


def peak_gb():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def new_pairs(rows, seed=0):
    """WikiQA's lengths and words, in texts of which hardly any occurs twice."""
    rng, train = np.random.default_rng(seed), load_wikiqa("train")

    def varied(column, times):
        texts = train[column].to_numpy()[rng.integers(len(train), size=rows // times)]
        words = np.array(common_words(train["sentence2"].tolist(), 5000), object)
        first = words[rng.integers(len(words), size=len(texts))]
        new = [f"{a} {b.partition(' ')[2]}" for a, b in zip(first, texts, strict=True)]
        return np.repeat(np.array(new, object), times)

    columns = {
        "sentence1": varied("sentence1", 10),
        "sentence2": varied("sentence2", 1),
    }
    return pd.DataFrame(columns)


# The peers get word ids for free, and are timed on a random part of an epoch.


def encoded(table, columns, limit=None, extra=100_000):
    words = common_words(pd.concat([table[x] for x in columns]).tolist(), limit)
    vocabulary, matrix, _ = choose_embeddings(
        words, load_vectors("glove"), False, extra
    )
    return [Sentences(table[x], vocabulary) for x in columns], matrix


def pair_batches(order, count, table=None):
    """The embeddings, `count` of an epoch's batches of 30, and the epoch's length."""
    table = load_wikiqa("train") if table is None else table.assign(label=0)
    columns, matrix = encoded(table, ["sentence1", "sentence2"])
    rng = np.random.default_rng(0)
    rows = rng.permutation(len(table))
    if order == "sorted":
        rows = rows[np.lexsort([column.lengths[rows] for column in columns])]
    batches = np.split(rows, range(30, len(rows), 30))
    # Evenly spread, so that a part of the sorted batches is like the whole.
    chosen = ((np.arange(count) + 0.5) * len(batches) / count).astype(int)
    labels = table["label"].to_numpy()
    part = [
        (tuple(column.padded(batches[k]) for column in columns), labels[batches[k]])
        for k in rng.permutation(chosen)
    ]
    return matrix, part, len(batches)


def keras_epoch(model, loss, batches, steps):
    import keras
    import textbook

    model(batches[0][0])
    model.compile(keras.optimizers.Adadelta(1.0, epsilon=1e-6), loss, jit_compile=False)
    first = seconds(model.fit, textbook.dataset(batches[:1]), shuffle=False, verbose=0)
    part = seconds(model.fit, textbook.dataset(batches), shuffle=False, verbose=0)
    return {"epoch": part * steps / len(batches), "compile": first}


def textbook_pairs():
    import keras
    import tensorflow as tf
    import textbook

    matrix, batches, steps = pair_batches("shuffled", 80)
    model = textbook.Sin(matrix)
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    result = keras_epoch(model, loss, batches, steps) | {"peak": peak_gb()}
    _, batches, _ = pair_batches("shuffled", 150, new_pairs(4500))
    inputs = [(ids,) for ids, _ in batches]
    graph = tf.function(model.predict_step, [textbook.dataset(inputs).element_spec])
    graph(inputs[0])
    part = seconds(lambda: [graph(x) for x in inputs])
    return result | {"predict": part * 100_000 / 4500}


def pytorch_pairs(order):
    import pytorch_sin

    matrix, batches, steps = pair_batches(order, 340 if order == "sorted" else 120)
    train = pytorch_sin.trainer(matrix)
    train(batches[:20])
    return {"epoch": seconds(train, batches) * steps / len(batches), "peak": peak_gb()}


def textbook_dialogues():
    import keras
    import textbook

    table = load_swda("train")
    (sentences,), matrix = encoded(table, ["text"], 10_000, extra=0)
    labels, names = pd.factorize(table["label"])
    dialogues = list(table.groupby("dialogue").indices.values())
    drawn = np.random.default_rng(0).permutation(len(dialogues))[:18].reshape(-1, 3)
    batches = [
        textbook.dialogue_batch(
            [
                ([sentences.joined(row[None]) for row in rows], labels[rows])
                for rows in map(dialogues.__getitem__, three)
            ]
        )
        for three in drawn
    ]
    # Scaled by sentences, since a few batches can be longer or shorter than usual.
    steps = len(batches) * len(table) / sum(weights.sum() for *_, weights in batches)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model = textbook.SinLd(matrix, len(names))
    return keras_epoch(model, loss, batches, float(steps)) | {"peak": peak_gb()}


# sinkeras is timed through its public methods, from raw text.


def timed_fit(task, train, dev, epochs):
    """The last epoch's time, and all else in `fit` that is not training steps."""
    import keras

    class Clock(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch, logs=None):
            self.begin = now()
            self.first = None

        def on_train_batch_end(self, batch, logs=None):
            self.last = batch, now()
            self.first = self.first or self.last

    clock = Clock()
    total = seconds(task.fit, train, dev, epochs, verbose=False, callbacks=[clock])
    steps = task.history["step"].iloc[-1] / epochs
    if epochs == 1:  # Its first steps include tracing: scale up the others.
        rest = steps - 1 - clock.first[0]
        epoch = (clock.last[1] - clock.first[1]) * steps / rest
    else:
        epoch = clock.last[1] - clock.begin
    return {"epoch": epoch, "compile": total - epochs * epoch, "peak": peak_gb()}


def sinkeras_pairs(out, model="sin", vectors="glove", tuned="", every=1):
    """With `every`, on each n-th question, and scaled up to a whole epoch."""
    import keras

    import sinkeras

    ranker = sinkeras.PairClassifier(
        model, vectors, "paper", validate_every=None, tune_vectors=bool(tuned)
    )
    load_vectors(vectors)  # The first reading of a file fills a cache.
    train, dev = load_wikiqa("train"), load_wikiqa("dev")
    part = train[train["group"] % int(every) == 0]
    # JAX compiles for each new shape, all through the first epoch.
    result = timed_fit(ranker, part, dev, 2 if keras.backend.backend() == "jax" else 1)
    ranker.save(out)
    return result | {"epoch": result["epoch"] * len(train) / len(part)}


def sinkeras_dialogues(out):
    import sinkeras

    train, dev = load_swda("train"), load_swda("dev")
    part = train[train["dialogue"].isin(train["dialogue"].unique()[::6])]
    tagger = sinkeras.DialogueActTagger("sin-ld", "glove", "paper", validate_every=None)
    result = timed_fit(tagger, part, dev, 1)
    result["epoch"] *= len(train) / len(part)
    tagger.save(out)
    conversation = tagger.start()
    times = [seconds(conversation.add, text) for text in dev["text"][:600]]
    long = seconds(tagger.predict, train[:5000].assign(dialogue=0))
    return result | {
        "live_early": np.median(times[1:101]),
        "live_late": np.median(times[-100:]),
        "long": long,
    }


def sinkeras_use(path, rows):
    """`predict` and `rank` of a warm model, as the peer is warm."""
    import sinkeras

    ranker, table = sinkeras.load(path), new_pairs(int(rows))
    ranker.predict(table[:2000])
    result = {"predict": seconds(ranker.predict, table) * 100_000 / len(table)}
    tens = [ten for _, ten in new_pairs(400, seed=1).groupby(lambda row: row // 10)]
    times = [seconds(ranker.rank, x["sentence1"].iloc[0], x["sentence2"]) for x in tens]
    return result | {"rank": np.median(times), "rank_worst": max(times)}


def ranker(model):
    """The median of three passes. `weights` leaves out the word vectors."""
    dev, test = load_wikiqa("dev"), load_wikiqa("test")
    if model == "cross-encoder":
        from sentence_transformers import CrossEncoder

        from sinkeras.teacher import CROSS_ENCODER

        teacher = CrossEncoder(CROSS_ENCODER)
        sizes = {name: x.numel() for name, x in teacher.named_parameters()}
        weights = sum(n for name, n in sizes.items() if "word_embeddings" not in name)

        def predict(table):
            teacher.predict(table[["sentence1", "sentence2"]].to_numpy().tolist())
    else:
        import sinkeras

        task = sinkeras.PairClassifier(model, "glove")  # Any weights are as fast.
        predict = task.fit(dev[:300], epochs=1, verbose=False).predict
        weights = task.network.count_params() - task.network.embedding.count_params()
    predict(dev[:300])
    taken = np.median([seconds(predict, test) for _ in range(3)])
    return {"pairs_per_second": round(len(test) / taken), "weights": weights}


def sinkeras_scaling(path):
    """Ten times the pairs, and one sentence of 1,000 words among 5,000 pairs."""
    import sinkeras

    ranker, table = sinkeras.load(path), new_pairs(50_000)
    short, mixed = table[:5000], table[:5000].copy()
    mixed.loc[2500, "sentence2"] = "cloud " * 1000
    ranker.predict(short[:2000])
    tables = {"short": [short] * 2, "mixed": [mixed] * 2, "tenfold": [table]}
    result = {
        name: np.mean([seconds(ranker.predict, x) for x in some])
        for name, some in tables.items()
    }
    mixed["label"] = np.arange(len(mixed)) % 2
    ranker.fit(mixed[2000:3000], epochs=1, verbose=False)
    return result | {"peak": peak_gb()}


def sinkeras_memory(path, rows):
    import sinkeras

    taken = seconds(sinkeras.load(path).predict, new_pairs(int(rows)))
    return {"predict": taken, "peak": peak_gb()}


def write_files(folder):
    load_wikiqa("train").to_csv(Path(folder, "train.csv"), index=False)
    new_pairs(20_000).to_csv(Path(folder, "new.csv"), index=False)
    return {}


def sinkeras_message():
    import sinkeras

    data = Path(__file__).parents[1] / "data"
    detector = sinkeras.ContextDetector().fit(
        data / "messages.csv", epochs=1, verbose=False
    )
    texts = pd.read_csv(data / "messages.csv")[["text"]]
    times = [seconds(detector.predict, texts[k : k + 1]) for k in range(len(texts))]
    return {"one": np.median(times)}


def large_vectors(path):
    """GloVe's 400,000 words: the real ones at hand, then made-up ones."""
    words, matrix = load_vectors("glove")
    more = max(400_000 - len(words), 0)
    made_up = np.random.default_rng(0).normal(0, 0.4, (more, matrix.shape[1]))
    words, matrix = words + [f"word{k}" for k in range(more)], np.r_[matrix, made_up]
    with Path(path).open("wb") as file:  # word2vec's binary format
        file.write(b"%d %d\n" % matrix.shape)
        for word, row in zip(words, matrix.astype("float32"), strict=True):
            file.write(word.encode() + b" " + row.tobytes())
    load_vectors(path)
    return {}


if __name__ == "__main__":
    if sys.argv[1].startswith("textbook"):  # Undo what importing sinkeras chose.
        for name in ("TF_ENABLE_ONEDNN_OPTS", "TF_NUM_INTRAOP_THREADS"):
            os.environ.pop(name, None)
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
