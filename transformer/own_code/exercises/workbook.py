"""`Exercises`: keeps the functions that a student has written so far."""

from dataclasses import replace
from functools import lru_cache

from transformer.catalogue import LANGUAGES, phrase
from transformer.checkpoints.loading import load
from transformer.errors import InputError
from transformer.own_code.exercises.calling import Function, Unfinished
from transformer.own_code.exercises.cases import CASES
from transformer.own_code.exercises.feedback import SIGNS, Block, Feedback, Lines, Sentence, Status, number
from transformer.own_code.exercises.marking import mark
from transformer.own_code.exercises.translating import Functions, translate

MODELS = ("zh-en", "zh-en-batchnorm")
_model = lru_cache(len(MODELS))(load)


class Exercises:
    """Checks each function as it is written, and then translates with them all. See docs/write-it-yourself.md."""

    def __init__(self, language: str = "en") -> None:
        if language not in LANGUAGES:
            raise InputError("write_choice", given=language, choices=", ".join(LANGUAGES))
        self.language = language
        self._functions: dict[str, Function] = {}
        self._statuses: dict[str, Status] = dict.fromkeys(CASES, "unfinished")

    def check(self, function: Function, name: str | None = None) -> Feedback:
        """Tries the function, and keeps it for `translate`. Its own name says which exercise it answers."""
        name = name or str(getattr(function, "__name__", ""))
        try:
            _require_exercise(name, function)
        except InputError as error:
            return Feedback("wrong", error.message(self.language))
        feedback = mark(name, function, self.language)
        self._functions[name], self._statuses[name] = function, feedback.status
        if feedback.passed:
            done = list(self._statuses.values()).count("right")
            return _with(feedback, self._say("write.progress", done=done, total=len(CASES)))
        if name == "attention" and feedback.status == self._statuses["softmax"] == "wrong":
            return _with(feedback, self._say("write.softmax_first"))
        return feedback

    def translate(self, text: str, model: str = MODELS[0], **replacements: Function) -> Feedback:
        """Runs the trained weights with the student's functions. Ours stand in for those not yet written.

        A replacement, such as `position_code=no_positions`, is used for this one translation.
        """
        # Marked again, because a function changes when one that it calls is rewritten.
        self._statuses |= {name: mark(name, each, self.language).status for name, each in self._functions.items()}
        written = {name: each for name, each in self._functions.items() if self._statuses[name] != "unfinished"}
        run = Functions(written | replacements)
        try:
            if model not in MODELS:
                raise InputError("write_choice", given=model, choices=", ".join(MODELS))
            for name, function in replacements.items():
                _require_exercise(name, function)
            output = translate(_model(model), text, run)
        except InputError as error:
            status: Status = "unfinished" if isinstance(error, Unfinished) else "wrong"
            return Feedback(status, error.message(self.language), tuple(self._errors(run)))
        return self._compared(text, output, _model(model).translate(text), run)

    def _compared(self, text: str, output: str, ours: str, run: Functions) -> Feedback:
        yours = [name for name in CASES if name in run.used and name in run.written]
        lent = [name for name in CASES if name in run.used and name not in run.written]
        status: Status
        if run.largest_errors or output != ours:
            status, verdict = "wrong", "write.same_words" if output == ours else "write.other_words"
        elif lent:
            status, verdict = "unfinished", "write.partly_yours" if yours else "write.none_yours"
        else:
            status, verdict = "right", "write.all_yours"

        lines = [phrase("write.source", self.language, text=text)]
        if yours:
            lines.append(phrase("write.your_output", self.language, text=output or "∅"))
        lines.append(phrase("write.our_output", self.language, text=ours))
        blocks: list[Block] = [Lines(lines), *self._errors(run)]
        for key, names in (("write.ran_yours", yours), ("write.ran_ours", lent)):
            if names:
                blocks.append(self._say(key, names=", ".join(f"`{name}`" for name in names)))
        return Feedback(status, phrase(verdict, self.language), tuple(blocks), output=output)

    def _errors(self, run: Functions) -> list[Sentence]:
        return [self._say("write.off_by", name=name, error=number(each)) for name, each in run.largest_errors.items()]

    def _say(self, key: str, **values: object) -> Sentence:
        return Sentence(phrase(key, self.language, **values))

    def __repr__(self) -> str:
        return "\n".join(f"{SIGNS[status]} {name}" for name, status in self._statuses.items())


def _require_exercise(name: str, function: object) -> None:
    if not callable(function):
        raise InputError("write_not_a_function", given=type(function).__name__)
    if name not in CASES:
        raise InputError("write_unknown", name=name, choices=", ".join(CASES))


def _with(feedback: Feedback, sentence: Sentence) -> Feedback:
    return replace(feedback, blocks=(*feedback.blocks, sentence))
