"""Proves the library's machine code. It trusts nothing from the generator that wrote it.

    terms       what a register holds: a number, a public address, or an expression over the inputs
    machines/   run instructions on terms, and check each address. This proves memory safety and
                constant time, as a secret can be neither an address nor a loop's counter
    induction   runs a routine's entry, one arbitrary round of each loop, and its exit
    domains/    give each term its bounds, and a linear form in which carries are unknowns
    algebra     turns such forms into polynomials over the field, if every carry cancels
    exact       proves a small stage's integers, with `solver` (z3) and `remainders`
    contracts/  say, for each routine, which polynomials or integers its result must be
    theorem     puts these together for one routine
    operations/ put the routines' contracts together for an exported function
    command     does both for a library

No step samples or guesses an answer. Where a rule is too weak, a right routine is refused.
"""
