"""Whom a page must thank. Only a source that the result can have drawn on is named."""

from collections.abc import Iterable

from projections.files.downloads import RETROSHEET_NOTICE, downloaded, source_named

_LAHMAN = (
    "Built-in statistics and salaries are from the Lahman Baseball Database (Sean Lahman, SABR), under "
    "CC BY-SA 3.0."
)
_SUPPLIED = "Figures from the files that were supplied stay under their publishers' terms."
# What the notes say when a user's file has been read.
_SIGNS_OF_FILES = ("Published WAR", "files' projections", ".csv", ".xlsx")


def notes_and_credits(notes: Iterable[str], is_baseball: bool) -> dict[str, list[str]]:
    """The notes less Retrosheet's notice, which stands once among the credits."""
    notes = list(dict.fromkeys(notes))

    def mention(*words: str) -> bool:
        return any(word in note for note in notes for word in words)

    has_files = mention(*_SIGNS_OF_FILES)
    credits = {
        _LAHMAN: is_baseball,
        RETROSHEET_NOTICE: mention(RETROSHEET_NOTICE),
        source_named("register").terms: is_baseball and has_files and downloaded("register") is not None,
        source_named("shots").terms: mention("MoneyPuck"),
        _SUPPLIED: has_files or not is_baseball,
    }
    return {
        "notes": [note for note in notes if not note.endswith(RETROSHEET_NOTICE)],
        "credits": [credit for credit, applies in credits.items() if applies],
    }
