"""What a user should know about how a model was loaded, such as that an adapter was merged into it."""

from dataclasses import dataclass

from transformer.catalogue import phrase


@dataclass(frozen=True, repr=False)
class Note:
    key: str  # in the catalogue
    values: dict[str, object]

    def message(self, language: str) -> str:
        return phrase(self.key, language, **self.values)

    def __str__(self) -> str:
        return self.message("en")

    def __repr__(self) -> str:
        return repr(str(self))
