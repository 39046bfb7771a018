"""From a program to one assembly routine: orders each block, and gives its values their places."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from ..ir.program import Block, Program, Value
from . import tuned
from .allocate import Allocator, Frame
from .describe import describe
from .machine import Machine, Speller, Tuning
from .rebalance import rebalance
from .schedule import schedule


def _isolate_successors(loop: Block) -> None:
    """Gives each part of the state a next value of its own, made in the loop.

    The allocator may then write a next value over the present one as soon as that is finished with.
    """
    unclaimed, following = {value for value in loop.code if value.args}, []
    for state, value in zip(loop.state, loop.following):
        if value is not state and value not in unclaimed:
            value = replace(value, op="copy", args=(value,), detail=None)
            loop.code.append(value)
        unclaimed.discard(value)
        following.append(value)
    loop.following = following


def _store_early(block: Block) -> None:
    """Puts each store straight after what it stores."""
    made = set(block.code)
    stores: dict[Value | None, list[Value]] = {}
    for value in block.code:
        if value.op == "store":
            stores.setdefault(value.args[0] if value.args[0] in made else None, []).append(value)
    others = [value for value in block.code if value.op != "store"]
    block.code = stores.get(None, []) + [v for x in others for v in (x, *stores.get(x, []))]


def _used_later(blocks: list[Block]) -> list[set[Value]]:
    """For each block, the values that a later one reads, loop state on its way there included."""
    later: list[set[Value]] = [set()]
    for block in reversed(blocks[1:]):
        reads = {arg for value in block.code for arg in value.args}
        later.insert(0, later[0] | reads | set(block.following))
    for index, block in enumerate(blocks):
        for earlier in later[: max(index - 1, 0)]:
            earlier.update(block.initial)
    return later


def _order(block: Block, machine: Machine, tuning: Tuning, needed: set[Value]) -> list[Value]:
    applies = block.count is not None or tuning.everywhere
    if tuning.early_stores:
        _store_early(block)
    if applies and tuning.regroup:
        rebalance(block, machine.timing, needed, "add")
    for value in block.code if tuning.double_by_shift else ():
        if value.op == "add" and value.args[0] is value.args[1]:
            value.op, value.args, value.detail = "shift_left", value.args[:1], 1
    if any(value.op in ("carryless", "map_bytes") for value in block.code):
        rebalance(block, machine.timing, needed, "xor", 3 if machine.three_way_xor else 2)
    return schedule(block, machine, tuning) if applies and tuning.window else block.code


def home_count(speller: Speller, loop: Block) -> int:
    """How many registers, from the first, hold the loop's state between rounds."""
    machine = speller.program.target
    assert isinstance(machine, Machine)
    in_first_bank = takewhile(lambda state: 0 in speller.bank(state), loop.state)
    return min(len(list(in_first_bank)), len(speller.registers) - machine.spare_registers)


def write_blocks(program: Program, tuning: Tuning, frame: Frame) -> tuple[Speller, list[list[str]]]:
    """Each block's lines. This uses the program up."""
    machine, blocks = program.target, program.blocks
    assert isinstance(machine, Machine)
    program.prune()
    speller = machine.speller(program)
    for loop in blocks[1::2]:
        _isolate_successors(loop)
    written = []
    homes: dict[Value, int] = {}
    for index, (block, lasting) in enumerate(zip(blocks, _used_later(blocks))):
        entering = homes
        if block.count is None:
            loop = blocks[index + 1] if index + 1 < len(blocks) else Block()
            successors = dict(zip(loop.state, loop.initial))
            homes = dict(zip(loop.state, range(home_count(speller, loop))))
            frame.slot |= {state: frame.new_slot() for state in loop.state if state not in homes}
            lasting -= set(loop.state)
        else:
            successors = dict(zip(block.state, block.following))
            earlier = {arg for value in block.code for arg in value.args} - set(block.code)
            lasting = (lasting | earlier) - set(block.state)
        code = _order(block, machine, tuning, lasting | set(successors.values()))
        written.append(Allocator(speller, frame, lasting).run(code, entering, successors, homes))
    return speller, written


def routine(program: Program, tuning: Tuning, frame: Frame | None = None) -> str:
    """`tuning` serves unless tools/tune has found better."""
    program.prune()
    frame, opening = frame or Frame(), describe(program)
    tuning = tuned.adjust(tuning, tuned.settings_of(program.name))
    speller, written = write_blocks(program, tuning, frame)
    frame.bytes = frame.size * speller.width
    lines: list[str] = []
    for index, (block, body) in enumerate(zip(program.blocks, written)):
        if block.count is not None:
            body = speller.reordered(body, home_count(speller, block))
            body = speller.loop(block, f"loop{index}", body)
        lines += body
    comments = [f"{speller.comment} {line}".rstrip() for line in opening]
    return "\n".join([*comments, *speller.routine(lines, frame.size), ""])
