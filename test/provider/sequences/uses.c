/* Steps that use keys. A context outlives its step, and so sees what later steps do to its keys. */
#include "sequences.h"

#define CONTEXT_PARAMS "operation ikme instance context-string digest other"

typedef struct use {
    EVP_PKEY_CTX *context;
    enum {
        DERIVE,
        ENCAPSULATE,
        DECAPSULATE,
        SIGN,
        VERIFY,
        DIGEST_SIGN,
        DIGEST_VERIFY,
        KINDS
    } kind;
    EVP_MD_CTX *digest; /* which then owns the context */
} use;

static use uses[2];
static bytes message, signature, ciphertext; /* the last that were made */

static void end(use *old)
{
    if (old->digest == NULL)
        EVP_PKEY_CTX_free(old->context);
    EVP_MD_CTX_free(old->digest);
    *old = (use){0};
}

static use *some_use(void)
{
    use *chosen = &uses[below(COUNT(uses))];

    printf(" use%d", (int)(chosen - uses));
    return chosen;
}

/* Such a key signs differently on purpose: see docs/eddsa.md. */
static bool has_mismatched_halves(EVP_PKEY *key)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    const bool mismatched = context != NULL && EVP_PKEY_private_check(context) > 0 &&
                            EVP_PKEY_pairwise_check(context) <= 0;

    EVP_PKEY_CTX_free(context);
    return mismatched;
}

/* ---- Starting ---- */

static int start_kem(const use *self, const OSSL_PARAM *params)
{
    const bool sends = self->kind == ENCAPSULATE;

#if OPENSSL_VERSION_PREREQ(3, 2)
    if (one_in(3))
        return (sends ? EVP_PKEY_auth_encapsulate_init
                      : EVP_PKEY_auth_decapsulate_init)(self->context, some_key(), params);
#endif
    return (sends ? EVP_PKEY_encapsulate_init : EVP_PKEY_decapsulate_init)(self->context, params);
}

static int start_signature(const use *self, const OSSL_PARAM *params)
{
    const bool signs = self->kind == SIGN;

#if OPENSSL_VERSION_PREREQ(3, 4)
    if (!one_in(4)) {
        EVP_SIGNATURE *named = EVP_SIGNATURE_fetch(
            NULL, TEXT_AMONG("Ed25519", "Ed25519ctx", "Ed25519ph", "Ed448", "Ed448ph"), NULL);
        const int result = (one_in(2) ? signs ? EVP_PKEY_sign_init_ex2 : EVP_PKEY_verify_init_ex2
                            : signs   ? EVP_PKEY_sign_message_init
                                      : EVP_PKEY_verify_message_init)(self->context, named, params);

        EVP_SIGNATURE_free(named);
        return result;
    }
#endif
    return (signs ? EVP_PKEY_sign_init_ex : EVP_PKEY_verify_init_ex)(self->context, params);
}

static int start_digest(use *self, EVP_PKEY *key, const OSSL_PARAM *params)
{
    const char *digest = one_in(10) ? TEXT_AMONG("", "SHA512") : NULL;

    return (self->kind == DIGEST_SIGN ? EVP_DigestSignInit_ex : EVP_DigestVerifyInit_ex)(
        self->digest, &self->context, digest, NULL, NULL, key, params);
}

static int start_with(use *self, EVP_PKEY *key, const OSSL_PARAM *params)
{
    if (self->kind >= DIGEST_SIGN) {
        self->digest = EVP_MD_CTX_new();
        return start_digest(self, key, params);
    }
    self->context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    if (self->context == NULL)
        return 0;
    if (self->kind == DERIVE)
        return EVP_PKEY_derive_init_ex(self->context, params);
    return (self->kind < SIGN ? start_kem : start_signature)(self, params);
}

static void set_peer(const use *self)
{
    EVP_PKEY *peer = some_key();

    show(EVP_PKEY_derive_set_peer_ex(self->context, peer, one_in(2)));
}

static void start(void)
{
    use *self = some_use();
    const bool signs = some_type()->signs;
    EVP_PKEY *key = some_key();

    end(self);
    self->kind = one_in(20) ? below(KINDS) : signs ? SIGN + below(4) : below(4) % SIGN;
    /* Before 3.2, the KEM is an extra of ours. */
    if (!OPENSSL_VERSION_PREREQ(3, 2) && self->kind < SIGN)
        self->kind = DERIVE;
    printf(" kind%d", self->kind);
    if ((self->kind == SIGN || self->kind == DIGEST_SIGN) && has_mismatched_halves(key))
        return;
    if (!show(start_with(self, key, one_in(2) ? NULL : some_params(CONTEXT_PARAMS))))
        end(self);
    else if (self->kind == DERIVE && !one_in(8))
        set_peer(self);
    else if (self->kind == ENCAPSULATE || self->kind == DECAPSULATE)
        show(EVP_PKEY_CTX_set_kem_op(self->context, "DHKEM")); /* which older releases need */
}

/* ---- Going on ---- */

static void adjust(void)
{
    use *self = some_use();
    const unsigned way = below(4);

    printf(" kind%d way%u", self->kind, way);
    if (self->context == NULL)
        return;
    if (way == 0) {
        OSSL_PARAM *params = some_requests("algorithm-id instance context-string other");

        if (show(EVP_PKEY_CTX_get_params(self->context, params)))
            show_params(params);
    } else if (way == 1 || (self->kind != DERIVE && self->digest == NULL)) {
        show(EVP_PKEY_CTX_set_params(self->context, some_params(CONTEXT_PARAMS)));
    } else if (self->kind == DERIVE) {
        set_peer(self);
    } else if (!show(start_digest(self, NULL, one_in(2) ? NULL : some_params(CONTEXT_PARAMS)))) {
        end(self);
    }
}

static void change_key_in_use(void)
{
    EVP_PKEY_CTX *context = some_use()->context;
    const bytes share = some_bytes(some_type()->size);

    if (context != NULL)
        show(EVP_PKEY_set1_encoded_public_key(
            (one_in(4) ? EVP_PKEY_CTX_get0_pkey : EVP_PKEY_CTX_get0_peerkey)(context), share.at,
            share.size));
}

static void copy_use(void)
{
    use *from = some_use();
    use copy = {.kind = from->kind};

    /* Copying a KEM's context is an extra of ours. */
    if (from->context == NULL || from->kind == ENCAPSULATE || from->kind == DECAPSULATE)
        return;
    if (from->digest == NULL)
        copy.context = EVP_PKEY_CTX_dup(from->context);
    else if (EVP_MD_CTX_copy_ex(copy.digest = EVP_MD_CTX_new(), from->digest) > 0)
        copy.context = EVP_MD_CTX_get_pkey_ctx(copy.digest);
    show(copy.context != NULL);

    use *to = some_use();
    end(to);
    *to = copy;
}

/* ---- Finishing ---- */

static bytes perhaps_altered(bytes value)
{
    if (one_in(6))
        value.at[below(32)] ^= 1;
    value.size = some_size(value.size) % ROOM;
    return value;
}

/* A random ephemeral key is drawn in another way than OpenSSL's, so the last given one is kept. */
static int encapsulate(const use *self, uint8_t *secret, size_t *size)
{
    const bytes ikme = some_bytes(66);
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string("ikme", (void *)ikme.at, ikme.size + 1),
                                 OSSL_PARAM_END};
    bytes made = {.size = some_size(56)};

    show(EVP_PKEY_CTX_set_params(self->context, params));

    const int result = EVP_PKEY_encapsulate(self->context, secret != NULL ? made.at : NULL,
                                            &made.size, secret, size);
    if (result > 0)
        show_bytes((ciphertext = made).at, made.size);
    return result;
}

static int operate(const use *self, uint8_t *out, size_t *size)
{
    const bytes given = perhaps_altered(self->kind == DECAPSULATE ? ciphertext : signature);

    if (self->kind == SIGN || self->kind == DIGEST_SIGN)
        message = some_bytes(64);
    switch (self->kind) {
    case DERIVE:
        return EVP_PKEY_derive(self->context, out, size);
    case ENCAPSULATE:
        return encapsulate(self, out, size);
    case DECAPSULATE:
        return EVP_PKEY_decapsulate(self->context, out, size, given.at, given.size);
    case SIGN:
        return EVP_PKEY_sign(self->context, out, size, message.at, message.size);
    case DIGEST_SIGN:
        return EVP_DigestSign(self->digest, out, size, message.at, message.size);
    case VERIFY:
        *size = 0;
        return EVP_PKEY_verify(self->context, given.at, given.size, message.at, message.size);
    default:
        *size = 0;
        return EVP_DigestVerify(self->digest, given.at, given.size, message.at, message.size);
    }
}

static void finish(void)
{
    const use *self = some_use();
    bytes result = {.size = some_size(114)};
    uint8_t *out = one_in(8) ? NULL : result.at;

    printf(" kind%d", self->kind);
    if (self->context == NULL || !show(operate(self, out, &result.size)))
        return;
    show_bytes(out, result.size);
    if (out != NULL && (self->kind == SIGN || self->kind == DIGEST_SIGN))
        signature = result;
}

/* A signature that is checked at once, and so often that the key's table is made and used. */
static void sign_and_verify(void)
{
    EVP_PKEY *key = some_key();
    bytes made = {.size = ROOM};

    for (int turn = 0; turn < 6 && !has_mismatched_halves(key); turn++) {
        use self = {.kind = turn == 0 ? DIGEST_SIGN : DIGEST_VERIFY};
        const bool ok =
            show(start_with(&self, key, NULL)) && show(operate(&self, made.at, &made.size));

        end(&self);
        if (turn == 0 && !ok)
            return;
        if (turn == 0)
            show_bytes((signature = made).at, made.size);
    }
}

const step use_steps[] = {{"start", 10, start},
                          {"adjust", 6, adjust},
                          {"change_key_in_use", 3, change_key_in_use},
                          {"copy_use", 1, copy_use},
                          {"finish", 18, finish},
                          {"sign_and_verify", 1, sign_and_verify},
                          {0}};
