#include "decode.h"

#include "machine.h"

/*
 * What follows each one-byte opcode. m: ModRM. b: a byte. z: two or four bytes. B, Z: ModRM and
 * those. v: up to eight bytes. j, J: a short branch, a short jump. L, C: a long jump, a call.
 * r: a return. s: a string operation. g, f: groups 3 and 5. A dot: nothing. x: not expected.
 */
static const char one_byte[] = "mmmmbzxxmmmmbzxx"
                               "mmmmbzxxmmmmbzxx"
                               "mmmmbzxxmmmmbzxx"
                               "mmmmbzxxmmmmbzxx"
                               "xxxxxxxxxxxxxxxx"
                               "................"
                               "xxxmxxxxzZbBxxxx"
                               "jjjjjjjjjjjjjjjj"
                               "BZxBmmmmmmmmmmmm"
                               "..........x....."
                               "xxxxssssbzssssss"
                               "bbbbbbbbvvvvvvvv"
                               "BBxrxxBZx.xxxxxx"
                               "mmmmxxxxxxxxxxxx"
                               "xxxxxxxxCLxJxxxx"
                               "xxxxx.gg..xx..mf";

enum {
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8
};

typedef struct opening {
    unsigned map, opcode, rex, mask;
    bool has_66, is_vex, is_evex;
    const uint8_t *rest;
} opening;

static bool within(unsigned value, unsigned first, unsigned last)
{
    return first <= value && value <= last;
}

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xE7) == 0x26 || within(byte, 0x64, 0x67) || byte == 0xF0 || byte == 0xF2 ||
           byte == 0xF3;
}

static opening read_opening(const uint8_t *at)
{
    opening found = {0};

    for (; is_prefix(*at); at++)
        found.has_66 |= *at == 0x66;
    if (within(*at, 0x40, 0x4F))
        found.rex = *at++ & 15;
    found.is_evex = *at == 0x62;
    found.is_vex = *at == 0xC4 || *at == 0xC5;
    if (*at == 0xC5) {
        found.map = 1;
        at += 2;
    } else if (found.is_vex || found.is_evex) {
        found.rex = (at[1] >> 5) ^ 7;
        found.map = at[1] & 7;
        found.has_66 = (at[2] & 3) == 1;
        found.mask = found.is_evex ? at[3] & 7 : 0;
        at += found.is_evex ? 4 : 3;
    } else if (*at == 0x0F) {
        found.map = at[1] == 0x38 ? 2 : at[1] == 0x3A ? 3 : 1;
        at += found.map == 1 ? 1 : 2;
    }
    found.opcode = *at;
    found.rest = at + 1;
    return found;
}

/* The letter of one_byte's legend, for any map; K is a long branch. */
static char form_of(const opening *start)
{
    const unsigned opcode = start->opcode;

    if (start->map == 0)
        return one_byte[opcode];
    if (start->map == 2) {
        const bool gathers = within(opcode, 0x90, 0x93) || within(opcode, 0xA0, 0xA3);
        const bool masks = within(opcode, 0x2C, 0x2F) || opcode == 0x8C || opcode == 0x8E;
        return gathers || (masks && start->is_vex) ? 'x' : 'm';
    }
    if (start->map == 3 || within(opcode, 0x70, 0x73) || within(opcode, 0xC4, 0xC6) ||
        opcode == 0xC2 || opcode == 0xA4 || opcode == 0xAC || opcode == 0xBA)
        return 'B';
    if (opcode == 0x77 || within(opcode, 0xC8, 0xCF))
        return '.';
    if (opcode < 0x0D || within(opcode, 0x30, 0x37) || opcode == 0xA2 || opcode == 0xF7)
        return 'x';
    return within(opcode, 0x80, 0x8F) ? 'K' : 'm';
}

/* The multipliers whose time can depend on MXCSR: pmul*, pmadd* and vpmadd52*. */
static bool multiplies_vectors(const opening *start)
{
    const unsigned opcode = start->opcode;

    if (start->map == 1)
        return opcode == 0xD5 || within(opcode, 0xE4, 0xE5) || within(opcode, 0xF4, 0xF5);
    return start->map == 2 && start->has_66 &&
           (opcode == 0x04 || opcode == 0x0B || opcode == 0x28 || opcode == 0x40 ||
            within(opcode, 0xB4, 0xB5));
}

static uint16_t register_bit(unsigned low_bits, unsigned extension)
{
    return (uint16_t)(1U << ((low_bits & 7) + (extension != 0 ? 8 : 0)));
}

/* Reads ModRM, SIB and the displacement. Returns what follows them. */
static const uint8_t *read_operand(instruction *found, const opening *start, const uint8_t *code)
{
    const uint8_t *at = start->rest;
    const unsigned modrm = *at++, mode = modrm >> 6, opcode = start->opcode;
    const bool is_legacy = start->map == 1 && !start->is_vex && !start->is_evex;
    unsigned base = modrm & 7;

    found->modrm_at = (uint8_t)(start->rest - code);
    if (mode == 3)
        return at;
    if (base == RSP) {
        found->telling = register_bit(*at >> 3, start->rex & REX_X) & ~(1U << RSP);
        base = *at++ & 7;
    } else if (base == RBP && mode == 0) {
        found->relative_at = (uint8_t)(at - code);
    }

    const bool has_base = base != RBP || mode != 0;
    found->telling |= has_base ? register_bit(base, start->rex & REX_B) : 0;
    found->mask = (uint8_t)start->mask;
    if (is_legacy && (opcode & 0xE7) == 0xA3) /* bt and its kin add a register to the address */
        found->telling |= register_bit(modrm >> 3, start->rex & REX_R);
    if ((start->map == 0 && opcode == 0x8D) || (is_legacy && opcode == 0x1F)) /* lea, nop */
        found->telling = 0;
    return at + (mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

static int32_t read_signed(const uint8_t *at, size_t size)
{
    return size == 1 ? (int8_t)*at
                     : (int32_t)(at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24);
}

instruction decode(const uint8_t *code)
{
    const opening start = read_opening(code);
    const char form = form_of(&start);
    const size_t word = start.has_66 && (start.rex & REX_W) == 0 ? 2 : 4;
    const unsigned variant = *start.rest >> 3 & 7;
    instruction found = {.kind = PLAIN,
                         .condition = start.opcode & 15,
                         .multiplies_vectors = multiplies_vectors(&start)};
    const uint8_t *at = start.rest;
    size_t immediate = 0;

    if (form == 'm' || form == 'B' || form == 'Z' || form == 'g' || form == 'f')
        at = read_operand(&found, &start, code);
    switch (form) {
    case 'b':
    case 'B':
        immediate = 1;
        break;
    case 'z':
    case 'Z':
    case 'v':
        immediate = form == 'v' && (start.rex & REX_W) != 0 ? 8 : word;
        break;
    case 's':
        found.telling = 1U << RCX | 1U << RDI | (start.opcode < 0xA8 ? 1U << RSI : 0);
        break;
    case 'g':
        immediate = variant >= 2 ? 0 : start.opcode == 0xF6 ? 1 : word;
        if (variant >= 6) /* a division's time depends on its operands */
            found.telling |=
                1U << RAX | 1U << RDX |
                (*start.rest >= 0xC0 ? register_bit(*start.rest, start.rex & REX_B) : 0);
        break;
    case 'f':
        found.kind = variant == 2 ? CALL : variant == 4 ? JUMP : PLAIN;
        break;
    case 'j':
    case 'K':
    case 'J':
    case 'L':
    case 'C':
        found.kind = form == 'C' ? CALL : form == 'j' || form == 'K' ? BRANCH : JUMP;
        immediate = form == 'j' || form == 'J' ? 1 : 4;
        found.distance = read_signed(at, immediate);
        break;
    case 'r':
    case 'x':
        found.kind = form == 'r' ? RETURN : REFUSED;
        break;
    default:
        break;
    }
    found.length = (uint8_t)(at - code + immediate);
    return found;
}
