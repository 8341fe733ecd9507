"""cloudpickle, but code keeps its file's name."""

import io
import marshal
from types import CodeType

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> object:
        # cloudpickle 3.1.3 renames each file to "<dynamic-code>". The name says whose code it is,
        # and where a report should point, so a worker would answer differently without it.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def dumps(value: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()
