"""Where the course leads at its end: to writing a Transformer, and to the steps that it passed over."""

from transformer.ui import blocks
from transformer.ui.blocks import Block
from transformer.ui.context import PageContext
from transformer.ui.page import link_to
from transformer.ui.protocol import Button

NOTEBOOKS = {"en": "write_it_yourself.ipynb", "zh": "write_it_yourself.zh.ipynb"}  # in examples/


def ending(context: PageContext) -> Block:
    say = context.say
    return blocks.group(
        blocks.heading(say("course.write_title")),
        blocks.text(say("course.write_text")),
        blocks.row(
            Button(say("course.write_save"), file=NOTEBOOKS[context.language], primary=True),
            link_to("walkthrough", say("course.afterwards"), context.run, tour=False),
        ),
        blocks.text(say("course.write_how"), "aside"),
        blocks.text(say("course.write_check")),
        key="ending",
    )
