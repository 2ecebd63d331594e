from transformer.views.visit import Visit


def worksheet(visit: Visit) -> str:
    raise NotImplementedError


def answer_key(visit: Visit) -> str:
    raise NotImplementedError
