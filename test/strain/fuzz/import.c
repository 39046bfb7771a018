/* Any bytes as the halves of a key. X25519 and X448 must answer as the default provider does. */
#include "fuzz.h"

static bool passes_check(EVP_PKEY *key, const char *query)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(fuzzed.context, key, query);
    const bool passes = EVP_PKEY_check(context) > 0;

    EVP_PKEY_CTX_free(context);
    return passes;
}

static void check_half(const EVP_PKEY *key, const char *name, kummer_span given)
{
    buffer half;

    CHECK(given.bytes == NULL || (get_half(key, name, &half) && same(span_of(&half), given)));
}

static void compare_with_stock(const char *name, EVP_PKEY *key, kummer_span private_key,
                               kummer_span public_key)
{
    const char *query = "provider=default";
    EVP_PKEY *stock = import(&fuzzed, name, query, private_key, public_key);

    CHECK((stock != NULL) == (key != NULL));
    CHECK(key == NULL || EVP_PKEY_eq(key, stock) == 1);
    CHECK(key == NULL || passes_check(key, OURS) == passes_check(stock, query));
    EVP_PKEY_free(stock);
}

void fuzz(kummer_span *input)
{
    const char *name = name_at(take_byte(input));
    const uint8_t halves = take_byte(input);
    const kummer_span private_key = (halves & 1) != 0 ? take_piece(input) : ABSENT;
    const kummer_span public_key = (halves & 2) != 0 ? take_piece(input) : ABSENT;
    EVP_PKEY *key = import(&fuzzed, name, OURS, private_key, public_key);

    if (!is_hybrid(name) && !has_files(name))
        compare_with_stock(name, key, private_key, public_key);
    if (key == NULL)
        return;

    EVP_PKEY *copy = EVP_PKEY_dup(key);
    EVP_PKEY *again = import(&fuzzed, name, OURS, private_key, ABSENT);
    CHECK(copy != NULL && EVP_PKEY_eq(key, copy) == 1);
    check_half(copy, OSSL_PKEY_PARAM_PRIV_KEY, private_key);
    check_half(copy, OSSL_PKEY_PARAM_PUB_KEY, public_key);
    CHECK(passes_check(key, OURS) == (again != NULL && EVP_PKEY_eq(key, again) == 1));
    EVP_PKEY_free(again);
    EVP_PKEY_free(copy);
    EVP_PKEY_free(key);
}
