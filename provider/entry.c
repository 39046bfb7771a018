/* Loading and unloading the provider, and telling OpenSSL what it offers. */
#include <stdio.h>

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>

#include "core/params.h"
#include "operations/files.h"
#include "provider.h"

static const struct operation {
    int id;
    const OSSL_ALGORITHM *lists[2];
} operations[] = {
    {OSSL_OP_KEYMGMT, {kp_key_managers, kp_hybrid_key_managers}},
    {OSSL_OP_KEYEXCH, {kp_exchanges}},
    {OSSL_OP_KEM, {kp_kems, kp_hybrid_kems}},
    {OSSL_OP_ASYM_CIPHER, {kp_ciphers}},
    {OSSL_OP_SIGNATURE, {kp_signatures}},
    {OSSL_OP_ENCODER, {kp_encoders}},
    {OSSL_OP_DECODER, {kp_standard_decoders, kp_decoders}},
};
#define OPERATION_COUNT KP_COUNT(operations)

typedef struct provider {
    kp_host host; /* first, so that the other files can take `provctx` for the host */
    kp_settings settings;
    OSSL_ALGORITHM *offers[OPERATION_COUNT];
    char build_info[64];
} provider;

static OSSL_FUNC_provider_teardown_fn teardown;
static OSSL_FUNC_provider_gettable_params_fn gettable_params;
static OSSL_FUNC_provider_get_params_fn get_params;
static OSSL_FUNC_provider_query_operation_fn query_operation;
static OSSL_FUNC_provider_get_capabilities_fn get_capabilities;
static OSSL_FUNC_provider_get_reason_strings_fn get_reason_strings;

/* Counts the offered algorithms of an operation, and copies them if `out` is not NULL. */
static size_t filter(const provider *self, const struct operation *operation, OSSL_ALGORITHM *out)
{
    const OSSL_ALGORITHM *const lists[] = {operation->lists[0],
                                           operation->id == OSSL_OP_SIGNATURE
                                               ? kp_standard_signatures(&self->host)
                                               : operation->lists[1]};
    size_t count = 0;

    for (size_t i = 0; i < KP_COUNT(lists) && lists[i] != NULL; i++) {
        for (const OSSL_ALGORITHM *row = lists[i]; row->algorithm_names != NULL; row++) {
            if (!kp_is_offered(&self->settings, operation->id, row->algorithm_names))
                continue;
            if (out != NULL)
                out[count] = *row;
            count++;
        }
    }
    return count;
}

static bool list_offers(provider *self)
{
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        size_t count = filter(self, &operations[i], NULL);

        self->offers[i] = kp_allocate(&self->host, (count + 1) * sizeof(OSSL_ALGORITHM));
        if (self->offers[i] == NULL)
            return false;
        filter(self, &operations[i], self->offers[i]);
    }
    return true;
}

static const OSSL_ALGORITHM *query_operation(void *provctx, int id, int *no_cache)
{
    const provider *self = provctx;

    *no_cache = 0;
    kp_note_query(id);
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        if (operations[i].id == id)
            return id == OSSL_OP_DECODER
                       ? kp_decoders_worth_having(&self->host, self->offers[i], no_cache)
                       : self->offers[i];
    return NULL;
}

static int get_capabilities(void *provctx, const char *capability, OSSL_CALLBACK *callback,
                            void *argument)
{
    provider *self = provctx;

    return kp_describe_capability(&self->host, &self->settings, capability, callback, argument);
}

static const OSSL_PARAM *gettable_params(ossl_unused void *provctx)
{
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
        OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
        OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL),
        OSSL_PARAM_END,
    };
    return params;
}

static bool answer_text(OSSL_PARAM params[], const char *name, const char *text)
{
    OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

    return param == NULL || OSSL_PARAM_set_utf8_ptr(param, text);
}

static int get_params(void *provctx, OSSL_PARAM params[])
{
    const provider *self = provctx;

    return answer_text(params, OSSL_PROV_PARAM_NAME, "kummer") &&
           answer_text(params, OSSL_PROV_PARAM_VERSION, kummer_version()) &&
           answer_text(params, OSSL_PROV_PARAM_BUILDINFO, self->build_info) &&
           kp_answer_int(params, OSSL_PROV_PARAM_STATUS, 1);
}

static const OSSL_ITEM *get_reason_strings(ossl_unused void *provctx)
{
    return kp_reason_strings;
}

static void teardown(void *provctx)
{
    provider *self = provctx;

    for (size_t i = 0; i < OPERATION_COUNT; i++)
        OPENSSL_free(self->offers[i]);
    kp_host_close(&self->host);
    OPENSSL_free(self);
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        KP_ENTRY(PROVIDER_TEARDOWN, teardown),
        KP_ENTRY(PROVIDER_GETTABLE_PARAMS, gettable_params),
        KP_ENTRY(PROVIDER_GET_PARAMS, get_params),
        KP_ENTRY(PROVIDER_QUERY_OPERATION, query_operation),
        KP_ENTRY(PROVIDER_GET_CAPABILITIES, get_capabilities),
        KP_ENTRY(PROVIDER_GET_REASON_STRINGS, get_reason_strings),
        KP_END,
    };
    kp_host host = {0};

    if (!kp_host_connect(&host, handle, in))
        return false;
    if (KP_MAJOR(host.release) != OPENSSL_VERSION_MAJOR)
        return kp_hand_over(&host, in, out, provctx);

    provider *self = OPENSSL_zalloc(sizeof *self);
    if (self == NULL)
        return false;
    self->host = host;
    if (!kp_read_settings(&self->host, &self->settings) || !list_offers(self) ||
        !kp_host_open(&self->host, in) || !kp_register_objects(&self->host, &self->settings)) {
        teardown(self);
        return false;
    }
    (void)snprintf(self->build_info, sizeof self->build_info, "%s backend=%s", kummer_version(),
                   kummer_backend_name());
    *out = functions;
    *provctx = self;
    return true;
}
