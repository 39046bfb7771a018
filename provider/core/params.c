#include "params.h"

#include <string.h>
#include <strings.h>

bool kp_read_bytes(const kp_type *type, const OSSL_PARAM params[], const char *name,
                   kummer_span *value)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);

    *value = KP_NO_BYTES;
    if (param == NULL)
        return true;
    /* Asked only for the size, libcrypto judges the parameter, and queues its own error. */
    if (type->algorithm->standard ? !OSSL_PARAM_get_octet_string(param, NULL, 0, &(size_t){0})
                                  : param->data_type != OSSL_PARAM_OCTET_STRING ||
                                        (param->data == NULL && param->data_size != 0))
        return KP_REFUSE(type, KP_BAD_PARAMETER, KP_SILENT, "%s must be an octet string", name);
    *value = (kummer_span){param->data != NULL ? param->data : "", param->data_size};
    return true;
}

bool kp_keep_bytes(const kp_type *type, const OSSL_PARAM params[], const char *name,
                   kp_bytes *owned)
{
    kummer_span value;

    return kp_read_bytes(type, params, name, &value) &&
           (value.bytes == NULL || kp_bytes_join(type->host, owned, &value, 1));
}

bool kp_is_empty(const OSSL_PARAM params[], const char *name)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);

    return param != NULL && (param->data == NULL || param->data_size == 0);
}

/* ---- Strings ---- */

/* A size of 0 stands for a C string: OpenSSL reads it so, and Node relies on that. */
static size_t text_length(const OSSL_PARAM *param)
{
    if (param->data == NULL)
        return 0;
    return param->data_size == 0 ? strlen(param->data) : strnlen(param->data, param->data_size);
}

bool kp_says(const OSSL_PARAM *param, const char *text)
{
    const size_t length = strlen(text);

    return param->data_type == OSSL_PARAM_UTF8_STRING && text_length(param) == length &&
           (length == 0 || strncasecmp(param->data, text, length) == 0);
}

bool kp_expect_text(const kp_type *type, const OSSL_PARAM params[], const char *name,
                    const char *expected, int stock_reason)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);

    return param == NULL || kp_says(param, expected) ||
           KP_REFUSE(type, KP_BAD_PARAMETER, stock_reason, "%s can only be %s", name, expected);
}

bool kp_read_text(const kp_type *type, const OSSL_PARAM params[], const char *name, char **copy)
{
    const OSSL_PARAM *param = OSSL_PARAM_locate_const(params, name);

    if (param == NULL)
        return true;
    if (param->data_type != OSSL_PARAM_UTF8_STRING)
        return KP_REFUSE(type, KP_BAD_PARAMETER, KP_SILENT, "%s must be a string", name);
    if (copy == NULL)
        return true;
    OPENSSL_free(*copy);
    *copy = param->data != NULL ? OPENSSL_strndup(param->data, text_length(param)) : NULL;
    return *copy != NULL || KP_REFUSE(type, KP_BAD_PARAMETER, KP_SILENT, "cannot copy %s", name);
}

bool kp_none_repeated(const kp_type *type, const OSSL_PARAM params[], const OSSL_PARAM known[])
{
    if (!type->algorithm->standard || type->host->release < KP_RELEASE(3, 6))
        return true;
    for (const OSSL_PARAM *param = params; param != NULL && param->key != NULL; param++)
        if (OSSL_PARAM_locate_const(param + 1, param->key) != NULL &&
            OSSL_PARAM_locate_const(known, param->key) != NULL)
            return KP_FAIL(type->host, KP_STOCK(PROV_R_REPEATED_PARAMETER), "%s", param->key);
    return true;
}

/* ---- Answers ---- */

bool kp_answer_bytes(const kp_type *type, OSSL_PARAM params[], const char *name, kummer_span value)
{
    OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

    if (param == NULL || value.bytes == NULL)
        return true;
    bool ok = OSSL_PARAM_set_octet_string(param, value.bytes, value.size);
    kummer_wipe_traces(0);
    /* Programs ask for `priv` as a number to learn a key's kind, and expect no error from us. */
    return ok || (param->data_type == OSSL_PARAM_OCTET_STRING &&
                  KP_REFUSE(type, KP_BUFFER_TOO_SMALL, KP_SILENT, "%s takes %zu bytes", name,
                            value.size));
}

bool kp_answer_int(OSSL_PARAM params[], const char *name, int value)
{
    OSSL_PARAM *param = OSSL_PARAM_locate(params, name);

    return param == NULL || OSSL_PARAM_set_int(param, value);
}
