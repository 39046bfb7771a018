#include "hpke.h"

#include <string.h>

#include <openssl/evp.h>

#include "dhkem.h"

/* RFC 9180, section 7.3 */
#define AES_256_GCM 2
#define KEY_SIZE 32
#define NONCE_SIZE 12
#define TAG_SIZE 16

#define BASE_MODE 0
#define SCRATCH_SIZE 4096

/* All that is secret, or that a write to the output could overwrite in the input. */
typedef struct session {
    kp_type *group;
    kp_binding binding;
    EVP_CIPHER_CTX *aead;
    uint8_t enc[KUMMER_MAX_KEY_SIZE];
    uint8_t secret[KP_MAX_HASH_SIZE];
    uint8_t key[KEY_SIZE];
    uint8_t nonce[NONCE_SIZE];
    uint8_t tag[TAG_SIZE];
} session;

size_t kp_hpke_overhead(const kp_type *group)
{
    return group->algorithm->public_size + TAG_SIZE;
}

/* Section 5.1, with no pre-shared key. The only message is number 0, so it takes base_nonce. */
static bool schedule_keys(session *self)
{
    const kp_suite suite = kp_hpke_suite(self->group, AES_256_GCM);
    const size_t hash_size = kp_hash_size(self->group);
    const kummer_span salt = {self->secret, hash_size};
    const kp_labeled no_psk = {"secret", KP_NO_BYTES};
    uint8_t bytes[1 + 2 * KP_MAX_HASH_SIZE] = {BASE_MODE};
    const kummer_span context = {bytes, 1 + 2 * hash_size};

    return kp_extract(&suite, bytes + 1, (kp_labeled){"psk_id_hash", KP_NO_BYTES}) &&
           kp_extract(&suite, bytes + 1 + hash_size,
                      (kp_labeled){"info_hash", self->binding.info}) &&
           kp_extract_and_expand(&suite, self->key, KEY_SIZE, salt, no_psk,
                                 (kp_labeled){"key", context}) &&
           kp_extract_and_expand(&suite, self->nonce, NONCE_SIZE, salt, no_psk,
                                 (kp_labeled){"base_nonce", context});
}

static bool end_session(session *self, bool ok)
{
    EVP_CIPHER_CTX_free(self->aead);
    OPENSSL_cleanse(self, sizeof *self);
    kp_wipe_traces();
    return ok;
}

/* ---- AES-GCM ---- */

static bool aead_succeeded(const session *self, bool ok)
{
    return ok || KP_FAIL(self->group->host, KP_LIBCRYPTO_FAILED, "AES-256-GCM");
}

/* With no `out`, the input is associated data. */
static bool update(session *self, uint8_t *out, kummer_span input)
{
    int written = 0;

    return input.size == 0 || aead_succeeded(self, EVP_CipherUpdate(self->aead, out, &written,
                                                                    input.bytes, (int)input.size));
}

static bool start_pass(session *self, bool encrypts)
{
    const EVP_CIPHER *cipher = kp_aes_gcm(self->group->host);

    if (self->aead == NULL)
        self->aead = EVP_CIPHER_CTX_new();
    return aead_succeeded(self, cipher != NULL && self->aead != NULL &&
                                    EVP_CipherInit_ex2(self->aead, cipher, self->key, self->nonce,
                                                       encrypts, NULL)) &&
           update(self, NULL, self->binding.aad);
}

static bool control_tag(session *self, int command)
{
    return aead_succeeded(self, EVP_CIPHER_CTX_ctrl(self->aead, command, TAG_SIZE, self->tag) > 0);
}

/* GCM has no last block to write. */
static bool finish_pass(session *self)
{
    return EVP_CipherFinal_ex(self->aead, (uint8_t[1]){0}, &(int){0}) > 0;
}

static bool check_tag(session *self)
{
    return control_tag(self, EVP_CTRL_AEAD_SET_TAG) &&
           (finish_pass(self) ||
            KP_FAIL(self->group->host, KP_CANNOT_DECRYPT, "%s", self->group->algorithm->name));
}

/* Moving first lets the input and output overlap in any way. */
static bool transform(session *self, uint8_t *out, kummer_span input)
{
    if (input.size > 0)
        memmove(out, input.bytes, input.size);
    return update(self, out, (kummer_span){out, input.size});
}

/* A pass that throws the plaintext away, so that none reaches the caller before the verdict. */
static bool is_authentic(session *self, kummer_span body)
{
    uint8_t scratch[SCRATCH_SIZE];
    bool ok = start_pass(self, false);

    for (size_t done = 0; ok && done < body.size; done += sizeof scratch) {
        const size_t left = body.size - done;

        ok =
            update(self, scratch,
                   (kummer_span){body.bytes + done, left < sizeof scratch ? left : sizeof scratch});
    }
    OPENSSL_cleanse(scratch, sizeof scratch);
    return ok && check_tag(self);
}

/* ---- Section 6.1 ---- */

bool kp_hpke_seal(kp_key *recipient, kp_binding binding, uint8_t *out, kummer_span message)
{
    session self = {.group = recipient->type, .binding = binding};
    const size_t enc_size = self.group->algorithm->public_size;
    uint8_t *body = out + enc_size;

    if (!kp_dhkem_encapsulate((kp_parties){recipient, NULL}, self.enc, self.secret, KP_NO_BYTES) ||
        !schedule_keys(&self) || !start_pass(&self, true))
        return end_session(&self, false);

    bool ok = transform(&self, body, message) && aead_succeeded(&self, finish_pass(&self)) &&
              control_tag(&self, EVP_CTRL_AEAD_GET_TAG);
    if (ok) {
        memcpy(out, self.enc, enc_size);
        memcpy(body + message.size, self.tag, TAG_SIZE);
    } else {
        OPENSSL_cleanse(body, message.size);
    }
    return end_session(&self, ok);
}

bool kp_hpke_open(kp_key *recipient, kp_binding binding, uint8_t *out, kummer_span ciphertext)
{
    session self = {.group = recipient->type, .binding = binding};
    const kummer_span body = {ciphertext.bytes + self.group->algorithm->public_size,
                              ciphertext.size - kp_hpke_overhead(self.group)};

    memcpy(self.tag, body.bytes + body.size, TAG_SIZE);
    if (!kp_dhkem_decapsulate((kp_parties){recipient, NULL}, self.secret, ciphertext.bytes) ||
        !schedule_keys(&self) || !is_authentic(&self, body) || !start_pass(&self, false))
        return end_session(&self, false);

    /* The tag is checked again, as the input may be a mapped file that has changed since. */
    bool ok = transform(&self, out, body) && check_tag(&self);
    if (!ok)
        OPENSSL_cleanse(out, body.size);
    return end_session(&self, ok);
}
