"""What a column's title says about its cells."""

import re
import unicodedata

_WORD = re.compile(r"I[Dd]s?(?![a-z])|I[Dd](?=[A-Z][a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAMING = re.compile(r"(id|(first|last|full|sur|user)?name|e?mail|applicant|entrant|number)s?")


def words_of(title: str) -> list[str]:
    """In lower case, whether spaces, underscores or capitals set them apart."""
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", title))]


def is_id_title(title: str) -> bool:
    """Whether a column's name has the word id in it, as `StudentID` has and `paid` has not."""
    return "id" in words_of(title)


def names_people(title: str) -> bool:
    """Whether this is a heading such as `Applicant ID` or `Name`, and not a cell such as `ID-7`."""
    if re.search(r"[\d@]", title) or not (words := words_of(title)):
        return False
    return "id" in words or bool(_NAMING.fullmatch(words[-1]))
