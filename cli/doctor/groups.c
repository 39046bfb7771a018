/* Judges the groups that a client offers under the configuration, on the running OpenSSL. */
#include <string.h>

#include "doctor.h"

static bool reaches_us(const survey *now, const char *groups)
{
    static const char *const standard[] = {"x25519", "x448", "X25519MLKEM768"};

    for (size_t i = 0; *now->of[DROP_IN] != '\0' && i < COUNT(standard); i++)
        if (is_listed(groups, standard[i]))
            return true;
    for (const char *at = now->of[NEW_GROUPS], *end; (end = strchr(at, ' ')) != NULL; at = end + 1)
        if (is_listed(groups, text_of("%.*s", (int)(end - at), at)))
            return true;
    return false;
}

static void check_reach(const survey *now, bool has_hybrids)
{
    const char *shares = now->of[KEY_SHARES];
    /* A client that is held to TLS 1.2 sends no key share. */
    const char *first = *shares != '\0' ? shares : text_of("%s", now->of[GROUPS]);
    const int size = (int)strcspn(first, " ");

    if (reaches_us(now, text_of("%.*s ", *shares != '\0' ? (int)strlen(first) - 1 : size, first))) {
        say("TLS groups", "a client opens with %.*s, and reaches our code", size, first);
    } else if (reaches_us(now, now->of[GROUPS])) {
        say("TLS groups",
            "a client opens with %.*s, so its handshakes never reach our code unless the server "
            "asks for a later group",
            size, first);
    } else if (*now->of[DROP_IN] == '\0') {
        say("TLS groups",
            "none is ours, so handshakes never reach our code unless a program lists one");
    } else {
        WARNING("handshakes never reach our code, as the groups are only: %s", now->of[GROUPS]);
        FIX("if your policy allows, add %s to Groups", has_hybrids ? "X25519MLKEM768" : "X25519");
    }
}

void check_groups(const survey *now)
{
    const bool has_hybrids = provider_of("X25519MLKEM768", NULL) != NULL;

    if (*now->of[TLS_ERROR] != '\0' && *now->of[GENERATOR] != '\0') {
        PROBLEM("OpenSSL refuses one of the TLS settings: %s", now->of[TLS_ERROR]);
        FIX("correct it; a new group needs `--with tls` or `--with all`");
    }
    if (*now->of[GROUPS] == '\0' || *now->of[OUR_NAME] == '\0')
        return;
    check_reach(now, has_hybrids);
    if (has_hybrids && *now->of[KEY_SHARES] != '\0' && strstr(now->of[GROUPS], "MLKEM") == NULL) {
        WARNING("the list of groups has no hybrid, so post-quantum exchange is off");
        FIX("begin Groups with X25519MLKEM768/");
    }
}
