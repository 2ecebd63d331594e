"""Prints the protocol as a JSON schema, from which `npm run build` makes the browser's declarations."""

import json
from collections import Counter
from typing import Any

import msgspec

from transformer.embed import requests
from transformer.ui.protocol import Action, Block

BASES = (Block, Action)


def schema() -> dict[str, Any]:
    types = {
        each
        for module in (*requests.PROTOCOLS, requests)
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, msgspec.Struct) and each.__module__ == module.__name__
    }
    if repeated := [name for name, count in Counter(each.__name__ for each in types).items() if count > 1]:
        raise TypeError(f"The browser's declarations share one file, so each needs a name of its own: {repeated}")
    _, definitions = msgspec.json.schema_components(types)
    may_omit = {each.__name__ for each in types if issubclass(each, Action) or each.__struct_config__.omit_defaults}
    for name, definition in definitions.items():
        definition["required"] = definition["required"] if name in may_omit else list(definition["properties"])
    for base in BASES:
        names = sorted(each.__name__ for each in requests.kinds_of(base))
        definitions[base.__name__] = {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in names]}
    everything = [{"$ref": f"#/$defs/{name}"} for name in sorted(definitions)]
    return {"title": "Protocol", "anyOf": everything, "$defs": definitions}


if __name__ == "__main__":
    # json2ts knows tuples only as older drafts of JSON Schema write them.
    print(
        json.dumps(schema()).replace('"items": false', '"additionalItems": false').replace('"prefixItems"', '"items"')
    )
