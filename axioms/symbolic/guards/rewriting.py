"""A function's code, rewritten so that hooks see the operands of every instruction that matters.

Bytecode is rewritten and not source, because a rule from `exec` or a prompt has no source.
"""

import dis
import sys
from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import Any

from axioms.symbolic.guards import addresses, hooks, places
from axioms.symbolic.guards.bytecode import PUSH, Op, is_jump, spliced
from axioms.symbolic.guards.call import callee
from axioms.symbolic.guards.reach import KEEPS_STATE

TESTED_VERSIONS = ((3, 11), (3, 12), (3, 13), (3, 14))
"""Of CPython. Before adding one, read its new instructions and run tests/axioms/symbolic on it."""

# These move values about, or act on them only through their own special methods.
_KEPT = """
    BEFORE_WITH BINARY_SLICE BINARY_SUBSCR BUILD_CONST_KEY_MAP BUILD_LIST BUILD_MAP BUILD_SLICE
    BUILD_STRING BUILD_TUPLE CALL_FUNCTION_EX CALL_INTRINSIC_1 CHECK_EXC_MATCH CLEANUP_THROW
    COMPARE_OP CONTAINS_OP CONVERT_VALUE COPY COPY_FREE_VARS DELETE_DEREF DELETE_FAST DICT_MERGE
    DICT_UPDATE END_FOR END_SEND FORMAT_SIMPLE FORMAT_VALUE FORMAT_WITH_SPEC FOR_ITER GET_ITER
    GET_LEN GET_YIELD_FROM_ITER JUMP_BACKWARD_NO_INTERRUPT JUMP_FORWARD LIST_APPEND LIST_EXTEND
    LIST_TO_TUPLE LOAD_ASSERTION_ERROR LOAD_CLOSURE LOAD_COMMON_CONSTANT LOAD_CONST LOAD_DEREF
    LOAD_FAST LOAD_FAST_AND_CLEAR LOAD_FAST_BORROW LOAD_FAST_BORROW_LOAD_FAST_BORROW LOAD_FAST_CHECK
    LOAD_FAST_LOAD_FAST LOAD_SMALL_INT LOAD_SPECIAL MAKE_CELL MAKE_FUNCTION MAP_ADD MATCH_KEYS
    MATCH_MAPPING MATCH_SEQUENCE NOP NOT_TAKEN POP_EXCEPT POP_ITER POP_TOP PUSH_NULL RAISE_VARARGS
    RERAISE RESUME RETURN_CONST RETURN_GENERATOR RETURN_VALUE SEND SET_FUNCTION_ATTRIBUTE
    STORE_DEREF STORE_FAST STORE_FAST_LOAD_FAST STORE_FAST_STORE_FAST SWAP TO_BOOL UNARY_INVERT
    UNARY_NEGATIVE UNARY_NOT UNARY_POSITIVE UNPACK_EX UNPACK_SEQUENCE WITH_EXCEPT_START YIELD_VALUE
"""
_KEPT_NAMES = frozenset(_KEPT.split())
_GLOBAL_WRITES = ("STORE_GLOBAL", "DELETE_GLOBAL")
_POP: Op = ("POP_TOP", 0)
_NULL_IS_ABOVE = sys.version_info >= (3, 13)  # Where a call has its empty slot for `self`.
_REWRITTEN = object()  # The last constant of code that is rewritten.


def is_tested_interpreter() -> bool:
    usual = sys.implementation.name == "cpython" and "t" not in getattr(sys, "abiflags", "")
    return usual and sys.version_info[:2] in TESTED_VERSIONS


def is_rewritten(code: CodeType) -> bool:
    return any(constant is _REWRITTEN for constant in code.co_consts)


def rewritten(code: CodeType, keyed: bool) -> CodeType:
    """The code with hooks added. With `keyed`, hooks build its dictionaries too.

    Code with an instruction that is not known here comes back unchanged, and is distrusted if it
    runs.
    """
    return _rewritten(code, id(code), keyed)


@lru_cache(maxsize=1024)
def _rewritten(code: CodeType, identity: int, keyed: bool) -> CodeType:
    if is_rewritten(code):
        return code
    pieces: list[tuple[dis.Instruction, list[Op]]] = []
    pending: list[Op] = []
    instructions = list(dis.get_instructions(code))
    for one, following in zip(instructions, [*instructions[1:], instructions[0]], strict=True):
        ops: list[Op] | None = []
        if one.opname in ("KW_NAMES", "PRECALL"):
            pending.append(_kept(one))  # Nothing may come between these and their CALL.
        elif one.opname in ("CALL", "CALL_KW"):
            depth = (one.arg or 0) + 1 + _NULL_IS_ABOVE + (one.opname == "CALL_KW")
            ops, pending = [*_replace_at(depth, callee), *pending, _kept(one)], []
        elif places.is_dataclass_method(code) and one.opname != "EXTENDED_ARG":
            ops = [_kept(one)]  # It is trusted, but it may call a default factory.
        elif (one.opname, following.opname, keyed) == ("BUILD_SET", "CONTAINS_OP", False):
            ops = [_kept(one)]  # The set is never iterated, so its order does not matter.
        elif one.opname != "EXTENDED_ARG":
            ops = (keyed and _keyed(one, following)) or _guarded(one, code)
        if ops is None:
            return code
        pieces.append((one, ops))
    constants = [rewritten(c, keyed) if type(c) is CodeType else c for c in code.co_consts]
    return spliced(code.replace(co_consts=(*constants, _REWRITTEN)), pieces) or code


def _guarded(one: dis.Instruction, code: CodeType) -> list[Op] | None:
    """The instructions that replace this one, or None if it is not known."""
    name, kept, argument = one.opname, _kept(one), one.arg or 0
    named: Op = (PUSH, one.argval)
    null: list[Op] = [("PUSH_NULL", 0)] if _NULL_IS_ABOVE else [("PUSH_NULL", 0), ("SWAP", 2)]
    match name:
        case "RESUME" if argument == 0 and _writes_globals(code):
            # Code that can set a global is distrusted, as it may have done so before the proof.
            return [kept, *_distrust(KEEPS_STATE)]
        case "LOAD_DEREF" if one.argval == "attrgetter":
            return [kept, *_call(hooks.safe_attrgetter, 1)]
        case "BINARY_OP":
            before = _mutation(2) if one.argrepr.endswith("=") else []
            may_make_set = one.argrepr.rstrip("=") in ("|", "&", "-", "^")
            return [*before, kept, *(_pass_to(1, addresses.check_set) if may_make_set else [])]
        case "STORE_SUBSCR" | "DELETE_SUBSCR" | "STORE_SLICE":
            return [*_mutation(3 if name == "STORE_SLICE" else 2), kept]
        case "BUILD_SET":
            return [("BUILD_TUPLE", argument), *_call(hooks.new_set, 1)]
        case "SET_ADD" | "SET_UPDATE":
            hook = hooks.set_add if name == "SET_ADD" else hooks.update
            return [("COPY", argument + 1), *_call(hook, 2), _POP]
        case _ if name in _KEPT_NAMES or name in _GLOBAL_WRITES:
            return [kept]
        case "LOAD_GLOBAL":
            return [
                (name, argument & ~1),
                named,
                *_call(hooks.on_global, 2),
                *null * (argument & 1),
            ]
        case "LOAD_ATTR" | "LOAD_METHOD":
            for_call = name == "LOAD_METHOD" or (sys.version_info >= (3, 12) and argument & 1)
            return [named, *_call(hooks.get_attribute, 2), *null * for_call]
        case "LOAD_SUPER_ATTR":
            return [named, *_call(hooks.get_super_attribute, 4), *null * (argument & 1)]
        case "IMPORT_FROM":
            return [kept, _POP, ("COPY", 1), named, *_call(hooks.get_attribute, 2)]
        case "STORE_ATTR" | "DELETE_ATTR":
            return [("COPY", 1), named, *_call(hooks.on_set_attribute, 2), _POP, kept]
        case "MATCH_CLASS":
            return [*_pass_to(3, hooks.on_class_pattern), kept]
        case "IMPORT_NAME":
            return [("COPY", 2), named, *_call(hooks.on_import, 2), _POP, kept]
        case "IS_OP":
            return [*_pass_to(2, hooks.on_is), kept]
        case "PUSH_EXC_INFO":
            return [kept, *_pass_to(1, hooks.on_except)]
        case "LOAD_BUILD_CLASS":
            return [*_distrust("defines a class"), kept]
        case _ if "JUMP" in name:
            line = one.positions and one.positions.lineno
            mark = places.place(code.co_filename, line or code.co_firstlineno), one.offset
            note: list[Op] = [(PUSH, mark), *_call(hooks.on_branch, 1), _POP]
            return [*note, kept] if "BACKWARD" in name else [kept, *note]
    return None


def _keyed(one: dis.Instruction, following: dis.Instruction) -> list[Op] | None:
    """The instructions that replace this one so that symbols can be keys, if it needs any."""
    name, kept, count = one.opname, _kept(one), one.arg or 0
    stored: Op = (PUSH, following.opname.startswith(("STORE_FAST", "STORE_DEREF")))
    match name:
        case "BUILD_MAP":
            return [("BUILD_TUPLE", 2 * count), stored, *_call(hooks.new_dict, 2)]
        case "BUILD_CONST_KEY_MAP":
            return [("BUILD_TUPLE", count + 1), stored, *_call(hooks.new_dict_of_constants, 2)]
        case "MAP_ADD" if count > 1:
            return [("COPY", count + 2), *_call(hooks.dict_add, 3), _POP]
        case "MAP_ADD" | "DICT_MERGE":
            # These may be gathering keyword arguments, which the interpreter takes to be a dict.
            return [*_replace_at(count + 1 + (name == "MAP_ADD"), hooks.real_dict), kept]
        case "DICT_UPDATE":
            return [("COPY", count + 1), *_call(hooks.update, 2), _POP]
        case "CONTAINS_OP":
            return [("COPY", 2), *_call(hooks.lookup_container, 2), kept]
        case _ if name == "BINARY_SUBSCR" or (name, one.argrepr) == ("BINARY_OP", "[]"):
            return [("SWAP", 2), ("COPY", 2), *_call(hooks.lookup_container, 2), ("SWAP", 2), kept]
    return None


def _writes_globals(code: CodeType) -> bool:
    return any(dis.opname[number] in _GLOBAL_WRITES for number in code.co_code[::2])


def _mutation(depth: int) -> list[Op]:
    """Report that the value at this depth of the stack is about to be changed."""
    return [("COPY", depth), *_call(hooks.on_mutation, 1), _POP]


def _distrust(what: str) -> list[Op]:
    return [(PUSH, what), *_call(hooks.distrust, 1), _POP]


def _kept(one: dis.Instruction) -> Op:
    return one.opname, one.argval if is_jump(one.opname) else one.arg


def _call(hook: Callable[..., Any], count: int) -> list[Op]:
    """Put the hook's result in place of the top values, which are its arguments."""
    under: list[Op] = [("SWAP", depth) for depth in range(count + 1, 1, -1)]
    calls = [(name, count - 1) for name in ("PRECALL", "CALL") if name in dis.opmap]
    return [(PUSH, hook), *under, *calls]


def _pass_to(count: int, hook: Callable[..., Any]) -> list[Op]:
    """Call a hook with the top `count` values of the stack, and leave them there."""
    return [*[("COPY", count)] * count, *_call(hook, count), _POP]


def _replace_at(depth: int, hook: Callable[[Any], Any]) -> list[Op]:
    """Put the hook's result in place of the value at this depth."""
    swap: list[Op] = [("SWAP", depth)] * (depth > 1)
    return [*swap, *_call(hook, 1), *swap]
