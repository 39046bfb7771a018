/* The vector registers are the traced code's throughout, so this file must never touch them. */
#include "stepper.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "decode.h"
#include "machine.h"
#include "subject.h"
#include "unwinding.h"

extern const uint8_t __executable_start[], etext[];

enum {
    MAX_STEPS = 1 << 22, /* different instructions */
    SLOTS = 4 * MAX_STEPS,
    MAX_COPY = 20,
    MAX_CALLS = 64,
    ENDBR64 = (int)0xFA1E0FF3,
    POP_RBP = 0x5D,
    STEADY_MXCSR = 0x1FBF
};

typedef struct step {
    uintptr_t address;
    instruction instruction;
    const uint8_t *copy;
    bool unwound;
} step;

/* Static, so that each copy is within reach of its original's data. */
static _Alignas(4096) uint8_t copies[MAX_COPY * MAX_STEPS];
static uint8_t *cursor;
static step steps[MAX_STEPS];
static uint32_t step_numbers[SLOTS], step_count;
static uint8_t is_taken;

static void put_displacement(uint8_t *place, intptr_t displacement)
{
    if (displacement != (int32_t)displacement)
        give_up("a library is out of reach: start this program through ld.so");
    for (size_t i = 0; i < 4; i++)
        place[i] = (uint8_t)(displacement >> 8 * i);
}

/* Ends an instruction with a displacement that reaches `target`. */
static void emit_reaching(const void *target)
{
    cursor += 4;
    put_displacement(cursor - 4, (intptr_t)target - (intptr_t)cursor);
}

/* A branch becomes setcc. A call or jump through an operand becomes a push of that operand. */
static const uint8_t *make_copy(const instruction *decoded, const uint8_t *code)
{
    uint8_t *copy = cursor;

    if (decoded->kind == BRANCH) {
        *cursor++ = 0x0F;
        *cursor++ = 0x90 | decoded->condition;
        *cursor++ = 0x05;
        emit_reaching(&is_taken);
    } else {
        for (size_t i = 0; i < decoded->length; i++)
            *cursor++ = code[i];
        if (decoded->relative_at != 0)
            put_displacement(copy + decoded->relative_at,
                             *(const int32_t *)(code + decoded->relative_at) + (intptr_t)code -
                                 (intptr_t)copy);
        if (decoded->kind != PLAIN)
            copy[decoded->modrm_at] = (copy[decoded->modrm_at] & 0xC7) | 6 << 3;
    }
    *cursor++ = 0xE9;
    emit_reaching(machine_stop);
    return copy;
}

static step *step_at(uintptr_t address)
{
    size_t slot = address % SLOTS;

    for (; step_numbers[slot] != 0; slot = (slot + 1) % SLOTS)
        if (steps[step_numbers[slot]].address == address)
            return &steps[step_numbers[slot]];
    if (++step_count == MAX_STEPS)
        give_up("too much code");

    step *new = &steps[step_numbers[slot] = step_count];
    new->address = address;
    new->instruction = decode((const uint8_t *)address);
    new->copy = make_copy(&new->instruction, (const uint8_t *)address);
    /* The unwind data of shared libraries is not ours to check. */
    new->unwound = address < (uintptr_t)__executable_start || address >= (uintptr_t)etext;
    return new;
}

static uint64_t mask_register(unsigned number)
{
    uint64_t masks[8];

    __asm__ volatile(".irp i, 1, 2, 3, 4, 5, 6, 7\n kmovq %%k\\i, 8 * \\i(%1)\n .endr"
                     : "=m"(masks)
                     : "r"(masks));
    return masks[number];
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 32;
}

static uint64_t observe(uint64_t digest, uintptr_t address, const instruction *next)
{
    digest = mix(digest, address ^ machine.registers[RSP] << 32);
    for (unsigned left = next->telling; left != 0; left &= left - 1)
        digest = mix(digest, machine.registers[__builtin_ctz(left)]);
    return next->mask != 0 ? mix(digest, mask_register(next->mask)) : digest;
}

static uint32_t mxcsr(void)
{
    uint32_t value;

    __asm__ volatile("stmxcsr %0" : "=m"(value));
    return value;
}

/* What a function must keep: six registers, the direction flag, and MXCSR, its flags included. */
static uint64_t preserved_state(void)
{
    static const uint8_t kept[] = {RBX, RBP, R12, R13, R14, R15};
    uint64_t digest = mix(mxcsr(), (machine.registers[FLAGS] & 0x400) << 32);

    for (size_t i = 0; i < sizeof kept; i++)
        digest = mix(digest, machine.registers[kept[i]]);
    return digest;
}

static uintptr_t destination(const step *jump, uintptr_t following)
{
    if (jump->instruction.modrm_at == 0)
        return following + jump->instruction.distance;

    uint64_t *slot = (uint64_t *)machine.registers[RSP] - 1;
    const uint64_t red_zone = *slot;
    machine_run((uintptr_t)jump->copy);
    const uintptr_t target = *slot;
    *slot = red_zone;
    machine.registers[RSP] += 8;
    return target;
}

/* Returns the address of the next instruction. */
static uintptr_t execute(const step *current, uintptr_t address)
{
    const uintptr_t following = address + current->instruction.length;
    uint64_t *const stack_pointer = &machine.registers[RSP];

    switch (current->instruction.kind) {
    case BRANCH:
        machine_run((uintptr_t)current->copy);
        return following + (is_taken ? current->instruction.distance : 0);
    case JUMP:
        return destination(current, following);
    case CALL:
        address = destination(current, following);
        *(uint64_t *)(*stack_pointer -= 8) = following;
        return address;
    case RETURN:
        *stack_pointer += 8;
        return *(uint64_t *)(*stack_pointer - 8);
    default:
        machine_run((uintptr_t)current->copy);
        return following;
    }
}

trace step_through(uintptr_t function, void *argument, uint64_t limit)
{
    /* A function starts with endbr64. Other subroutines have conventions of their own. */
    struct {
        bool is_function;
        uint64_t preserved;
    } calls[MAX_CALLS] = {{0}};
    size_t depth = 0;
    bool frame_changed = true, leaving = false;
    trace result = {0};

    if (cursor == NULL &&
        mprotect(cursor = copies, sizeof copies, PROT_READ | PROT_WRITE | PROT_EXEC))
        abort();
    unwinding_prepare();
    machine_prepare(argument);
    __asm__ volatile("ldmxcsr %0" : : "m"((uint32_t){MXCSR_DEFAULT}));
    for (uintptr_t address = function; address != (uintptr_t)machine_stop;) {
        step *current = step_at(address);
        const instruction_kind kind = current->instruction.kind;
        const uint64_t stack = machine.registers[RSP], frame = machine.registers[RBP];

        if (result.steps++ < limit) {
            result.last = address;
            result.digest = observe(result.digest, address, &current->instruction);
        }
        if (kind == REFUSED)
            result.fault = "a gather, a masked move or an unknown instruction";
        else if (current->instruction.multiplies_vectors && mxcsr() != STEADY_MXCSR)
            result.fault = "a vector multiplication under the caller's MXCSR";
        else if (kind == RETURN && calls[depth].is_function &&
                 calls[depth].preserved != preserved_state())
            result.fault = "a callee-saved register is lost";
        else if (frame_changed && !current->unwound && !unwinds_from(address))
            result.fault = "the stack does not unwind";
        current->unwound |= frame_changed && result.fault == NULL;
        if (result.fault != NULL)
            break;

        address = execute(current, address);
        /* gcc's unwind data is wrong after pop rbp in a realigned frame. Ours uses leave. */
        leaving = kind == PLAIN && (leaving || *(const uint8_t *)current->address == POP_RBP);
        frame_changed = !leaving && (kind != PLAIN || stack != machine.registers[RSP] ||
                                     frame != machine.registers[RBP]);
        depth -= kind == RETURN;
        if (kind == CALL) {
            if (++depth == MAX_CALLS)
                abort();
            calls[depth].is_function = *(const int32_t *)address == ENDBR64;
            calls[depth].preserved = preserved_state();
        }
    }
    return result;
}
