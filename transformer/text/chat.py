"""A model's chat template. It is somebody else's program, so it runs in Jinja's sandbox."""

import json
import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, NoReturn

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from transformer.errors import InputError

LONGEST_PROMPT = 100_000


class ChatTemplate(NamedTuple):
    source: str
    tokens: tuple[tuple[str, str], ...]  # such as ("bos_token", "<s>")

    def around(self, text: str) -> str:
        """One turn of the user's, and the start of the assistant's."""
        values = dict(self.tokens) | {"messages": [{"role": "user", "content": text}], "add_generation_prompt": True}
        prompt = ""
        try:
            for piece in _compiled(self.source).generate(values, tools=None, documents=None):
                prompt += piece
                if len(prompt) > LONGEST_PROMPT:
                    _refuse(f"> {LONGEST_PROMPT}")
        except Exception as error:  # a template can raise whatever Python can
            raise InputError("bad_chat_template", reason=error) from error
        return prompt


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)


@lru_cache(8)
def _compiled(source: str) -> Template:
    """With the settings and helpers that `transformers` gives templates."""
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.filters["tojson"] = lambda value, **options: json.dumps(value, **{"ensure_ascii": False} | options)
    sandbox.globals |= {"raise_exception": _refuse, "strftime_now": lambda form: datetime.now().strftime(form)}
    return sandbox.from_string(re.sub(r"(\{%-?\s*)(end)?generation\b", r"\1\2with", source))  # it only marks spans
