"""The questions are answered here as a student would: from the words and numbers on the screen."""

import math
import re
from statistics import fmean, pstdev, stdev

import pytest

from benchmarks.visitor import flattened
from tests.screens import Screen
from tests.sentences import AWKWARD
from transformer.catalogue import phrase
from transformer.course.questions.cards import ASKED, MOST_KEPT
from transformer.course.questions.marking import RIGHT
from transformer.embed import hosting

RUNS = {
    "plain": {},
    "long, with an own translation": {
        "text": "他每天早上都喝两杯咖啡，然后去上班。",
        "target": "He likes his coffee a lot.",
    },
    "taught": {"text": "长城非常壮观。", "taught": '[["长城非常壮观。","The Great Wall is grand.",0.01,2]]'},
}


class Card:
    def __init__(self, name, **link):
        chapter = next(chapter for chapter, names in ASKED.items() if name in names)
        self.name, self.screen = name, Screen("course", stop=f"check_{chapter}", **link)
        self.blocks = self.inside(self.screen)
        self.entry = next(block for block in self.blocks if block.get("key", "").startswith("_answer"))
        unquoted = re.sub("“[^”]*”", "", self.blocks[1]["text"]).replace("−", "-")
        self.numbers = [float(each) for each in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", unquoted)]
        self.options = [option for option, _ in self.entry.get("options", [])]

    def inside(self, screen):
        return list(flattened({"body": next(block for block in screen.blocks if block.get("key") == self.name)}))

    @property
    def table(self):
        rows = next(block for block in self.blocks if block["kind"] == "table")["rows"]
        return [[float(cell.replace("−", "-")) for cell in row[1:]] for row in rows]

    def told(self, answer):
        typed = ",".join(map(str, answer)) if isinstance(answer, list | range) else f"{answer:.4g}"
        typed = str(answer) if isinstance(answer, int) else typed
        answered = self.screen.then({"do": "nudge", "to": self.entry["key"]}, **{self.entry["key"]: typed})
        return next(block["text"] for block in self.inside(answered) if block.get("style") in ("right", "problem"))


def layer_norm(card, deviation=pstdev, down=False):
    feature = int(card.numbers[-1])
    among = [row[feature] for row in card.table] if down else card.table[0]
    return (card.table[0][feature] - fmean(among)) / deviation(among)


def middle(card):
    return (len(card.options) - 1) // 2


def cells_like(card, pattern):
    return [option for option, label in card.entry["options"] if re.fullmatch(pattern[1:-1], label[1:-1])]


BY_HAND = {
    "runs": {RIGHT: lambda card: card.blocks[1]["text"].count("“") + 1},
    "rnn_moves": {RIGHT: lambda card: range(middle(card), len(card.options))},
    "cnn_moves": {
        RIGHT: lambda card: range(middle(card) - 1, middle(card) + 2),
        "one_way": lambda card: range(middle(card), middle(card) + 3),
        "as_attention": lambda card: card.options,
    },
    "attention_moves": {RIGHT: lambda card: card.options, "one_way": lambda card: card.options[middle(card) :]},
    "scaled": {
        RIGHT: lambda card: card.numbers[0] / math.sqrt(card.numbers[2]),
        "d_for_root": lambda card: card.numbers[0] / card.numbers[2],
        "whole_width": lambda card: card.numbers[0] / math.sqrt(card.numbers[1]),
    },
    "softmax": {
        RIGHT: lambda card: math.exp(card.numbers[0]) / card.numbers[1],
        "wrong_axis": lambda card: math.exp(card.numbers[0]) / card.numbers[2],
    },
    "weight_count": {RIGHT: lambda card: int(card.numbers[0] ** 2 * card.numbers[1])},
    "heads_move": {RIGHT: lambda card: [middle(card)], "shared_heads": lambda card: card.options},
    "blended": {RIGHT: lambda card: int(card.numbers[-1])},
    "swapped": {RIGHT: lambda card: [0]},
    "code_cell": {RIGHT: lambda card: math.sin(card.numbers[-1] / 10000 ** (card.numbers[-2] / card.numbers[-3]))},
    "layer_norm": {
        RIGHT: layer_norm,
        "n_less_one": lambda card: layer_norm(card, stdev),
        "batch_axis": lambda card: layer_norm(card, down=True),
    },
    "batch_moves": {RIGHT: lambda card: [0, 2, 4], "layer_axis": lambda card: [0, 1]},
    "shared_mean": {
        RIGHT: lambda card: cells_like(card, "[., ., 0]"),
        "layer_axis": lambda card: cells_like(card, "[0, 0, .]"),
        "one_sentence": lambda card: cells_like(card, "[0, ., 0]"),
        "one_position": lambda card: cells_like(card, "[., 0, 0]"),
        "whole_sentence": lambda card: cells_like(card, "[0, ., .]"),
    },
    "feed_forward_moves": {RIGHT: lambda card: [middle(card)]},
    "masked_weight": {RIGHT: lambda card: 0},
    "masked_moves": {RIGHT: lambda card: range(middle(card), len(card.options)), "no_mask": lambda card: card.options},
    "cross_keys": {RIGHT: lambda card: int(card.numbers[0])},
    "cosine": {RIGHT: lambda card: card.numbers[0] / card.numbers[1] / card.numbers[2]},
    "loss": {RIGHT: lambda card: -math.log(card.numbers[0]), "base_ten": lambda card: -math.log10(card.numbers[0])},
    "logit_gradient": {RIGHT: lambda card: (card.numbers[1] - 1) / card.numbers[0]},
    "descent": {RIGHT: lambda card: -math.prod(card.numbers), "uphill": lambda card: math.prod(card.numbers)},
    "cache_moves": {RIGHT: lambda card: card.options[-1:]},
    "cache_size": {RIGHT: lambda card: int(2 * math.prod(card.numbers))},
    "rms_norm": {
        RIGHT: lambda card: card.table[0][int(card.numbers[-1])] / math.sqrt(fmean(x * x for x in card.table[0])),
        "mean_subtracted": layer_norm,
    },
}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("name", BY_HAND)
def test_the_answer_by_hand_is_right_and_each_known_mistake_is_named(name, run):
    card = Card(name, **RUNS[run])
    for verdict, work in BY_HAND[name].items():
        assert card.told(work(card)) == phrase(f"questions.{'' if verdict == RIGHT else 'mistake_'}{verdict}", "en")
    assert card.told([] if card.entry["kind"] == "checklist" else 987654) == phrase("questions.wrong", "en")


@pytest.mark.parametrize("name", ["looks", "favoured", "nearest"])
def test_one_option_is_right_and_it_is_the_largest_in_what_is_then_shown(name, model):
    card = Card(name, text=(text := "Where is the train station?"))
    (right,) = [each for each in card.options if card.told([each]) == phrase("questions.right", "en")]
    shown = card.inside(card.screen.then(**{card.entry["key"]: right}))
    if name == "favoured":
        operand = next(piece for piece in shown[-1]["lines"][0]["pieces"] if isinstance(piece, dict))
        assert model.run(text)[operand["name"]][tuple(operand["index"][:3])].argmax() == int(right)
    else:
        values = [bar["values"][0] for bar in next(block for block in shown if block["kind"] == "bars")["bars"]]
        assert values.index(max(values)) == card.options.index(right)


def test_the_answer_is_not_sent_before_an_attempt():
    card = Card("scaled")
    assert [block["kind"] for block in card.blocks] == ["group", "text", "textbox"]
    tried = card.screen.then(**{card.entry["key"]: "<b>"})
    assert tried.problems == [phrase("questions.unread", "en")]
    assert tried[card.entry["key"]]["value"] == "<b>"
    assert card.inside(tried.then(**card.inside(tried)[-1]["sets"]))[-1]["kind"] == "working"


def verdicts(screen):
    return [block["text"] for block in screen.all("text") if block["style"] in ("right", "problem")]


@pytest.mark.parametrize("name", ["scaled", "heads_move", "swapped"])
def test_an_answer_belongs_to_its_question_in_either_language(name):
    card = Card(name)
    field = card.entry["key"]
    answered = card.screen.then({"do": "nudge", "to": field}, **{field: "1"})
    assert len(verdicts(answered)) == len(verdicts(answered.then(lang="zh"))) == 1
    elsewhere = answered.then(model="pocket", text="猫有我")
    assert verdicts(elsewhere) == []
    back = elsewhere.then(model="zh-en", text=answered.link["text"])
    assert (back[field]["value"], verdicts(back)) == ("1", verdicts(answered))


def test_the_oldest_answers_make_room_but_never_one_on_the_screen():
    card, others = Card("scaled"), [f"_answer-scaled-{each}" for each in range(MOST_KEPT + 5)]
    link = card.screen.then(**dict.fromkeys([card.entry["key"], *others], "1")).link
    own = card.entry["key"]
    assert [name for name in link if name.startswith("_answer")] == [own, *others[5:], f"{own}-marked"]


def test_a_verdict_clears_when_its_ticks_change():
    card = Card("cnn_moves")
    field = card.entry["key"]
    checked = card.screen.then({"do": "nudge", "to": field}, **{field: "3,1,2"})
    assert verdicts(checked) == verdicts(checked.then(**{field: "1,2,3"})) == [phrase("questions.right", "en")]
    for ticks in ("1,2", ""):
        changed = checked.then(**{field: ticks})
        assert verdicts(changed) == changed.all("bars") == []
        assert verdicts(changed.then({"do": "nudge", "to": field})) == [phrase("questions.wrong", "en")]


def test_the_cards_say_that_their_layers_look_both_ways():
    assert all("both ways" in Card(name).blocks[1]["text"] for name in ("cnn_moves", "attention_moves"))


def test_the_newest_token_is_the_last_that_the_decoder_read(model):
    card, read = Card("cache_moves", text="长城非常壮观。"), model.run("长城非常壮观。").target_tokens
    assert len(read) > len(card.options)
    assert [label for _, label in card.entry["options"]] == read[-len(card.options) :]
    assert f"the newest, “{read[-1]}”" in card.blocks[1]["text"]


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("feed_forward_moves", "zh-en-batchnorm"),  # that token's ReLUs are all 0, so nothing moves
        ("blended", "pocket-llama"),  # a weight of W_O is 0, so one feature stays
    ],
)
def test_a_question_is_not_asked_where_the_numbers_break_its_rule(name, model):
    card = Card(name)
    cards = [block["key"] for block in card.screen.then(model=model).all("group") if block["style"] == "card"]
    assert cards == [each for each in ASKED[card.screen.link["stop"].removeprefix("check_")] if each != name]


@pytest.mark.parametrize("any_model", ["pocket", "bert", "t5", "qwen3"], indirect=True)
@pytest.mark.parametrize("chapter", ASKED)
def test_each_kind_of_model_gets_questions_that_can_be_shown_or_a_reason(any_model, monkeypatch, chapter):
    monkeypatch.setitem(hosting.OFFERED, any_model.name, any_model)
    for text, language in [(AWKWARD["one character"], "en"), ("the cat the <b>x</b> 饕🙂 10", "zh")]:
        screen = Screen("course", stop=f"check_{chapter}", model=any_model.name, text=text, lang=language)
        fields = [block["key"] for block in screen.blocks if block.get("key", "").startswith("_answer")]
        assert fields or any_model.name in screen.words
        assert screen.then(**{f"{field}-shown": "on" for field in fields}).problems == screen.problems
