"""The one error that a user's input can cause."""

from transformer.catalogue import phrase


class InputError(ValueError):
    """Bad text, name, index, file or model. The message names the cause."""

    def __init__(self, cause: str, /, **details: object) -> None:
        super().__init__(cause)
        self.cause = cause
        self.details = details

    def message(self, language: str) -> str:
        details = {
            name: detail.message(language) if isinstance(detail, InputError) else detail
            for name, detail in self.details.items()
        }
        return phrase(f"errors.{self.cause}", language, **details)

    def __str__(self) -> str:
        return self.message("en")


class UnknownStepError(InputError, KeyError):
    """Also a KeyError, so that a trace behaves like any other mapping."""
