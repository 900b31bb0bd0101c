import numpy as np
import pandas as pd
import pytest

from sinkeras import DialogueActTagger
from sinkeras.text import packing

pytestmark = pytest.mark.slow
MODELS = ["lstm", "sin", "sin-conv", "sin-ld", "sin-conv-ld", "sin-plus"]


@pytest.fixture(scope="module", params=MODELS)
def any_tagger(request, untrained, examples):
    tagger = DialogueActTagger(request.param, embedding_size=6, units=5)
    return untrained(tagger, pd.read_csv(examples / "dialogues.csv"))


def assert_same_tags(found, expected):
    assert list(found["prediction"]) == list(expected["prediction"])
    np.testing.assert_allclose(found["score"], expected["score"], atol=2e-5)


def live(tagger, *columns):
    add = tagger.start().add
    return pd.DataFrame(map(add, *columns), columns=["prediction", "score"])


def test_live_tagging_equals_batch_tagging(any_tagger, dialogues):
    texts = ["Hi", "", *dialogues["text"][:6], "zyzzyva quux", "?", "Yes", "", "No."]
    table = pd.DataFrame({"dialogue": 0, "text": texts})
    assert_same_tags(live(any_tagger, texts), any_tagger.predict(table))
    table["speaker"] = speakers = [*"AAB", "b ", None, *"ABBA", "", 1, 1, 2]
    assert_same_tags(live(any_tagger, texts, speakers), any_tagger.predict(table))


def test_only_a_change_of_speaker_counts(any_tagger):
    def scores(speakers):
        table = pd.DataFrame({"dialogue": 0, "text": "Yes.", "speaker": [*speakers]})
        return any_tagger._logits(table)

    np.testing.assert_array_equal(scores("AAB"), scores("BbC"))
    changed = np.abs(scores("AAB") - scores("AAA")).max(axis=1) > 1e-4
    assert changed.tolist() == [False, False, any_tagger.settings.model == "sin-plus"]


def test_look_ahead_reads_later_sentences_of_its_own_dialogue(untrained, dialogues):
    tagger = DialogueActTagger("sin-plus", look_ahead=True, embedding_size=6, units=5)
    before = untrained(tagger, dialogues).predict(dialogues)
    alone = pd.concat(tagger.predict(x) for _, x in dialogues.groupby("dialogue"))
    assert_same_tags(before, alone.loc[before.index])
    dialogues.loc[3, "text"] = "No, please."
    assert abs(tagger.predict(dialogues)["score"][2] - before["score"][2]) > 2e-6
    with pytest.raises(ValueError, match="reads later sentences"):
        tagger.start()


def test_interleaved_dialogues_do_not_touch_each_other(any_tagger, dialogues):
    alone = pd.concat(any_tagger.predict(x) for _, x in dialogues.groupby("dialogue"))
    turn = dialogues.groupby("dialogue").cumcount().sort_values(kind="stable")
    mixed = any_tagger.predict(dialogues.loc[turn.index])
    assert mixed.index.equals(turn.index)
    assert_same_tags(mixed, alone.loc[turn.index])


def test_a_tag_depends_on_no_later_sentence_and_on_the_right_earlier_ones(
    any_tagger, dialogues
):
    before = any_tagger.predict(dialogues)["score"]
    dialogues.loc[3, "text"] = "No, please."
    change = (any_tagger.predict(dialogues)["score"] - before).abs()
    changed, model = list(change.index[change > 2e-6]), any_tagger.settings.model
    if model.endswith(("-ld", "-plus")):
        assert changed[:3] == [3, 4, 5]
        assert set(dialogues["dialogue"][changed]) == {"d1"}
    else:
        assert changed == ([3] if model == "lstm" else [3, 4])


def test_a_dialogue_that_is_cut_equals_the_whole(any_tagger, dialogues, monkeypatch):
    whole = any_tagger.predict(dialogues[:40])
    monkeypatch.setattr(packing, "PIECE", 90)
    cut = any_tagger._examples(dialogues[:40], any_tagger.vocabulary).long_dialogues
    assert max(map(len, cut)) > 2
    assert_same_tags(any_tagger.predict(dialogues[:40]), whole)


def test_a_dialogue_of_5000_sentences(tagger, dialogues, monkeypatch):
    table = dialogues.sample(5000, replace=True, random_state=0).assign(dialogue="x")
    assert tagger._examples(table, tagger.vocabulary).long_dialogues
    cut = tagger.predict(table)
    monkeypatch.setattr(packing, "PIECE", 10**9)
    assert_same_tags(cut, tagger.predict(table))


@pytest.mark.portable
def test_a_trained_tagger_has_learned_and_works_live(tagger, dialogues):
    commonest = dialogues["label"].value_counts(normalize=True).max()
    assert tagger.evaluate(dialogues)["accuracy"] > commonest + 0.15
    expected = tagger.predict(dialogues)[:5]
    assert_same_tags(live(tagger, expected["text"]), expected)


def test_conversations_keep_their_own_state_also_after_an_error(tagger, dialogues):
    first, second, texts = tagger.start(), tagger.start(), dialogues["text"][:5]
    found = []
    for text in texts:
        second.add("Thanks, goodbye.")
        found.append(first.add(text))
        with pytest.raises(ValueError, match="the limit is 2,000"):
            first.add("word " * 2001)
    assert found == list(live(tagger, texts).itertuples(index=False))
    with pytest.raises(TypeError, match="must be a string"):
        first.add(None)


def test_fewer_tags_and_unseen_ones_are_scored_by_name(tagger, dialogues):
    table = dialogues[dialogues["label"].isin(["question", "request"])].copy()
    right = tagger.predict(table)["prediction"] == table["label"]
    assert tagger.evaluate(table)["accuracy"] == right.mean() > 0
    table.loc[right.idxmax(), "label"] = "joke"
    with pytest.warns(UserWarning, match=f"row {right.idxmax()}: the label 'joke'"):
        assert tagger.evaluate(table)["accuracy"] == (right.sum() - 1) / len(table)


def test_whole_dialogues_are_held_out(tagger, dialogues):
    kept, held = tagger._hold_out(dialogues, tagger.labels, False)
    assert len(held) > 0
    assert not set(kept["dialogue"]) & set(held["dialogue"])


def test_explain_shows_the_flow_from_the_previous_sentence(tagger):
    norms = tagger.explain("Is it?", "Yeah.").norms
    assert [list(x) for x in norms.axes] == [["is", "it", "?"], ["yeah", "."]]


def test_the_limits_name_the_row(tagger, dialogues):
    endless = pd.DataFrame({"dialogue": 1, "text": ["Hi"] * 100_001})
    with pytest.raises(ValueError, match=r"row 100000: .* 100,001 sentences"):
        tagger.predict(endless)
    dialogues.loc[[5, 6], "text"] = "word " * 1500
    with pytest.raises(ValueError, match=r"row 6: .* 2,250,000 pairs of words"):
        tagger.predict(dialogues)


@pytest.mark.parametrize(
    "names", [["a", "b"], pytest.param(["a", "b", "c"], marks=pytest.mark.portable)]
)
def test_the_default_learns_two_tags_or_more(names):
    table = pd.DataFrame({"dialogue": 0, "text": names * 9, "label": names * 9})
    tagger = DialogueActTagger(learning_rate=0.05, embedding_size=6, units=6)
    tagger.fit(table, table, epochs=25, verbose=False)
    assert tagger.predict(table)["prediction"].tolist() == names * 9


def test_the_papers_recipe_validates_after_every_ten_batches_of_three_dialogues():
    table = pd.DataFrame(
        {
            "dialogue": np.repeat(range(75), 2),
            "text": ["is it?", "yes"] * 75,
            "label": ["question", "answer"] * 75,
        }
    )
    tagger = DialogueActTagger("lstm", recipe="paper", embedding_size=3, units=3)
    tagger.fit(table, table[:4], epochs=2, verbose=False)
    assert tagger.history["step"].tolist() == [10, 20, 25, 35, 45, 50]
