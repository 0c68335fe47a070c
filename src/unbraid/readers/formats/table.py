"""Any table of messages."""

from collections.abc import Iterator

from unbraid.chat import Message
from unbraid.readers.format import Format, Job
from unbraid.readers.records import to_message


def parse(job: Job) -> Iterator[Message]:
    for file in job.files:
        stem = file.stem
        for number, line in enumerate(file.lines()):
            if line.strip():
                yield to_message(line, number, stem)


FORMAT = Format(lambda file: file.head.startswith("{"), parse)
