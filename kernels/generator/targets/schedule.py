"""Reorders a block so that long dependency chains start early.

The CPU reorders too, but sees only some tens of vector instructions ahead. This is list
scheduling: in each cycle of a model, the operations that feed the longest chains start first.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from random import Random

from ..ir.program import Block, Value
from .machine import Cost, Machine, Timing, Tuning

SHAKE = 4  # cycles


def heights(code: list[Value], timing: Timing) -> dict[Value, int]:
    """The cycles from each operation's start to the end of the longest chain that it feeds."""
    height: dict[Value, int] = defaultdict(int)
    for value in reversed(code):
        height[value] += timing.cost(value)[0]
        for arg in value.args:
            height[arg] = max(height[arg], height[value])
    return height


def _planned(timing: Timing, tuning: Tuning) -> Timing:
    def cost(value: Value) -> Cost:
        latency, unit = timing.cost(value)
        return max(latency + (tuning.quick if latency <= 2 else tuning.slow), 1), unit

    return Timing(timing.width + tuning.wider, timing.units, cost)


class _Queue:
    """The operations that are within the window, and whose arguments have all been started."""

    def __init__(self, code: list[Value], height: dict[Value, int]) -> None:
        self.code, self.place = code, {value: i for i, value in enumerate(code)}
        by_height = sorted(code, key=height.__getitem__, reverse=True)
        self.rank = {value: i for i, value in enumerate(by_height)}
        self.missing = {value: self.place.keys() & value.args for value in code}  # until it starts
        self.users: dict[Value, list[Value]] = defaultdict(list)
        for value, args in self.missing.items():
            for arg in args:
                self.users[arg].append(value)
        self.earliest = dict.fromkeys(code, 0)
        self.computing = sum(value.op != "store" for value in code)
        self.waiting: list[Value] = []
        self.oldest = self.admitted = 0

    def admit(self, window: int) -> Value:
        """Moves the window on to the oldest operation that has not started, and returns that."""
        while self.code[self.oldest] not in self.missing:
            self.oldest += 1
        entering = self.code[self.admitted : self.oldest + window]
        self.waiting += [value for value in entering if not self.missing[value]]
        self.admitted = self.oldest + window
        return self.code[self.oldest]

    def ready(self, cycle: int, oldest: Value) -> list[Value]:
        """Highest first. An output may be an input too, so a store passes no computation."""
        found = [value for value in self.waiting if self.earliest[value] <= cycle]
        if self.computing:
            found = [value for value in found if value.op != "store" or value is oldest]
        return sorted(found, key=self.rank.__getitem__)

    def start(self, value: Value, done_at: int) -> None:
        self.waiting.remove(value)
        del self.missing[value]
        self.computing -= value.op != "store"
        for user in self.users[value]:
            self.earliest[user] = max(self.earliest[user], done_at)
            self.missing[user].remove(value)
            if not self.missing[user] and self.place[user] < self.admitted:
                self.waiting.append(user)


def schedule(block: Block, machine: Machine, tuning: Tuning) -> list[Value]:
    """No operation moves up by more than the tuning's window, or needs a reserved register."""
    timing, window = _planned(machine.timing, tuning), tuning.window
    registers = machine.registers - tuning.reserve
    loads = [value for value in block.code if not value.args]
    code = [value for value in block.code if value.args]
    assert all(value.op not in ("carry", "high_word") for value in code), "chains keep their order"
    height = heights(code, timing)
    if tuning.seed:
        shake = Random(tuning.seed).random  # the one method whose sequence Python keeps fixed
        height = {value: height[value] + int(SHAKE * shake()) for value in code}
    queue = _Queue(code, height)
    uses = Counter(arg for value in code for arg in set(value.args))
    uses.update(block.following)
    cost = {value: timing.cost(value) for value in code}
    live = set(block.state)
    order: list[Value] = []
    cycle = 0

    while len(order) < len(code):
        oldest = queue.admit(window)
        busy: list[str | None] = []
        for value in queue.ready(cycle, oldest):
            latency, unit = cost[value]
            if unit and busy.count(unit) == timing.units[unit]:
                continue
            dying = [arg for arg in value.args if uses[arg] == 1 and arg in live]
            if len(live) >= registers and not dying and value is not oldest:
                continue
            uses.subtract(set(value.args))
            live.difference_update(dying)
            live.add(value)
            queue.start(value, cycle + latency)
            order.append(value)
            busy.append(unit)
            if len(busy) == timing.width:
                break
        cycle += 1
    return loads + order
