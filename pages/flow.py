"""The whole model in one picture."""

import transformer

transformer.show("flow")
