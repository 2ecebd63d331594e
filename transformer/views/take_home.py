from transformer.views.visit import Visit


def tour_page(visit: Visit) -> str:
    raise NotImplementedError
