"""Dictionaries and sets that can be keyed by symbols.

Each wraps a real one whose keys all have the same hash. Python then finds a key by comparing it
with the others, and a symbol can answer that. The order of such a set is not that of a real one, so
a run goes through it in an order that the path chooses, and a proof covers every choice.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from functools import partial
from itertools import chain, pairwise
from types import FunctionType
from typing import Any, NoReturn

from allocators import Bucket
from axioms.symbolic.guards import places
from axioms.symbolic.guards.allowed import DICTS, KEYS, SETS
from axioms.symbolic.guards.call import Substitutes, callee, current, refuse
from axioms.symbolic.symbol import is_rational, is_symbol

_KEY_VIEW: type = type({}.keys())
_PUBLIC = {name for kind in (*DICTS, set, _KEY_VIEW) for name in dir(kind) if name[0] != "_"}
_COMBINES = "hashes numbers, and combines a dictionary or a set with a value of another kind"


def _leaves(key: Any) -> Iterator[Any]:
    kind: Any = type(key)
    if kind.__eq__ is tuple.__eq__ and kind.__hash__ is tuple.__hash__:
        for part in tuple.__iter__(key):
            yield from _leaves(part)
    elif _is_frozen_record(kind):
        fields = kind.__dataclass_fields__.values()
        yield from _leaves(tuple(getattr(key, one.name) for one in fields if one.compare))
    else:
        yield key


def _is_frozen_record(kind: Any) -> bool:
    """Whether this is a dataclass that hashes just the fields that it compares."""
    codes = [getattr(vars(kind).get(name), "__code__", None) for name in ("__eq__", "__hash__")]
    if not all(code and places.is_dataclass_method(code) for code in codes):
        return False
    fields = kind.__dataclass_fields__.values()
    return kind.__dataclass_params__.frozen and not any(one.hash for one in fields)


def _is_value(leaf: object) -> bool:
    return type(leaf) in KEYS or is_symbol(leaf) or is_rational(type(leaf))


class _WrappedKey:
    """A key with a constant hash, so that Python has to compare it with the other keys."""

    __slots__ = ("key",)

    def __init__(self, key: Any) -> None:
        # Comparing finds what hashing would only if equal keys are known to hash alike.
        for leaf in _leaves(key):
            equality: object = type(leaf).__eq__
            if not (_is_value(leaf) or equality is object.__eq__):
                refuse(f"hashes numbers, and also a key of type {type(leaf).__name__}")
        self.key = key

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: Any) -> bool:
        return self.key is other.key or bool(self.key == other.key)


_key = operator.attrgetter("key")


def _pair(entry: tuple[_WrappedKey, Any]) -> tuple[Any, Any]:
    return entry[0].key, entry[1]


class _Iterator:
    """An iterator that, like a real container's, has no type that `isinstance` can name."""

    def __init__(self, iterator: Iterator[Any]) -> None:
        self._iterator = iterator

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._iterator)


def _key_method(name: str) -> Callable[..., Any]:
    def method(self: "Keyed", key: Any, /, *rest: Any, **options: Any) -> Any:
        wrapped = _WrappedKey(key)
        self._only_added &= name in ("add", "__contains__")
        try:
            return getattr(self._real, name)(wrapped, *rest, **options)
        except KeyError as error:
            raise KeyError(key) if error.args and error.args[0] is wrapped else error from None

    return method


def _collection_method(name: str) -> Callable[..., Any]:
    """Make a method whose arguments, if it has any, are collections."""

    def method(self: "Keyed", /, *others: Any, **named: Any) -> Any:
        self._only_added = False
        result = getattr(self._real, name)(*(_entries(self._real, one) for one in others))
        return method(self, named) if named else _as_keyed(result)

    return method


def _operator(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def method(self: "Keyed", other: Any) -> Any:
        # A real set on the left may have been meant to change in place, and has declined.
        declined = reflected and type(other) is set and type(self) is _Set
        converted = _with_wrapped_keys(other)
        if converted is None and operation is operator.add:
            return NotImplemented  # As in `items += mapping`, which the list then does.
        if type(self) is _Keys and type(other) in (list, tuple):
            converted = list(map(_WrappedKey, other))
        if declined or converted is None:
            refuse(_COMBINES)
        if operation is operator.ior and isinstance(self._real, dict):
            converted = _entries(self._real, other)
        result = operation(converted, self._real) if reflected else operation(self._real, converted)
        self._only_added &= result is not self._real
        return self if result is self._real else _as_keyed(result)

    return method


def _with_wrapped_keys(value: Any) -> Any:
    """A real container with the wrapped keys of this dictionary, set or key view, or None."""
    kind: Any = type(value)
    if issubclass(kind, Keyed):
        return None if kind is _Items else value._real
    if kind in SETS:
        return kind(map(_WrappedKey, value))
    if kind is _KEY_VIEW:
        return dict.fromkeys(map(_WrappedKey, value)).keys()
    if kind in DICTS:
        entries = {_WrappedKey(key): entry for key, entry in value.items()}
        return kind(value.default_factory, entries) if kind is defaultdict else kind(entries)
    return None


def _entries(receiver: Any, value: Any) -> Any:
    """Wrap the keys in `value`, so that it can be passed to a method of `receiver`."""
    converted, ordered = _with_wrapped_keys(value), isinstance(receiver, dict)
    if converted is not None and (isinstance(converted, dict) or not ordered):
        return converted
    if hasattr(value, "keys"):
        if type(receiver).update is not dict.update:
            refuse(_COMBINES)
        # As in `dict.update`, which goes by a subclass's methods only if it has its own order.
        raw = issubclass(type(value), dict) and type(value).__iter__ is dict.__iter__
        value = dict.items(value) if raw else [(key, value[key]) for key in [*value.keys()]]
    if ordered and not isinstance(receiver, Counter):
        return ((_WrappedKey(key), entry) for key, entry in value)
    return map(_WrappedKey, value)


def _as_keyed(result: Any) -> Any:
    kind = type(result)
    if issubclass(kind, dict) and kind not in DICTS:
        refuse("hashes numbers, and copies a subclass of a dictionary")
    return KeyedDict(result) if kind in DICTS else _Set(result) if kind in SETS else result


class Keyed:
    """The base of our containers. `_real` is a real one with wrapped keys.

    `_only_added` says that members were only ever added one by one, which fixes a set's order.
    """

    __slots__ = ("_only_added", "_real")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, real: Any, only_added: bool = False) -> None:
        self._real, self._only_added = real, only_added

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """What `isinstance` sees."""
        return type(self._real)

    def __getattribute__(self, name: str) -> Any:
        # Python hides an AttributeError from the hooks when it falls back on a `__getattr__`.
        of_class = name in _PUBLIC and name not in getattr(self, "__dict__", ())
        if of_class and hasattr(type(self), name) != hasattr(self.__class__, name):
            refuse(f"hashes numbers, and uses the attribute {name} of a container")
        return object.__getattribute__(self, name)

    def __len__(self) -> int:
        return len(self._real)

    def __iter__(self) -> Iterator[Any]:
        return _Iterator(map(_key, self._real))

    def __repr__(self) -> NoReturn:
        refuse("hashes numbers, and turns a dictionary or a set into text")


class _Keys(Keyed):
    __slots__ = ()

    def __reversed__(self) -> Iterator[Any]:
        return _Iterator(map(_key, reversed(self._real)))


class _Items(Keyed):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        return _Iterator(map(_pair, self._real))

    def __reversed__(self) -> Iterator[Any]:
        return _Iterator(map(_pair, reversed(self._real)))

    def __eq__(self, other: object) -> NoReturn:
        refuse(_COMBINES)


@MutableMapping.register
class KeyedDict(_Keys):
    __slots__ = ()

    def keys(self) -> _Keys:
        return _Keys(self._real.keys())

    def values(self) -> Any:
        return self._real.values()

    def items(self) -> _Items:
        return _Items(self._real.items())

    def popitem(self, *last: bool, **options: bool) -> tuple[Any, Any]:
        return _pair(self._real.popitem(*last, **options))

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        return list(map(_pair, self._real.most_common(n)))

    def elements(self) -> Iterator[Any]:
        return chain(map(_key, self._real.elements()))


class _Set(Keyed):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        wrapped_keys, call = list(self._real), current.get()
        keys = [wrapped.key for wrapped in wrapped_keys]
        if call and call.path:
            # Two real sets have the same order if the same members were added in the same order.
            known = call.set_orders if self._only_added else {}
            if (name := tuple(map(id, keys))) not in known:
                known[name] = [keys.pop(call.path.choose(len(keys))) for _ in wrapped_keys]
            keys = known[name]
        return _Iterator(self._while_unchanged(wrapped_keys, keys))

    def _while_unchanged(self, wrapped_keys: list[_WrappedKey], keys: list[Any]) -> Iterator[Any]:
        for index in range(len(keys) + 1):
            if list(map(id, self._real)) != list(map(id, wrapped_keys)):
                refuse("changes a set while it goes through it")
            yield from keys[index : index + 1]

    def pop(self) -> Any:
        for key in self:
            self.remove(key)
            return key
        return self._real.pop()


def _add_methods(kind: type, make: Callable[[str], Any], names: str) -> None:
    for name in names.split():
        setattr(kind, name, method := make(name))
        method.__name__ = name


def _named_operator(name: str) -> Any:
    reflected = not hasattr(operator, name)
    return _operator(getattr(operator, name.replace("__r", "__")), reflected)


for _kind in (_Keys, _Set):
    _add_methods(_kind, _key_method, "__contains__")
    _add_methods(_kind, _collection_method, "isdisjoint")
    _add_methods(_kind, _named_operator, "__eq__ __ne__ __lt__ __le__ __gt__ __ge__")
    for _name in ("or", "and", "sub", "xor", "add"):
        _add_methods(_kind, _named_operator, f"__{_name}__ __r{_name}__ __i{_name}__")
_add_methods(
    KeyedDict, _key_method, "__getitem__ __setitem__ __delitem__ get move_to_end pop setdefault"
)
_add_methods(KeyedDict, _collection_method, "__neg__ __pos__ clear copy subtract total update")
_add_methods(_Set, _key_method, "add discard remove")
_add_methods(
    _Set,
    _collection_method,
    "clear copy difference difference_update intersection intersection_update",
)
_add_methods(_Set, _collection_method, "issubset issuperset symmetric_difference union update")


def for_key(container: Any, key: object) -> Any:
    """A keyed copy of a real container if the key has a symbol, and otherwise the container."""
    if type(container) in (dict, *SETS) and any(map(is_symbol, _leaves(key))):
        return copy(container)
    return container


def get(real: Any, key: object, /, *default: object) -> Any:
    return for_key(real, key).get(key, *default)


def fromkeys(kind: Any, keys: Iterable[Any], value: object = None, /) -> Any:
    made = callee(kind)()
    for key in keys:
        made[key] = value
    return made


def copy(real: Any, /) -> Any:
    return _as_keyed(_with_wrapped_keys(real))


def fill(made: KeyedDict, /, *sources: Any, **entries: Any) -> None:
    """What `__init__` does for a real dictionary."""
    if isinstance(made._real, defaultdict):
        made._real.default_factory, sources = callee(next(iter(sources), None)), sources[1:]
    KeyedDict.update(made, *sources, **entries)  # type: ignore[attr-defined]


def _new_dict(kind: Any, /, *sources: Any, **entries: Any) -> Any:
    made = KeyedDict(kind())
    fill(made, *sources, **entries)
    return made


def _new_set(kind: type, members: Iterable[Any] = (), /) -> _Set:
    one_by_one = not isinstance(members, (*DICTS, *SETS))
    return _Set(kind(_entries(set(), members)), only_added=one_by_one)


def _in_any_order(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Call `sorted`, `min` or `max`. If a set has no ties, only one of its orders is needed."""
    key = options.get("key")
    if len(arguments) == 1 and type(arguments[0]) is _Set and _has_no_effect(key):
        members = [wrapped.key for wrapped in arguments[0]._real]
        if all(map(_is_ordered, members)):
            ranks = sorted(map(key, members) if key else members)
            if all(first < second for first, second in pairwise(ranks)):
                return function(members, **options)
    return function(*arguments, **options)


def _is_ordered(value: Any) -> bool:
    return all(map(_is_ordered, value)) if type(value) in (tuple, Bucket) else _is_value(value)


def _has_no_effect(key: Any) -> bool:
    if type(key) is FunctionType:
        holds = key.__closure__ or key.__defaults__ or key.__kwdefaults__
        nested = any(type(one) is type(key.__code__) for one in key.__code__.co_consts)
        return not (holds or nested) and set(key.__code__.co_names) <= set(Bucket._fields)
    getter = type(key) in (operator.attrgetter, operator.itemgetter)
    return getter or key is None or key is operator.neg


KEYED_DICTS: Substitutes = {
    **{id(kind): partial(_new_dict, kind) for kind in DICTS},
    **{id(function): partial(_in_any_order, function) for function in (sorted, min, max)},
}
KEYED_SETS: Substitutes = {id(kind): partial(_new_set, kind) for kind in SETS}
