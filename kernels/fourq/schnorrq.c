/* SchnorrQ, Costello and Longa's signatures on FourQ [CL16]. */
#include "constants.h"
#include "encoding.h"
#include "kernels.h"
#include "multiply.h"
#include "scalar.h"

#define ORDER (&kummer_fourq_order)

enum {
    DIGEST_BYTES = 64,
    HALF_DIGITS = SPLIT_DIGITS / 2
};

typedef struct signer {
    residue scalar; /* times R, for mod_mul() */
    uint8_t nonce_key[FOURQ_BYTES];
} signer;

/* The tables of Q = tau([14]A) and of [2^HALF_DIGITS]Q: the second saves half of the doublings. */
typedef struct verifier {
    affine_addend tables[2][TABLE_ENTRIES];
} verifier;

_Static_assert(sizeof(signer) <= sizeof((kummer_signing_key *)0)->opaque, "a signer fits");
_Static_assert(sizeof(verifier) <= sizeof((kummer_verifying_key *)0)->opaque, "a verifier fits");

static kummer_span span(const uint8_t bytes[FOURQ_BYTES])
{
    return (kummer_span){bytes, FOURQ_BYTES};
}

/* Scalars are the first half of a digest. */
static bool hash_challenge(uint8_t digest[DIGEST_BYTES], const uint8_t *commitment,
                           const uint8_t *public_key, kummer_span message, const kummer_hash *hash)
{
    const kummer_span parts[] = {span(commitment), span(public_key), message};
    return hash->digest(hash->context, digest, parts, 3);
}

/* r = scalar factor / R mod N */
static void times(residue *r, const uint8_t scalar[FOURQ_BYTES], const residue *factor)
{
    mod_from_bytes(r, scalar, FOURQ_BYTES);
    mod_mul(ORDER, r, r, factor);
}

static kummer_status signing_key_init(const kummer_kernel *kernel, kummer_signing_key *key,
                                      const uint8_t *private_key, const kummer_hash *hash)
{
    const kummer_span seed = span(private_key);
    uint8_t digest[DIGEST_BYTES], encoded[FOURQ_BYTES];
    point public_point;
    signer secrets;

    if (!hash->digest(hash->context, digest, &seed, 1))
        return KUMMER_HASH_FAILED;
    kummer_fourq_multiply_base(kernel->details, &public_point, digest);
    if (ct_reveal(is_neutral(&public_point)))
        return KUMMER_NEUTRAL_RESULT;
    kummer_fourq_encode(kernel->details, &encoded, &public_point, 1, true);
    times(&secrets.scalar, digest, &ORDER->r_squared);
    memcpy(secrets.nonce_key, digest + FOURQ_BYTES, FOURQ_BYTES);

    memset(key, 0, sizeof *key);
    memcpy(key->public_key, encoded, sizeof encoded);
    memcpy(key->opaque, &secrets, sizeof secrets);
    return KUMMER_OK;
}

/* (R, s) = ([n]G, n - k h) */
static kummer_status sign(const kummer_kernel *kernel, const kummer_signing_key *key,
                          uint8_t *signature, kummer_span message, const kummer_hash *hash)
{
    uint8_t nonce[DIGEST_BYTES], challenge[DIGEST_BYTES], encoded[FOURQ_BYTES];
    signer secrets;
    point commitment;
    residue response, product;

    memcpy(&secrets, key->opaque, sizeof secrets);
    const kummer_span nonce_input[] = {span(secrets.nonce_key), message};
    if (!hash->digest(hash->context, nonce, nonce_input, 2))
        return KUMMER_HASH_FAILED;
    kummer_fourq_multiply_base(kernel->details, &commitment, nonce);
    kummer_fourq_encode(kernel->details, &encoded, &commitment, 1, true);
    if (!hash_challenge(challenge, encoded, key->public_key, message, hash))
        return KUMMER_HASH_FAILED;

    times(&response, nonce, &ORDER->one);
    times(&product, challenge, &secrets.scalar);
    mod_sub(ORDER, &response, &response, &product);
    memcpy(signature, encoded, FOURQ_BYTES);
    mod_to_bytes(signature + FOURQ_BYTES, FOURQ_BYTES, &response);
    return KUMMER_OK;
}

/* The digit is public, but a branch on its sign would be guessed wrong half the time. */
static void gather_vartime(affine_addend *r, const affine_addend *table, digit chosen)
{
    const affine_addend *entry = &table[chosen.index];
    const fp2 *const halves[] = {&entry->sum, &entry->difference};
    const uint64_t mask = 0 - (uint64_t)chosen.negative;
    const fp flip = FP(mask >> 1, mask);

    r->sum = *halves[chosen.negative];
    r->difference = *halves[chosen.negative ^ 1];
    r->product = (fp2){entry->product.re ^ flip, entry->product.im ^ flip};
}

/* r = [h / 2]A, less any part of small order. The two tables' walks share their doublings. */
static void half_multiple_vartime(const fourq_routines *routines, point *r, const verifier *key,
                                  const uint8_t h[FOURQ_BYTES])
{
    uint8_t quotient_bytes[FOURQ_BYTES];
    residue quotient;
    split_scalar split;
    _Alignas(32) affine_addend top, stream[HALF_DIGITS][2];

    times(&quotient, h, &kummer_fourq_over_784);
    mod_to_bytes(quotient_bytes, FOURQ_BYTES, &quotient);
    kummer_fourq_split(&split, quotient_bytes);
    gather_vartime(&top, key->tables[1], split_digit(&split, 0));
    for (size_t k = 0; k < HALF_DIGITS; k++) {
        gather_vartime(&stream[k][0], key->tables[1], split_digit(&split, 1 + k));
        gather_vartime(&stream[k][1], key->tables[0], split_digit(&split, 1 + HALF_DIGITS + k));
    }

    point sum = as_point(&top.sum, &top.difference, &(fp2){1, 0});
    routines->pairs(&sum, stream, HALF_DIGITS);
    routines->formulas->tau_dual(r, &sum);
}

/* r = 2r + [s]G, as the comb doubles once. */
static void add_comb_vartime(const fourq_routines *routines, point *r, const uint8_t *s)
{
    digit comb[COMB_PASSES][COMB_BLOCKS];
    _Alignas(32) affine_addend stream[COMB_BLOCKS];

    _Static_assert(COMB_PASSES == 2, "one doubling");
    kummer_fourq_comb_digits(comb, s);
    for (size_t pass = COMB_PASSES; pass-- > 0;) {
        for (size_t block = 0; block < COMB_BLOCKS; block++)
            gather_vartime(&stream[block], kummer_fourq_comb[block], comb[pass][block]);
        routines->sum(r, stream, COMB_BLOCKS);
        if (pass > 0)
            routines->formulas->double_times(r, 1);
    }
}

static void add_base_multiple(const fourq_routines *routines, point *r, const uint8_t *s)
{
    point term;

    kummer_fourq_multiply_base(routines, &term, s);
    const addend prepared = as_addend(routines->formulas, &term);
    add_to(routines->formulas, r, &prepared);
}

static void make_verifier(const fourq_routines *routines, verifier *r, const point *cleared)
{
    addend tables[2][TABLE_ENTRIES];
    fp2 inverses[2 * TABLE_ENTRIES];
    point shifted = *cleared;

    routines->formulas->double_times(&shifted, HALF_DIGITS);
    kummer_fourq_make_table(routines->formulas, tables[0], cleared);
    kummer_fourq_make_table(routines->formulas, tables[1], &shifted);
    for (size_t i = 0; i < 2 * TABLE_ENTRIES; i++)
        inverses[i] = tables[i % 2][i / 2].scale;
    kummer_fourq_invert(routines, inverses, 2 * TABLE_ENTRIES);
    for (size_t i = 0; i < 2 * TABLE_ENTRIES; i++) {
        const addend *from = &tables[i % 2][i / 2];
        affine_addend *to = &r->tables[i % 2][i / 2];

        routines->mul(&to->sum, &from->sum, &inverses[i]);
        routines->mul(&to->difference, &from->difference, &inverses[i]);
        routines->mul(&to->product, &from->product, &inverses[i]);
    }
}

static bool is_affine_point(const fourq_routines *routines, const point *p, const point *affine)
{
    fp2 x, y;

    routines->mul(&x, &affine->x_above, &p->x_below);
    routines->mul(&y, &affine->y_above, &p->y_below);
    return fp2_equal(&x, &p->x_above) && fp2_equal(&y, &p->y_above);
}

/* The tables give multiples of the part of A that has order N, so A must come back. */
static kummer_status verifying_key_init_vartime(const kummer_kernel *kernel,
                                                kummer_verifying_key *key,
                                                const uint8_t *public_key)
{
    static const uint8_t two[FOURQ_BYTES] = {2};
    const fourq_routines *routines = kernel->details;
    uint8_t encoded[FOURQ_BYTES];
    verifier tables;
    point decoded;

    const kummer_status status = kummer_fourq_decode(routines, &decoded, public_key);
    if (status != KUMMER_OK)
        return status;
    point p = decoded;
    kummer_fourq_clear_cofactor(routines->formulas, &p);
    if (had_small_order(&p))
        return KUMMER_SMALL_ORDER;
    make_verifier(routines, &tables, &p);
    half_multiple_vartime(routines, &p, &tables, two);
    if (!is_affine_point(routines, &p, &decoded))
        return KUMMER_SMALL_ORDER;

    memcpy(encoded, public_key, sizeof encoded); /* which may lie in the key */
    memset(key, 0, sizeof *key);
    memcpy(key->public_key, encoded, sizeof encoded);
    memcpy(key->opaque, &tables, sizeof tables);
    return KUMMER_OK;
}

static kummer_status read_challenge(uint8_t challenge[DIGEST_BYTES], const uint8_t *public_key,
                                    const uint8_t *signature, kummer_span message,
                                    const kummer_hash *hash)
{
    residue s;

    mod_from_bytes(&s, signature + FOURQ_BYTES, FOURQ_BYTES);
    if (!mod_is_reduced(ORDER, &s))
        return KUMMER_BAD_SIGNATURE;
    return hash_challenge(challenge, signature, public_key, message, hash) ? KUMMER_OK
                                                                           : KUMMER_HASH_FAILED;
}

static kummer_status compare(const fourq_routines *routines, const point *commitment,
                             const uint8_t *signature)
{
    uint8_t encoded[FOURQ_BYTES];

    kummer_fourq_encode(routines, &encoded, commitment, 1, true);
    return memcmp(encoded, signature, FOURQ_BYTES) == 0 ? KUMMER_OK : KUMMER_BAD_SIGNATURE;
}

static kummer_status verify_vartime(const kummer_kernel *kernel, const kummer_verifying_key *key,
                                    const uint8_t *signature, kummer_span message,
                                    const kummer_hash *hash)
{
    const fourq_routines *routines = kernel->details;
    uint8_t challenge[DIGEST_BYTES];
    verifier tables;
    point commitment;
    const kummer_status status =
        read_challenge(challenge, key->public_key, signature, message, hash);

    if (status != KUMMER_OK)
        return status;
    memcpy(&tables, key->opaque, sizeof tables);
    half_multiple_vartime(routines, &commitment, &tables, challenge);
    if (routines->multiply_base != NULL) {
        routines->formulas->double_times(&commitment, 1);
        add_base_multiple(routines, &commitment, signature + FOURQ_BYTES);
    } else {
        add_comb_vartime(routines, &commitment, signature + FOURQ_BYTES);
    }
    return compare(routines, &commitment, signature);
}

/* One walk gives [h]A. Beside it, another gives A's part of order N, which must be all of A. */
static kummer_status verify_once_vartime(const kummer_kernel *kernel, const uint8_t *public_key,
                                         const uint8_t *signature, kummer_span message,
                                         const kummer_hash *hash)
{
    static const uint8_t one[FOURQ_BYTES] = {1};
    const fourq_routines *routines = kernel->details;
    uint8_t challenge[DIGEST_BYTES], quotients[2][FOURQ_BYTES];
    point key, multiples[2];
    const kummer_status status = read_challenge(challenge, public_key, signature, message, hash);

    if (status != KUMMER_OK)
        return status;
    if (kummer_fourq_decode(routines, &key, public_key) != KUMMER_OK)
        return KUMMER_BAD_SIGNATURE;
    point cleared = key;
    kummer_fourq_clear_cofactor(routines->formulas, &cleared);
    if (had_small_order(&cleared))
        return KUMMER_BAD_SIGNATURE;

    for (size_t i = 0; i < 2; i++) {
        residue quotient;

        times(&quotient, i == 0 ? challenge : one, &kummer_fourq_over_784);
        mod_add(ORDER, &quotient, &quotient, &quotient);
        mod_to_bytes(quotients[i], FOURQ_BYTES, &quotient);
    }
    kummer_fourq_multiply_twice(routines, multiples, &cleared, quotients);
    if (!is_affine_point(routines, &multiples[1], &key))
        return KUMMER_BAD_SIGNATURE;
    add_base_multiple(routines, &multiples[0], signature + FOURQ_BYTES);
    return compare(routines, &multiples[0], signature);
}

/* Without two walks at once, preparing the key is as fast. */
#define KERNEL(label, features, stack, batch_stack)                                                \
    {.name = #label,                                                                               \
     .needs = (features),                                                                          \
     .details = &kummer_fourq_##label,                                                             \
     .stack_bytes = (stack),                                                                       \
     .signing_key_init = signing_key_init,                                                         \
     .sign = sign,                                                                                 \
     .verifying_key_init_vartime = verifying_key_init_vartime,                                     \
     .verify_vartime = verify_vartime,                                                             \
     .verify_once_vartime = (CPU_IFMA & (features)) != 0 ? verify_once_vartime : NULL},

const kummer_kernel kummer_schnorrq_kernels[] = {FOURQ_KERNELS(KERNEL){.name = NULL}};
