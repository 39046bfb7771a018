"""Proves an exported function, from its symbol to its return, out of its stages' contracts.

    theorem         finds the kernels that CPUs choose (`cpus`), and makes each call on each
    calls           sets up a call, and checks the state in which it returns
    specification   what its output must be, with `isogeny` for Ed448 and `fourq`
    machine         runs the compiled C between the stages, which may only move a secret
    x86, aarch64    the instructions that compilers use for that
    outside         libc's functions and the hash, by their contracts
    stages          replaces a stage by its contract, once `arguments` has checked what that assumes
    lanes           says what such a contract gives: `formulas` finds the group law in it

The values, from the bottom up:

    logic           bits, as Boolean functions of the inputs and of the verdicts on them
    elements        polynomials over a field, and when one is zero
    integers        numbers made of bits, and how each was computed
    multiples       unknown points, and which multiple of which point of `groups` each one is
"""
