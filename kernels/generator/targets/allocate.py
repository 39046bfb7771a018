"""Gives one block's values registers, evicting the one whose next use is furthest (Belady)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..ir.program import Value
from .machine import Speller

NEVER = 2**30
WIDENING_LOADS = ("load_all", "load_mask", "load_masks")
SECOND_RESULTS = ("carry", "high_word")
USES_THAT_REPAY_A_LOAD = 4
# The arguments that may change places.
EXCHANGEABLE = {
    **dict.fromkeys(("add", "and", "or", "xor", "add_words"), (0, 1)),
    **dict.fromkeys(("mul", "mul_low_half", "mul_words", "mul_signed_halves"), (0, 1)),
    **dict.fromkeys(("madd_low", "madd_high"), (1, 2)),
    "xor3": (0, 1, 2),
}


class Frame:
    """The stack slots where values rest. Constants and loads need none: they are read again."""

    def __init__(self) -> None:
        self.slot: dict[Value, int] = {}
        self.free: list[int] = []
        self.size = self.bytes = 0

    def new_slot(self) -> int:
        if self.free:
            return self.free.pop()
        self.size += 1
        return self.size - 1


class Allocator:
    """Writes a block. `lasting` values are left in stack slots, for later blocks."""

    def __init__(self, speller: Speller, frame: Frame, lasting: set[Value]) -> None:
        self.speller, self.frame, self.lasting = speller, frame, lasting
        self.free = list(range(len(speller.registers)))
        self.register: dict[Value, int] = {}
        self.uses: dict[Value, list[int]] = defaultdict(list)  # the last one first
        self.state_of: dict[Value, Value] = {}  # for each of a loop's next values
        self.homes: Mapping[Value, int] = {}
        self.high_word: dict[Value, Value] = {}
        self.flag_from: Value | None = None
        self.phases = {""}
        self.lines: list[str] = []

    def _name(self, value: Value) -> str:
        return self.speller.registers[self.register[value]]

    def _next_use(self, value: Value) -> int:
        return self.uses[value][-1] if self.uses[value] else NEVER

    def _address(self, value: Value) -> str:
        if value in self.frame.slot:
            return self.speller.slot_address(self.frame.slot[value])
        return self.speller.address(value)

    def _is_in_memory(self, value: Value) -> bool:
        return value in self.frame.slot or value.op.startswith(("constant", "load"))

    def _save(self, value: Value, pinned: Sequence[Value]) -> None:
        """A loop's next state goes straight to its slot if the present one is finished with."""
        state = None if value in self.lasting else self.state_of.get(value)
        if state is None or state in self.homes or state in pinned or self.uses[state]:
            self.frame.slot[value] = self.frame.new_slot()
        else:
            self.frame.slot[value] = self.frame.slot[state]
        self.lines += self.speller.save(self._address(value), self._name(value))

    def _take_register(self, owner: Value, pinned: Sequence[Value], wanted: int = NEVER) -> int:
        bank = self.speller.bank(owner)
        free = [register for register in self.free if register in bank]
        if not free:
            others = (v for v, register in self.register.items() if register in bank)
            victim = max((v for v in others if v not in pinned), key=self._next_use)
            if not self._is_in_memory(victim):
                self._save(victim, pinned)
            return self.register.pop(victim)
        return self.free.pop(self.free.index(wanted if wanted in free else free[-1]))

    def _copy(self, register: int, value: Value) -> None:
        to = self.speller.registers[register]
        if value in self.register and not (value.op == "constant" and value.top == 0):
            self.lines += self.speller.copy(to, self._name(value))
        elif value in self.frame.slot:
            self.lines += self.speller.reload(to, self._address(value))
        else:
            self.lines += self.speller.fetch(to, value)

    def _in_register(self, value: Value, pinned: Sequence[Value]) -> str:
        if value not in self.register:
            register = self._take_register(value, pinned)
            self._copy(register, value)
            self.register[value] = register
        return self._name(value)

    def _may_stay_in_memory(self, value: Value) -> bool:
        """A load of its own costs an instruction, which only several uses soon repay."""
        if value in self.register or value.op in WIDENING_LOADS:
            return False
        uses = self.uses[value]
        if len(uses) < USES_THAT_REPAY_A_LOAD or self.speller.program.target.lanes == 1:
            return True
        soon = uses[-USES_THAT_REPAY_A_LOAD]
        return len(self.free) < 2 and max(map(self._next_use, self.register)) < soon

    def _release(self, value: Value) -> None:
        if value in self.register:
            self.free.append(self.register.pop(value))
        borrowed = value in self.lasting or value in self.state_of
        is_home = value.op == "state" and value not in self.homes
        if value in self.frame.slot and not borrowed and not is_home:
            self.frame.free.append(self.frame.slot.pop(value))

    def _arguments(self, value: Value) -> list[Value]:
        """In the best order: first one that may be overwritten, and last one that is in memory."""
        args = [arg for arg in value.args if arg.op != "carry"]
        if args != list(value.args) and value.args[-1].args[0] is not self.flag_from:
            raise ValueError(f"{self.speller.program.name}: a carry is lost before its {value.op}")
        places = EXCHANGEABLE.get(value.op, ())
        if 0 in places and self.speller.is_destructive(value):
            dying = (i for i in places if args[i] in self.register and len(self.uses[args[i]]) == 1)
            first = next(dying, 0)
            args[0], args[first], places = args[first], args[0], places[1:]
        if len(places) > 1 and args[-2] not in self.register:
            # Of two in memory, the one that comes up again sooner gets the register.
            first, second = ((self.uses[arg][-2:-1] or [NEVER])[0] for arg in args[-2:])
            if args[-1] in self.register or second < first:
                args[-2:] = args[-1], args[-2]
        return args

    def _operation(self, value: Value) -> None:
        args, speller = self._arguments(value), self.speller
        destructive, optional = speller.is_destructive(value), speller.in_memory(value, args)
        sources = [""] * destructive  # which is `outs[0]`, once that is known
        for i, arg in enumerate(args[destructive:], destructive):
            stays = i in optional and self._may_stay_in_memory(arg)
            sources.append(self._address(arg) if stays else self._in_register(arg, args))
        for arg in set(args):
            self.uses[arg].pop()
        dead = [arg for arg in dict.fromkeys(args) if not self.uses[arg]]

        if value.op == "store":
            self.lines += speller.save(speller.address(value), sources[0])
        else:
            outs = self._place_results(value, args, dead)
            sources[:destructive] = outs[:destructive]
            self.lines += speller.spell(value, args, outs, sources)
            self.flag_from = value if speller.writes_flag(value) else self.flag_from
        for arg in dead:
            self._release(arg)

    def _place_results(self, value: Value, args: list[Value], dead: list[Value]) -> list[str]:
        wanted = self.homes.get(self.state_of.get(value, value), NEVER)
        if not self.speller.is_destructive(value):
            for arg in dead:
                if arg in self.register and not self.speller.reads_late(value):
                    self.free.append(self.register.pop(arg))
            self.register[value] = self._take_register(value, args, wanted)
        elif args[0] in dead and args[0] in self.register:
            self.register[value] = self.register.pop(args[0])
        else:
            self.register[value] = self._take_register(value, args, wanted)
            self._copy(self.register[value], args[0])
        if high := self.high_word.get(value):
            self.register[high] = self._take_register(high, [*args, value])
        return [self._name(result) for result in (value, high) if result]

    def _hand_over(self, successors: Mapping[Value, Value], homes: Mapping[Value, int]) -> None:
        """Moves each successor to where a loop keeps its state, all as if at once."""
        for state, value in successors.items():
            if state not in homes and self.frame.slot.get(value) != self.frame.slot[state]:
                source = self._in_register(value, ())
                self.lines += self.speller.save(self._address(state), source)
        moves = {homes[state]: value for state, value in successors.items() if state in homes}
        self.register = {v: r for v, r in self.register.items() if v in moves.values()}
        moves = {home: v for home, v in moves.items() if self.register.get(v) != home}
        while moves:
            busy = {self.register[v]: v for v in moves.values() if v in self.register}
            home = next((home for home in moves if home not in busy), None)
            if home is None:  # a cycle, which a register that is nobody's home breaks
                value = busy[next(iter(moves))]
                spare = next(r for r in range(len(homes), NEVER) if r not in busy)
                self._copy(spare, value)
                self.register[value] = spare
            else:
                self._copy(home, moves.pop(home))

    def run(
        self,
        code: Sequence[Value],
        entering: Mapping[Value, int],
        successors: Mapping[Value, Value],
        homes: Mapping[Value, int],
    ) -> list[str]:
        """State arrives in the registers of `entering`, and leaves in `homes` or in its slots."""
        self.homes = {**entering, **homes}
        self.state_of = {value: state for state, value in successors.items()}
        self.high_word = {value.args[0]: value for value in code if value.op == "high_word"}
        for value in successors.values():
            self.uses[value] = [len(code)]
        for index in reversed(range(len(code))):
            for arg in set(code[index].args) if code[index].op not in SECOND_RESULTS else ():
                self.uses[arg].append(index)
        for value, register in entering.items():
            self.frame.slot.pop(value, None)
            self.register[value] = register
            self.free.remove(register)
        self.speller.begin_block()
        for value in [*entering, *code]:
            if value.args and value.phase not in self.phases:
                self.phases.add(value.phase)
                self.lines.append(f"{self.speller.comment} {value.phase}")
            if value.args and value.op not in SECOND_RESULTS:
                self._operation(value)
            if value in self.lasting:
                self._in_register(value, [self.high_word.get(value, value)])
                self._save(value, ())
            if not self.uses[value]:
                self._release(value)
        self._hand_over(successors, homes)
        return self.lines
