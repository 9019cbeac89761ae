"""A case for each row. Its answer goes to the private side, and no other column is copied."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bidbench.authoring.draft import Draft
from bidbench.authoring.importers.dataset.cells import as_text, text_in, texts_in, unpacked
from bidbench.authoring.importers.dataset.choices import options_in, right_letters
from bidbench.authoring.importers.dataset.rows import DataRow, read_rows
from bidbench.errors import InputError
from bidbench.grading.graders.short_text import EXPECTED_TEXT
from bidbench.grading.text.finding import MAX_SHORT_LENGTH, short_answer
from bidbench.suite.load import MAX_PROMPT_LENGTH

_LONGEST_ID = 100
_LONGEST_TAG = 64


@dataclass(frozen=True, kw_only=True)
class Columns:
    prompt: Sequence[str]
    answer: str
    id: str | None = None
    choices: Sequence[str] = ()
    tags: Sequence[str] = ()
    cluster: str | None = None
    # A name in `choices.READINGS`.
    answer_is: str | None = None

    @property
    def names(self) -> list[str]:
        named = [*self.prompt, self.answer, self.id, *self.choices, *self.tags, self.cluster]
        return list(dict.fromkeys(filter(None, named)))


def drafts_of(path: Path, columns: Columns, sheet: str | None, header: bool) -> list[Draft]:
    if columns.answer in (*columns.prompt, *columns.choices, *columns.tags, columns.id):
        raise InputError(f"--answer: {columns.answer!r} is private, so no other option may use it.")
    if columns.answer_is and not columns.choices:
        raise InputError("--answer-is: it says how an answer names a choice, so give --choices.")
    rows = read_rows(path, columns.names, sheet, header)
    prompts = [_prompt(row, columns.prompt) for row in rows]
    if columns.choices:
        options = [options_in(row, columns.choices) for row in rows]
        prompts = [f"{one}\n\n{own.listed}" for one, own in zip(prompts, options, strict=True)]
        given = [
            (f"{row.origin}: {columns.answer}", text_in(row, columns.answer), own)
            for row, own in zip(rows, options, strict=True)
        ]
        answers = right_letters(given, columns.answer_is)
    else:
        answers = [_answers(row, columns.answer) for row in rows]
        _check_dates(rows, answers)
    return [
        Draft(
            id=id,
            prompt=prompt,
            answer="text",
            tags=_tags(row, columns.tags),
            family=text_in(row, columns.cluster, required=False) if columns.cluster else None,
            private={EXPECTED_TEXT: "".join(f"{line}\n" for line in lines)},
        )
        for row, id, prompt, lines in zip(
            rows, _ids(rows, columns.id), prompts, answers, strict=True
        )
    ]


def _prompt(row: DataRow, columns: Sequence[str]) -> str:
    texts = [text_in(row, column, required=False) for column in columns]
    prompt = "\n\n".join(filter(None, texts)) or text_in(row, columns[0])
    if len(prompt) > MAX_PROMPT_LENGTH:
        raise InputError(f"{row.origin}: its prompt passes {MAX_PROMPT_LENGTH:,} characters.")
    return prompt


def _answers(row: DataRow, column: str) -> list[str]:
    """Each item of a JSON list is accepted. A worked solution gives its `#### 42` or its box."""
    origin, value = f"{row.origin}: {column}", row.values[column]
    given = [as_text(item, origin) for item in value] if isinstance(value, list) else []
    answers = []
    for text in filter(None, given or [text_in(row, column)]):
        if marked := re.search(r"^#### (.+)\Z", text, re.M):
            text = marked[1].strip()
        elif "\\boxed{" in text:
            text = short_answer(text[text.rindex("\\boxed{") :]) or text
        if len(text.splitlines()) > 1 or len(text) > MAX_SHORT_LENGTH:
            raise InputError(
                f"{origin}: {text!r:.60} is not a short answer, which is one line of at most "
                f"{MAX_SHORT_LENGTH} characters. To grade long ones, write cases with rubric.md."
            )
        answers.append(_with_decimal_point(text, origin) if row.has_decimal_comma else text)
    if not answers:
        raise InputError(f"{origin}: it is empty. Fill it in, or remove the row.")
    return list(dict.fromkeys(answers))


def _check_dates(rows: Sequence[DataRow], answers: Sequence[list[str]]) -> None:
    """The grader reads 02/01/2031 month first, so the file must show that it means that."""
    dates = [
        (row, text, int(found[1]), found[2], int(found[3]))
        for row, texts in zip(rows, answers, strict=True)
        for text in texts
        if (found := re.fullmatch(r"([0-9][0-9]?)([./-])([0-9][0-9]?)\2[0-9]{4}", text))
    ]
    orders = {first < second for *_, first, _, second in dates if max(first, second) > 12}
    for row, text, first, mark, second in dates:
        if first != second and max(first, second) <= 12 and (orders != {True} or mark == "."):
            raise InputError(
                f"{row.origin}: the answer {text} could have its day or its month first. "
                "Write dates as YYYY-MM-DD."
            )


def _with_decimal_point(text: str, origin: str) -> str:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"{origin}: in a file with semicolons, the comma of {text} could mark thousands or "
            "decimals. Write it with no comma."
        )
    is_decimal = re.fullmatch(r"-?(?:\d+|\d{1,3}(?:\.\d{3})+),\d+", text)
    return text.replace(".", "").replace(",", ".") if is_decimal else text


def _ids(rows: Sequence[DataRow], column: str | None) -> Iterator[str]:
    """Ids name folders, and some file systems take no notice of letter case."""
    first: dict[str, DataRow] = {}
    for number, row in enumerate(rows, 1):
        given = text_in(row, column) if column else f"row-{number:05}"
        id = re.sub(r"[^\w.+-]+", "-", given).lstrip("_.+-").rstrip(".-")
        if not 0 < len(id.encode()) <= _LONGEST_ID:
            raise InputError(
                f"{row.origin}: {column}: an id needs 1 to {_LONGEST_ID} letters or digits."
            )
        if (earlier := first.setdefault(id.casefold(), row)) is not row:
            raise InputError(
                f"{row.origin}: {column}: the id {id!r} is also that of "
                f"{earlier.origin.rpartition(': ')[2]}. Make them differ, or leave --id out."
            )
        yield id


def _tags(row: DataRow, columns: Sequence[str]) -> list[str]:
    tags = [
        tag.lower()
        for column in columns
        for tag in texts_in(unpacked(row.values[column]), "\n|;,", f"{row.origin}: {column}")
        if tag
    ]
    if long := [tag for tag in tags if len(tag) > _LONGEST_TAG]:
        raise InputError(f"{row.origin}: the tag {long[0]!r:.80} passes {_LONGEST_TAG} characters.")
    return list(dict.fromkeys(tags))
